"""Features by name. Each is imported on first use, since their libraries are slow to load."""

from dataclasses import fields
from importlib import import_module
from typing import Any

from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features

NAMES = ("gradient", "moments", "tensor", "pdq", "local", "vector")


def features_named(name: str, version: int | None = None, /, **parameters: Any) -> Features:
    """The newest version, unless another is asked for."""
    if name not in NAMES:
        raise MediaprintError(f"Unknown features {name!r}: choose from {', '.join(NAMES)}.")
    versions = _versions(name)
    if version is not None and version not in versions:
        raise MediaprintError(f"Version {version} of the {name} features needs a newer mediaprint: upgrade to use it.")
    kind = versions[version or max(versions)]
    known = [field.name for field in fields(kind)]
    if unknown := sorted(parameters.keys() - known):
        raise MediaprintError(f"{name} features have no parameter {unknown[0]!r}; they have: {', '.join(known)}.")
    return kind(**parameters)


def _versions(name: str) -> dict[int, type[Features]]:
    members = vars(import_module(f"mediaprint.features.{name}")).values()
    kinds = (member for member in members if isinstance(member, type) and issubclass(member, Features))
    return {kind.version: kind for kind in kinds if getattr(kind, "name", None) == name}

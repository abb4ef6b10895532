"""Features by name. Each is imported on first use, since their libraries are slow to load."""

from dataclasses import fields
from importlib import import_module
from typing import Any

from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features

NAMES = ("gradient", "moments", "tensor", "pdq", "local", "vector")


def features_named(name: str, **parameters: Any) -> Features:
    if name not in NAMES:
        raise MediaprintError(f"Unknown features {name!r}: choose from {', '.join(NAMES)}.")
    kind = getattr(import_module(f"mediaprint.features.{name}"), f"{name.title()}Features")
    known = [field.name for field in fields(kind)]
    if unknown := sorted(parameters.keys() - known):
        raise MediaprintError(f"{name} features have no parameter {unknown[0]!r}; they have: {', '.join(known)}.")
    return kind(**parameters)

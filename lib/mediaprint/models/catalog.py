"""The models that ship in the package, and model files."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from mediaprint.errors import MediaprintError

if TYPE_CHECKING:
    from mediaprint.models.model import Model

DEFAULT_MODEL = "gradient"
# A lake pins an alias at first use, so that moving it here never changes that lake's codes.
ALIASES = {"gradient": "gradient-v1", "moments": "moments-v1", "tensor": "tensor-v1", "pdq": "pdq-v1"}
LOCAL_MODEL = "local-v1"  # finds partial copies, beside whichever model finds whole ones


@cache
def builtin_model(name: str) -> Model:
    return load_model(str(Path(__file__).with_name("builtin") / f"{ALIASES.get(name, name)}.npz"))


def load_model(name: str) -> Model:
    """A built-in model by name, or a model file by path."""
    from mediaprint.models.model import Model
    from mediaprint.storage.store import canonical, find, store_of

    if name in (*ALIASES, *ALIASES.values()):
        return builtin_model(name)
    if not name.endswith(".npz") or not find(file := canonical(name)):
        raise MediaprintError(f"There is no model {name!r}: give {', '.join(ALIASES)}, a .npz file, or its --lake.")
    return Model.from_bytes(store_of(file).read(file))

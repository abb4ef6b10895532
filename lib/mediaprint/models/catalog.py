"""The models that ship in the package."""

from functools import cache
from importlib.resources import files

from mediaprint.models.model import Model

DEFAULT_MODEL = "gradient"
# A lake pins an alias at first use, so that moving it here never changes that lake's codes.
ALIASES = {"gradient": "gradient-v1", "moments": "moments-v1", "tensor": "tensor-v1", "pdq": "pdq-v1"}


@cache
def builtin_model(name: str) -> Model:
    file = files("mediaprint.models") / "builtin" / f"{ALIASES.get(name, name)}.npz"
    return Model.from_bytes(file.read_bytes())

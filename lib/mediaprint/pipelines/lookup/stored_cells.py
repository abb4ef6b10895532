"""The cells of a partitioned join, kept with the lake so that later runs find the same pairs."""

from contextlib import suppress

from mediaprint.hamming.cells import Cells
from mediaprint.lake.lake import Lake
from mediaprint.models.model import Model
from mediaprint.storage.store import store_of, write_bytes

# Cells made for a lake of another size are too coarse or too fine.
SIZE_TOLERANCE = 4


def load_cells(lake: Lake, model: Model, radius: int, codes: int) -> Cells | None:
    store = store_of(lake.path)
    with suppress(FileNotFoundError):
        for entry in sorted(store.children(_folder(lake, model, radius))):
            if entry.name.isdigit() and 1 / SIZE_TOLERANCE <= codes / int(entry.name) <= SIZE_TOLERANCE:
                return Cells.from_bytes(store.read(entry.path))
    return None


def save_cells(lake: Lake, model: Model, radius: int, codes: int, cells: Cells) -> None:
    store_of(lake.path).delete_folder(_folder(lake, model, radius))
    write_bytes(f"{_folder(lake, model, radius)}/{codes}", cells.to_bytes())


def _folder(lake: Lake, model: Model, radius: int) -> str:
    return f"{lake.path}/cells/{model.name}/radius-{radius}"

"""Small files and a plan that drops some of them, written without an engine."""

import csv

from blake3 import blake3

COLUMNS = ("path", "keep", "keeper_path", "media_id", "keeper_media_id")


def content_id(data):
    return blake3(data).hexdigest(16)


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def plan_rows(drops):
    """`drops` maps each dropped file to its keeper."""
    ids = {path: content_id(path.read_bytes()) for path in (*drops, *drops.values())}
    rows = [(keeper, True, keeper) for keeper in dict.fromkeys(drops.values())]
    rows += [(path, False, keeper) for path, keeper in drops.items()]
    return [
        dict(zip(COLUMNS, (str(path), keep, str(keeper), ids[path], ids[keeper]), strict=True))
        for path, keep, keeper in rows
    ]


def write_plan(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def copies(folder, count, size=300):
    """`count` originals with an identical copy each. Gives the drops."""
    contents = {number: f"{number:06}".encode() * (size // 6) for number in range(count)}
    return {
        write(folder / f"backup/{number % 3}/{number}.jpg", data): write(folder / f"photos/{number}.jpg", data)
        for number, data in contents.items()
    }


def tree(folder):
    """Each file's bytes, mode and time."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) for path in files}

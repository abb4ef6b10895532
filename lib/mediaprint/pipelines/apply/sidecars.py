"""The sidecars that leave with a file. A companion that is media has its own row in the plan, and follows that."""

from collections import defaultdict
from functools import lru_cache

from mediaprint.sources.companions import Companions, Role, role_of
from mediaprint.storage.store import find, store_of

# These describe their file and nothing else. Any other namesake, such as a PDF, leaves only if the keeper has it too.
DESCRIPTIONS = (".xmp", ".json", ".aae", ".txt", ".caption", ".cls", ".thm", ".pp3", ".dop", ".srt", ".vtt", ".nfo")


def orphaned_sidecars(companions: Companions, path: str, keeper_path: str) -> list[str]:
    """Those of a file that has left, unless they also belong to a neighbour that is still there."""
    folder = path.rpartition("/")[0]
    # A link is listed as its target, which lies elsewhere and is not ours to move.
    own = [one for one in companions.of(path) if one.role == Role.SIDECAR and one.path.rpartition("/")[0] == folder]
    if not own:
        return []
    unique, owners = companions.missing(own, companions.of(keeper_path)), _owners(companions, folder)
    leaving = (one.path for one in own if one not in unique or one.path.lower().endswith(DESCRIPTIONS))
    return [one for one in leaving if one != keeper_path and find(one) and not any(map(find, owners[one]))]


@lru_cache(maxsize=8)
def _owners(companions: Companions, folder: str) -> dict[str, list[str]]:
    owners = defaultdict(list)
    for entry in store_of(folder or "/").children(folder or "/"):
        if entry.size is not None and role_of(entry.name) != Role.SIDECAR:
            for companion in companions.of(f"{folder}/{entry.name}"):
                owners[companion.path].append(f"{folder}/{entry.name}")
    return owners

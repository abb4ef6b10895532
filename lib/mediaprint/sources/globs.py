"""The one meaning of a glob: `*` stays within a folder, `**` crosses folders, and a leading dot is not special."""

import re
from collections.abc import Callable
from functools import cache

from mediaprint.storage.store import canonical, find

MAGIC = re.compile(r"[*?\[{]")
PathTest = Callable[[str], bool]


def expand_braces(pattern: str) -> list[str]:
    import bracex

    return bracex.expand(pattern, keep_escapes=True, limit=0)


@cache
def matcher(*patterns: str) -> PathTest:
    """Whether a name, or a whole path, fits one of the patterns."""
    if not patterns:
        return lambda _path: False
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.CASE | glob.FORCEUNIX
    return glob.compile(patterns, flags=flags, limit=0).match


def escaped(path: str) -> str:
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def at_or_below(*patterns: str) -> PathTest:
    """As a source means it: a folder that fits stands for all that it holds."""
    return matcher(*patterns, *(f"{pattern}/**" for pattern in patterns))


def split_glob(path: str) -> tuple[str, list[str]]:
    """The fixed folder, and a pattern for each level below it. A name that exists is never a pattern."""
    patterns: list[str] = []
    while MAGIC.search(path) and not find(path):
        path, _, pattern = path.rpartition("/")
        patterns.insert(0, pattern)
    return path, patterns


def as_pattern(path: str) -> str:
    """A canonical path or glob, for `matcher`."""
    folder, patterns = split_glob(path)
    return "/".join([escaped(folder.rstrip("/")), *patterns])


def exclusion(pattern: str) -> str:
    """An `--exclude` as a pattern for whole paths. Unless it says where it starts, it fits at any depth."""
    is_anchored = pattern.startswith(("/", "~/", "./", "../")) or "://" in pattern
    return as_pattern(canonical(pattern)) if is_anchored else f"{{/,}}**/{pattern.rstrip('/')}"

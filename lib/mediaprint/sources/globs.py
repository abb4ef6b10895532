"""The one meaning of a glob: `*` stays within a folder, `**` crosses folders, and a leading dot is not special."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from mediaprint.storage.store import canonical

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


def exclusion(pattern: str) -> str:
    """An `--exclude` as a pattern for whole paths. Unless it says where it starts, it fits at any depth."""
    pattern = pattern.rstrip("/")
    if not pattern.startswith(("/", "~/", "./", "../")) and "://" not in pattern:
        return f"{{/,}}**/{pattern}"
    names = pattern.split("/")
    fixed = next((number for number, name in enumerate(names) if MAGIC.search(name)), len(names))
    folder = canonical("/".join(names[:fixed]) or Path("/"))
    return "/".join([escaped(folder.rstrip("/")), *names[fixed:]])

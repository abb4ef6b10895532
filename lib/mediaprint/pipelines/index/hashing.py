"""Fingerprints without Spark."""

from collections.abc import Iterator
from typing import Any

from mediaprint.errors import StoreError, UnreadableMedia
from mediaprint.models.model import Model
from mediaprint.pipelines.index.reading import opened
from mediaprint.sources.content import Content
from mediaprint.sources.listed import UNAVAILABLE
from mediaprint.sources.locating import locate
from mediaprint.sources.roots import MAGIC, Sources, Walk, as_list, resolve_roots, walk_files
from mediaprint.storage.store import Entry, canonical, find


def hash_files(sources: Sources, model: Model | str = "gradient") -> Iterator[dict[str, Any]]:
    """`path, time_s, hash` for each picture and sampled frame; `path, status, error` for a file that gives none."""
    from mediaprint.models.catalog import load_model

    model = load_model(model) if isinstance(model, str) else model
    for source in as_list(sources):
        for path in _paths(source):
            try:
                yield from _hashes(path, model)
            except UnreadableMedia as error:
                yield {"path": path, "status": error.status, "error": error.cause}
            except (OSError, StoreError) as error:
                yield {"path": path, "status": UNAVAILABLE, "error": getattr(error, "strerror", None) or str(error)}


def _paths(source: str) -> Iterator[str]:
    entry = find(path := canonical(source))
    if entry.size is not None if entry else not MAGIC.search(path):
        yield path
        return
    for root in resolve_roots(source):
        found = walk_files(Walk(root.name, root.entry.path, root.patterns)) if root.entry.size is None else [root.entry]
        yield from sorted({entry.path for entry in found if isinstance(entry, Entry)})


def _hashes(path: str, model: Model) -> Iterator[dict[str, Any]]:
    with Content(locate(path)).open() as file, opened(file) as media:
        fingerprint = model.fingerprint(media)
    plain = fingerprint.variant == 0
    for time_s, code in zip(fingerprint.time_s[plain].tolist(), fingerprint.codes[plain], strict=True):
        yield {"path": path, "time_s": time_s, "hash": code.tobytes().hex()}
    if fingerprint.status != "ok":
        raise UnreadableMedia(fingerprint.status, fingerprint.error or "")

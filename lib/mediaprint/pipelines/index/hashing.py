"""Fingerprints without Spark."""

import logging
import os
from collections.abc import Iterator
from itertools import chain
from typing import TypedDict

from threadpoolctl import ThreadpoolController

from mediaprint.errors import SetupError, StoreError, UnreadableMedia
from mediaprint.lake.folder import LakeFolder
from mediaprint.models.catalog import load_model
from mediaprint.models.model import Model
from mediaprint.pipelines.reading import opened, stopped_at
from mediaprint.sources.content import Content
from mediaprint.sources.globs import MAGIC
from mediaprint.sources.locating import locate
from mediaprint.sources.roots import Sources, as_list, resolve_roots
from mediaprint.sources.walking import IGNORED_NOTE, Ignored, Unlisted, Walk, walk_files
from mediaprint.storage.entry import Entry
from mediaprint.storage.store import canonical, find
from mediaprint.vocabulary import Status

log = logging.getLogger(__name__)


class Hash(TypedDict, total=False):
    path: str
    time_s: float
    hash: str
    status: str
    error: str


def hash_files(
    sources: Sources, model: Model | str = "gradient", lake: str | os.PathLike[str] | None = None
) -> Iterator[Hash]:
    """`path, time_s, hash` for each picture and sampled frame; `path, status, error` for a file that gives none."""
    if isinstance(model, str):
        model = LakeFolder(lake).model(model) if lake else load_model(model)
    pools = ThreadpoolController()
    for path in chain.from_iterable(map(_paths, as_list(sources))):
        if isinstance(path, Unlisted):
            yield {"path": path.path, "status": Status.UNLISTED.value, "error": path.cause}
            continue
        try:
            yield from _hashes(path, model, pools)
        except UnreadableMedia as error:
            yield {"path": path, "status": str(error.status), "error": error.cause}
        except (OSError, StoreError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            yield {"path": path, "status": Status.UNAVAILABLE.value, "error": cause}
        except SetupError as error:
            raise stopped_at(path, error) from error


def _paths(source: str) -> Iterator[str | Unlisted]:
    entry = find(path := canonical(source))
    if entry.size is not None if entry else not MAGIC.search(path):
        yield path
        return
    for root in resolve_roots(source):
        found = list(walk_files(Walk(root.name, root.entry.path, root.patterns))) if root.is_folder else [root.entry]
        yield from (one for one in found if isinstance(one, Unlisted))
        yield from sorted({one.path for one in found if isinstance(one, Entry)})
        if ignored := sum(one.files for one in found if isinstance(one, Ignored)):
            log.warning(IGNORED_NOTE, f"{ignored:,}")


def _hashes(path: str, model: Model, pools: ThreadpoolController) -> Iterator[Hash]:
    # The matrices are small, and BLAS threads that wait for a busy core make `tensor` five times slower.
    with Content(locate(path)).open() as file, opened(file) as media, pools.limit(limits=1):
        fingerprint = model.fingerprint(media)
    plain = fingerprint.variant == 0
    for time_s, code in zip(fingerprint.time_s[plain].tolist(), fingerprint.codes[plain], strict=True):
        yield {"path": path, "time_s": time_s, "hash": code.tobytes().hex()}
    if fingerprint.status != Status.OK:
        raise UnreadableMedia(fingerprint.status, fingerprint.error or "")

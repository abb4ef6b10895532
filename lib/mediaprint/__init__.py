"""Find copies of images and videos with Spark and Delta Lake."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mediaprint.engine.session import start_session as start_session

# Imported on first use, so that `hash` and the decoding processes load no Spark.
_MODULES = {
    "start_session": "engine.session",
    "index": "pipelines.index",
    "dedup": "pipelines.dedup",
    "match": "pipelines.match",
    "check": "pipelines.check",
    "hash_files": "pipelines.hashing",
    "join": "pipelines.join",
    "train": "pipelines.train",
    "collisions": "pipelines.collisions",
    "evaluate": "pipelines.evaluate",
    "evaluation_tables": "pipelines.evaluate",
    "report": "pipelines.report",
    "sql": "pipelines.sql",
    "register": "pipelines.sql",
    "export": "pipelines.export",
    "status": "pipelines.upkeep",
    "remove": "pipelines.upkeep",
    "compact": "pipelines.upkeep",
    "Reading": "pipelines.settings",
    "Searching": "pipelines.settings",
    "Sample": "evaluation.sample",
    "Layout": "sources.layout",
    "MediaprintError": "errors",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mediaprint' has no attribute {name!r}")
    return getattr(import_module(f"mediaprint.{_MODULES[name]}"), name)

"""Find copies of images and videos with Spark and Delta Lake."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mediaprint.engine.session import start_session as start_session
    from mediaprint.errors import MediaprintError as MediaprintError
    from mediaprint.evaluation.sample import Sample as Sample
    from mediaprint.pipelines.check import check as check
    from mediaprint.pipelines.collisions import collisions as collisions
    from mediaprint.pipelines.dedup import dedup as dedup
    from mediaprint.pipelines.equal_codes import lookup_codewords as lookup_codewords
    from mediaprint.pipelines.evaluate import evaluate as evaluate
    from mediaprint.pipelines.evaluate import evaluation_tables as evaluation_tables
    from mediaprint.pipelines.export import export as export
    from mediaprint.pipelines.hashing import hash_files as hash_files
    from mediaprint.pipelines.index import index as index
    from mediaprint.pipelines.join import join as join
    from mediaprint.pipelines.match import match as match
    from mediaprint.pipelines.report import write_report as write_report
    from mediaprint.pipelines.settings import Reading as Reading
    from mediaprint.pipelines.settings import Searching as Searching
    from mediaprint.pipelines.sql import register as register
    from mediaprint.pipelines.sql import sql as sql
    from mediaprint.pipelines.train import train as train
    from mediaprint.pipelines.upkeep import compact as compact
    from mediaprint.pipelines.upkeep import remove as remove
    from mediaprint.pipelines.upkeep import status as status
    from mediaprint.pipelines.vectors import hash_vectors as hash_vectors
    from mediaprint.pipelines.vectors import train_vectors as train_vectors
    from mediaprint.sources.layout import Layout as Layout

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
    "train_vectors": "pipelines.vectors",
    "hash_vectors": "pipelines.vectors",
    "lookup_codewords": "pipelines.equal_codes",
    "collisions": "pipelines.collisions",
    "evaluate": "pipelines.evaluate",
    "evaluation_tables": "pipelines.evaluate",
    "write_report": "pipelines.report",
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

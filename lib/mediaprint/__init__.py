"""Find copies of images and videos with Spark and Delta Lake."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mediaprint.engine.session import start_session as start_session
    from mediaprint.errors import MediaprintError as MediaprintError
    from mediaprint.notebook.reading import read as read
    from mediaprint.notebook.showing import show as show
    from mediaprint.pipelines.apply.check import check as check
    from mediaprint.pipelines.apply.operation import undo as undo
    from mediaprint.pipelines.applying import apply as apply
    from mediaprint.pipelines.collisions.equal_codes import lookup_codewords as lookup_codewords
    from mediaprint.pipelines.collisions.operation import collisions as collisions
    from mediaprint.pipelines.copying.operation import copy_kept as copy_kept
    from mediaprint.pipelines.dedup.operation import dedup as dedup
    from mediaprint.pipelines.evaluate.operation import evaluate as evaluate
    from mediaprint.pipelines.evaluate.operation import evaluation_tables as evaluation_tables
    from mediaprint.pipelines.evaluate.sample import Sample as Sample
    from mediaprint.pipelines.index.hashing import hash_files as hash_files
    from mediaprint.pipelines.index.operation import index as index
    from mediaprint.pipelines.join.operation import join as join
    from mediaprint.pipelines.match.operation import match as match
    from mediaprint.pipelines.match.selection import Selection as Selection
    from mediaprint.pipelines.query.export import export as export
    from mediaprint.pipelines.query.sql import register as register
    from mediaprint.pipelines.query.sql import sql as sql
    from mediaprint.pipelines.settings import Reading as Reading
    from mediaprint.pipelines.settings import Searching as Searching
    from mediaprint.pipelines.train.operation import train as train
    from mediaprint.pipelines.train.vectors import hash_vectors as hash_vectors
    from mediaprint.pipelines.train.vectors import train_vectors as train_vectors
    from mediaprint.pipelines.upkeep.operations import compact as compact
    from mediaprint.pipelines.upkeep.operations import remove as remove
    from mediaprint.pipelines.upkeep.status import status as status
    from mediaprint.pipelines.verdicts.marking import load_verdicts as load_verdicts
    from mediaprint.pipelines.verdicts.marking import mark as mark
    from mediaprint.pipelines.verdicts.marking import unmark as unmark
    from mediaprint.pipelines.verdicts.marking import verdicts as verdicts
    from mediaprint.report.operation import write_report as write_report
    from mediaprint.review.server import start_review as start_review
    from mediaprint.sources.layout import Layout as Layout

# Imported on first use, so that `hash` and the decoding processes load no Spark.
_MODULES = {
    "start_session": "engine.session",
    "index": "pipelines.index.operation",
    "dedup": "pipelines.dedup.operation",
    "match": "pipelines.match.operation",
    "check": "pipelines.apply.check",
    "hash_files": "pipelines.index.hashing",
    "join": "pipelines.join.operation",
    "train": "pipelines.train.operation",
    "train_vectors": "pipelines.train.vectors",
    "hash_vectors": "pipelines.train.vectors",
    "lookup_codewords": "pipelines.collisions.equal_codes",
    "collisions": "pipelines.collisions.operation",
    "evaluate": "pipelines.evaluate.operation",
    "evaluation_tables": "pipelines.evaluate.operation",
    "write_report": "report.operation",
    "sql": "pipelines.query.sql",
    "register": "pipelines.query.sql",
    "export": "pipelines.query.export",
    "status": "pipelines.upkeep.status",
    "remove": "pipelines.upkeep.operations",
    "compact": "pipelines.upkeep.operations",
    "Selection": "pipelines.match.selection",
    "read": "notebook.reading",
    "show": "notebook.showing",
    "mark": "pipelines.verdicts.marking",
    "unmark": "pipelines.verdicts.marking",
    "verdicts": "pipelines.verdicts.marking",
    "load_verdicts": "pipelines.verdicts.marking",
    "apply": "pipelines.applying",
    "undo": "pipelines.apply.operation",
    "start_review": "review.server",
    "copy_kept": "pipelines.copying.operation",
    "Reading": "pipelines.settings",
    "Searching": "pipelines.settings",
    "Sample": "pipelines.evaluate.sample",
    "Layout": "sources.layout",
    "MediaprintError": "errors",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mediaprint' has no attribute {name!r}")
    from mediaprint.notebook.keywords import with_keywords

    globals()[name] = with_keywords(getattr(import_module(f"mediaprint.{_MODULES[name]}"), name))
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

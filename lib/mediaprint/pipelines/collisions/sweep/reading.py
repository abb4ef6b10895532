"""The sweep's one pass over a sample of the lake's files, on the executors."""

import pickle
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from mediaprint.engine.rows import frame_of
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features
from mediaprint.models.model import Model
from mediaprint.pipelines.collisions.sweep.sample import Sizes, tasks_for
from mediaprint.pipelines.collisions.sweep.study import Item, Role, Task, study
from mediaprint.pipelines.reading import each_media
from mediaprint.sources.content import LOCATION

FILE = "path STRING, container STRING, position BIGINT, size BIGINT, stamp STRING, number INT"


class Studied(NamedTuple):
    training: list[Item]
    testing: list[Item]
    failures: list[str]


def read_sample(files: DataFrame, features: Features, judge: Model, sizes: Sizes, methods: tuple[str, ...]) -> Studied:
    """The driver receives the vectors of a bounded sample, drawn and ordered by content hash."""
    engine = engine_of(files.sparkSession)
    drawn = files.orderBy("media_id").limit(sizes.sample).select(*LOCATION, "duration_s").toArrow().to_pylist()
    roles = tasks_for([file["duration_s"] for file in drawn], sizes, bool(methods), "robust" in methods)
    tasks = {file["path"]: task for file, task in zip(drawn, roles, strict=True)}
    # Dealt out in turn, since an edited file costs many times as much as the others.
    numbered = frame_of(engine.spark, (file | {"number": number} for number, file in enumerate(drawn)), FILE)
    dealt = engine.deal(numbered, 2 * engine.slots, "number")
    results = dealt.mapInArrow(partial(_study_files, features, judge, tasks), "number INT, result BINARY")
    found = {
        row["number"]: pickle.loads(row["result"]) for batch in engine.stream(results) for row in batch.to_pylist()
    }
    studied = Studied([], [], [])
    for number, result in sorted(found.items()):
        if isinstance(result, str):
            studied.failures.append(result)
        else:
            (studied.training if roles[number].role == Role.TRAINING else studied.testing).extend(result)
    return studied


def _study_files(
    features: Features, judge: Model, tasks: dict[str, Task], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    files = [file for batch in batches for file in batch.to_pylist()]
    files.sort(key=lambda file: (file["container"] or "", file["position"] or 0))
    for file, items in each_media(files, partial(study, features, judge, tasks)):
        result = f"{file['path']}: {items}" if isinstance(items, MediaprintError) else items
        yield pa.record_batch({"number": pa.array([file["number"]], pa.int32()), "result": [pickle.dumps(result)]})

"""Training and hashing on any vector column, such as a user's own embeddings."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, FloatType, NumericType

from mediaprint.engine.ddl import quoted_name
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.features.vector import VectorFeatures, matrix_of
from mediaprint.models.model import Model
from mediaprint.models.trained import trained_model
from mediaprint.pipelines.train.summaries import summarise
from mediaprint.projection.recipe import Recipe
from mediaprint.projection.training_set import TrainingSet


def train_vectors(
    rows: DataFrame,
    column: str,
    *,
    method: str = "svd",
    bits: int = 64,
    name: str = "vectors",
    edited: str | None = None,
    key: str = "",
    threshold: float = 0.2,
    leading_bits: Sequence[int] = (),
    radius: int | None = None,
) -> Model:
    """Fit a model to an array or Spark ML vector column, in one pass. Null vectors are ignored.

    The robust method also needs `edited`: a column with the vector of an edited copy of each row's content.
    """
    recipe = Recipe(method, bits, key, threshold, leading_bits=tuple(leading_bits))
    if (method == "robust") != (edited is not None):
        raise MediaprintError("The robust method needs the `edited` column, and no other method uses it.")
    found = summarise_vectors(rows, column, edited)
    features = VectorFeatures(found.contents.dimensions or 0)
    return trained_model(name, features, recipe, found.contents, found.changes, radius)


def summarise_vectors(rows: DataFrame, column: str, edited: str | None = None) -> TrainingSet:
    columns = [_array(rows, name).alias(f"v{index}") for index, name in enumerate(filter(None, (column, edited)))]
    return summarise(rows.select(columns), lambda batches: map(_part_of, batches))


def hash_vectors(rows: DataFrame, column: str, model: Model, *, output: str = "hash") -> DataFrame:
    """The rows with each vector's hex hash beside them, as `join` takes it. A null vector has a null hash."""
    if model.basis is None:
        raise MediaprintError(f"The model {model.name} has no projection, so it cannot hash vectors.")
    if output in rows.columns:
        raise MediaprintError(f"There is a column {output!r} already: name another with `output`.")
    shared = engine_of(rows.sparkSession).share(model)

    @F.arrow_udf("string")  # type: ignore[call-overload]
    def hashes(vectors: pa.Array) -> pa.Array:
        return _hashes(shared.value, vectors)

    return rows.withColumn(output, hashes(_array(rows, column)))


def _hashes(model: Model, vectors: pa.Array) -> pa.Array:
    assert model.basis
    codes = iter(model.encode(matrix_of(vectors, len(model.basis.weights))))
    return pa.array(
        [next(codes).tobytes().hex() if valid else None for valid in vectors.is_valid().to_pylist()], "utf8"
    )


def _part_of(batch: pa.RecordBatch) -> TrainingSet:
    part = TrainingSet()
    part.contents.add(matrix_of(batch.column(0)))
    if batch.num_columns > 1:
        before, after = (matrix_of(column, part.contents.dimensions) for column in batch.drop_null().columns)
        part.changes.add(np.subtract(after, before, dtype=np.float64))
    return part


def _array(rows: DataFrame, name: str) -> Column:
    if name not in rows.columns:
        raise MediaprintError(f"There is no column {name!r}: choose from {', '.join(rows.columns)}.")
    kind, column = rows.schema[name].dataType, F.col(quoted_name(name))
    if kind.simpleString() == "vector":
        from pyspark.ml.functions import vector_to_array

        return F.when(column.isNotNull(), vector_to_array(column))
    if not (isinstance(kind, ArrayType) and isinstance(kind.elementType, NumericType)):
        raise MediaprintError(f"The column {name!r} holds {kind.simpleString()}, not arrays of numbers.")
    return column if isinstance(kind.elementType, FloatType) else column.cast("array<double>")

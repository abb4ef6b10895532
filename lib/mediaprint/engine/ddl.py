"""Column lists in SQL's notation, read without an engine."""

import re
from collections import deque
from functools import cache

import pyarrow as pa

_TYPES = {
    "STRING": pa.string(),
    "BINARY": pa.binary(),
    "BOOLEAN": pa.bool_(),
    "TINYINT": pa.int8(),
    "SMALLINT": pa.int16(),
    "INT": pa.int32(),
    "BIGINT": pa.int64(),
    "FLOAT": pa.float32(),
    "DOUBLE": pa.float64(),
    "TIMESTAMP": pa.timestamp("us", "UTC"),
}


@cache
def arrow_schema(ddl: str) -> pa.Schema:
    return pa.schema(_fields(deque([*re.findall(r"\w+|[<>]", ddl), ">"])))


def column_names(ddl: str) -> list[str]:
    return arrow_schema(ddl).names


def quoted_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def qualified_name(database: str | None, name: str) -> str:
    return ".".join([*map(quoted_name, database.split(".") if database else ()), name])


def _fields(words: deque[str]) -> list[pa.Field]:
    return [pa.field(name, _type(words)) for name in iter(words.popleft, ">")]


def _type(words: deque[str]) -> pa.DataType:
    if (name := words.popleft().upper()) in _TYPES:
        return _TYPES[name]
    words.popleft()
    if name == "STRUCT":
        return pa.struct(_fields(words))
    kind = pa.list_(pa.field("element", _type(words))) if name == "ARRAY" else pa.map_(_type(words), _type(words))
    words.popleft()
    return kind

"""The SQL functions on codes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.functions import arrow_udf

from mediaprint.engine.interface import SqlFunction
from mediaprint.errors import MediaprintError
from mediaprint.lake.words import WORDS, WORDS_TYPE, word_of, words_of

DIGITS = 16 * len(WORDS)
UNEQUAL_LENGTHS = "hamming needs two hex hashes of one length, up to 512 bits"


def _words(hashes: pa.Array) -> pa.Array:
    padded = (text[:DIGITS].ljust(DIGITS, "0") for text in hashes.cast(pa.string()).fill_null("").to_pylist())
    words = np.frombuffer(bytes.fromhex("".join(padded)), ">i8").astype(np.int64).reshape(-1, len(WORDS))
    missing = hashes.is_null().to_numpy(zero_copy_only=False)
    return pa.StructArray.from_arrays([pa.array(word, mask=missing) for word in words.T], WORDS)


def _word_distances(first: pa.Array, second: pa.Array) -> pa.Array:
    differences = [pc.bit_wise_xor(a, b) for a, b in zip(first.flatten(), second.flatten(), strict=True)]
    bits = sum(np.bitwise_count(word.fill_null(0).to_numpy().view(np.uint64)).astype(np.int32) for word in differences)
    return pa.array(bits, mask=differences[0].is_null().to_numpy(zero_copy_only=False))


def _distances(first: pa.Array, second: pa.Array) -> pa.Array:
    lengths = [pc.utf8_length(hashes.cast(pa.string())) for hashes in (first, second)]
    if pc.any(pc.or_(pc.not_equal(*lengths), pc.greater(lengths[0], DIGITS))).as_py():
        raise MediaprintError(UNEQUAL_LENGTHS)
    return _word_distances(_words(first), _words(second))


def _bits_between(index: int) -> str:
    return f"IF(length(a) > {16 * index}, bit_count({word_of('a', index)} ^ {word_of('b', index)}), 0)"


FUNCTIONS = [
    SqlFunction(
        "hamming",
        f"""(a STRING, b STRING) RETURNS INT RETURN
            IF(length(a) != length(b) OR length(a) > {DIGITS}, raise_error('{UNEQUAL_LENGTHS}'),
               IF(a IS NULL OR b IS NULL, NULL, {" + ".join(map(_bits_between, range(len(WORDS))))}))""",
        lambda: arrow_udf(_distances, "INT"),  # type: ignore[call-overload]
    ),
    SqlFunction(
        "hamming_words",
        f"""(a {WORDS_TYPE}, b {WORDS_TYPE}) RETURNS INT RETURN
            {" + ".join(f"bit_count(a.{word} ^ b.{word})" for word in WORDS)}""",
        lambda: arrow_udf(_word_distances, "INT"),  # type: ignore[call-overload]
    ),
    SqlFunction(
        "to_words",
        f"(hash STRING) RETURNS {WORDS_TYPE} RETURN struct({words_of('hash')})",
        lambda: arrow_udf(_words, WORDS_TYPE),  # type: ignore[call-overload]
    ),
]

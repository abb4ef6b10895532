import gzip

import pytest

from mediaprint.errors import MediaprintError
from mediaprint.sources.hash_lines import hash_list_layout
from mediaprint.sources.hash_lists import read_hash_list
from mediaprint.sources.text_tables import find_layout, text_rows

A, B = "00ff00ff00ff00ff", "1234567890123456"


def records(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "list.csv"
    path.write_bytes(text.encode(encoding))
    layout = find_layout(str(path), ["hash"], hash_list_layout)
    rows = (dict(zip(map(str.lower, layout.names), cells, strict=True)) for _, cells in text_rows(str(path), layout))
    return [(row.get("id"), row["hash"]) for row in rows]


def read(spark, source):
    hashes = read_hash_list(spark, source)
    return hashes.bits, sorted((row.id, row.code.hex()) for row in hashes.rows.collect())


@pytest.mark.parametrize(
    "text",
    [
        f'id,hash\n007,{A}\n"a, b",{B}\n',
        f"\ufeffsep=;\r\nExported hashes\r\n\r\nHash ; ID;\r\n{A} ; 007;\r\n;;\r\n{B};a, b\r\n",
        f"id\thash\r007\t{A}\rid\thash\ra, b\t{B}",
        f"# from a partner\n{A},100.0,007\n\n{B},87,a, b\n".replace("a, b", '"a, b"'),
        f"{A}  007\n{B}  a, b\n",
        f'007,{A}\n"a, b",{B}\n',
    ],
)
def test_ways_of_saving_one_list(tmp_path, text):
    assert records(tmp_path, text) == [("007", A), ("a, b", B)]


def test_a_name_in_metas_format_may_hold_commas(tmp_path):
    assert records(tmp_path, f"{A},100,x.jpg\n{B},100,a, b.jpg\n")[1] == ("a, b.jpg", B)


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        (f"id,hash\n1,{A}\n", "utf-16", "not UTF-8"),
        (f'id,hash\n"1,{A}\n2,{B}\n', "utf-8", "line 2: .*quotes"),
        (f"hash,id\n{A},1\n{B},a,b\n", "utf-8", "line 3: 3 cells under a header of 2"),
        (f"id,dhash\n1,{A}\n", "utf-8", "--hash-column"),
        (f"{A},{B}\n", "utf-8", "add a header"),
        (f"{A},a.jpg,1500\n", "utf-8", "could be the id"),
        (f"hash,Hash\n{A},{B}\n", "utf-8", "two columns have one name"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, text, encoding, message):
    with pytest.raises(MediaprintError, match=message):
        records(tmp_path, text, encoding)


def test_a_bare_list_takes_line_numbers_for_ids(spark, tmp_path):
    (tmp_path / "list.txt").write_text(f"0x{A.upper()}f\n\n {B}0 \n")
    assert read(spark, tmp_path / "list.txt") == (68, [("1", A + "f0"), ("3", B + "00")])


def test_a_folder_of_csv_parts(spark, tmp_path):
    (tmp_path / "part-0.csv").write_text(f"id,hash\n01,{A}\n")
    (tmp_path / "part-1.csv.gz").write_bytes(gzip.compress(f"id,hash\n1,{B}\n".encode()))
    (tmp_path / "_SUCCESS").touch()
    assert read(spark, tmp_path) == (64, [("01", A), ("1", B)])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c,1.23457E+15", r"line 4 \(id 'c'\): the hash '1.23457E\+15' is not hexadecimal"),
        ("c,ff00ff00ff00ff", r"line 4 \(id 'c'\): .* has 14 hex digits, but line 2 \(id 'a'\) has 16"),
        ("c,", "line 4 .*missing"),
        (f",{A}", "line 4: .*no id"),
        ("c," + "f" * 130, "line 4 .*longer than 512 bits"),
    ],
)
def test_a_bad_row_is_named(spark, tmp_path, row, message):
    (tmp_path / "list.csv").write_text(f"id,hash\na,{A}\nb,{B}\n{row}\n")
    with pytest.raises(MediaprintError, match=message):
        read_hash_list(spark, tmp_path / "list.csv")


def test_a_table_names_a_bad_row_by_its_id(spark):
    with pytest.raises(MediaprintError, match="the row with id 2: the hash 'é0' is not"):
        read_hash_list(spark, spark.sql("VALUES (1, 'abc'), (2, 'é0') AS t(id, hash)"))

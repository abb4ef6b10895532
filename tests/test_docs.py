"""The commands, SQL, Python and notebooks that the docs show, on the demo's media."""

import csv
import os
import re
import runpy
import shlex
from itertools import combinations
from pathlib import Path

import nbformat
import pytest
import typer
from nbclient import NotebookClient

import mediaprint
from corpus import name_of
from mediaprint.cli.app import build_app

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
# The other pages' commands name data of the reader's own, so they are only parsed.
RUNNABLE = ("dedup.md", "match.md", "commands.md", "apply.md", "review.md")


def blocks(language, pages=PAGES):
    return [
        block for page in pages for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)
    ]


def commands(pages=PAGES):
    text = "\n".join(blocks(r"\w*", pages)).replace("\\\n", " ")
    lines = re.split(r"\n| && | > (?=\S+\.\w+$)", text, flags=re.M)
    return [shlex.split(line, comments=True)[1:] for line in lines if re.match(r"(\.venv/bin/)?mediaprint ", line)]


@pytest.fixture(scope="module")
def demo(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    runpy.run_path(PROJECT / "examples/make_demo_media.py")["main"](folder)
    plan = mediaprint.dedup(spark, folder / "library", folder / "lake").collect()
    assert len([row for row in plan if not row.keep]) == 4
    assert all(row.keep for row in plan if re.search("invoice|motorcycle|mirror|crop", name_of(row.path)))
    matches = mediaprint.match(spark, folder / "uploads", folder / "lake").collect()
    assert {name_of(row.query_path) for row in matches} == {file.name for file in (folder / "uploads").iterdir()}
    mediaprint.collisions(spark, folder / "lake")
    return folder


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_every_command_parses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.toml").write_text(*blocks("toml", [PROJECT / "docs/recipes.md"]))
    app = typer.main.get_command(build_app())
    assert len(commands()) > 15
    for name, *arguments in commands():
        app.commands[name].make_context(name, arguments, parent=typer.Context(app))


def names(rows, column):
    return [name_of(row[column]) for row in rows]


# For each query of the docs: words that only it has, and what its rows must show of the demo.
ANSWERS = {
    "FROM collisions": lambda rows: [(row.model, row.between_file_pairs) for row in rows] == [("gradient", 0)],
    "FROM evaluation_edits": lambda rows: rows == [],  # the demo evaluates nothing
    "min(distance) AS distance": lambda rows: len(rows) >= 3 and all(row.left_id < row.right_id for row in rows),
    "AS still": lambda rows: all(name_of(row.video) == "film.mp4" for row in rows) and len(rows) < 3,
    "FROM queries": lambda rows: rows == [],  # every upload is matched
    "FROM local_codewords": lambda rows: [0 <= row.x <= 1 and len(row.hash) == 32 for row in rows] == [True] * 5,
    "AS occurrences": lambda rows: all(row.occurrences >= row.files > 1 for row in rows),
    "wanted.words": lambda rows: set(names(rows[:2], "path")) == {"coffee.png", "coffee-small.jpg"},
    "bytes_to_reclaim": lambda rows: [row[:2] for row in rows] == [("default", 4)],
}


def test_the_sql_gives_the_right_rows(spark, demo):
    mediaprint.register(spark, demo / "lake")
    queries = [query for block in blocks("sql") for query in re.split(r";\s*\n", block) if query.strip()]
    codes = spark.sql("SELECT media_id, hash FROM codewords WHERE variant = 0 ORDER BY 1").collect()
    apart = [(a[0], b[0], (int(a[1], 16) ^ int(b[1], 16)).bit_count()) for a, b in combinations(codes, 2)]
    near = sorted(pair for pair in apart if pair[0] != pair[1] and pair[2] <= 31)
    answers = ANSWERS | {"hamming_blocks": lambda rows: sorted(map(tuple, rows)) == near != []}
    assert len(queries) == len(answers)
    for words, is_right in answers.items():
        [query] = [query for query in queries if words in query]
        assert is_right(rows := spark.sql(query).collect()), (query, rows)


def test_the_page_on_tables_opens_with_what_its_command_prints(command, demo, monkeypatch):
    monkeypatch.chdir(demo)
    typed, *printed = blocks("text", [PROJECT / "docs/tables.md"])[0].splitlines()
    assert command(*shlex.split(typed)[2:])[1].splitlines() == printed


def test_the_python_and_the_commands_run(command, demo, monkeypatch, capsys):
    monkeypatch.chdir(demo)
    files = {file: file.read_bytes() for file in (demo / "library").rglob("*.*")}
    for block in blocks("python", [PROJECT / "docs/python.md"]):
        exec(block, {})
    printed = capsys.readouterr().out.splitlines()
    assert printed[0] == "4" and next(mediaprint.hash_files("library/originals/coffee.png"))["hash"] in printed
    for arguments in commands([PROJECT / "docs" / name for name in RUNNABLE]):
        code, _, error = command(*arguments)
        assert code == 0, (arguments, error)
    with (demo / "plan.csv").open() as plan:
        dropped = {name_of(row["path"]) for row in csv.DictReader(plan) if row["keep"] == "false"}
    assert dropped == {"rocket (1).png", "astronaut.jpg", "chelsea.webp", "coffee-small.jpg"}
    assert {file: file.read_bytes() for file in (demo / "library").rglob("*.*")} == files  # applied, and undone


@pytest.mark.parametrize("notebook", sorted(PROJECT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs(notebook, demo):
    client = NotebookClient(nbformat.read(notebook, 4), timeout=600, resources={"metadata": {"path": notebook.parent}})
    executed = client.execute(env=os.environ | {"MEDIAPRINT_LAKE": str(demo / "lake")})
    assert any(cell.get("outputs") for cell in executed.cells)

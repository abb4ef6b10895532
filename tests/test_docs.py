"""The commands, SQL, Python and notebooks that the docs show, on the demo's media."""

import os
import re
import runpy
import shlex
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


def test_the_sql_runs(spark, demo):
    mediaprint.register(spark, demo / "lake")
    queries = [query for block in blocks("sql") for query in re.split(r";\s*\n", block) if query.strip()]
    assert sum(bool(spark.sql(query).collect()) for query in queries) > len(queries) / 2


def test_the_python_and_the_commands_run(command, demo, monkeypatch):
    monkeypatch.chdir(demo)
    for block in blocks("python", [PROJECT / "docs/python.md"]):
        exec(block, {})
    for arguments in commands([PROJECT / "docs" / name for name in RUNNABLE]):
        code, _, error = command(*arguments)
        assert code == 0, (arguments, error)


@pytest.mark.parametrize("notebook", sorted(PROJECT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs(notebook, demo):
    client = NotebookClient(nbformat.read(notebook, 4), timeout=600, resources={"metadata": {"path": notebook.parent}})
    executed = client.execute(env=os.environ | {"MEDIAPRINT_LAKE": str(demo / "lake")})
    assert any(cell.get("outputs") for cell in executed.cells)

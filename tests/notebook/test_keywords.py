"""Every option of a command is a keyword of its function."""

import inspect

import pandas as pd
import pytest
import typer

import mediaprint
from mediaprint.cli.app import build_app

COMMANDS = typer.main.get_command(build_app()).commands
FUNCTIONS = {"hash": "hash_files", "report": "write_report"}
# These set up the session or speak to the terminal, for which Python has `start_session` and the result itself.
NOT_IN_PYTHON = {"config", "json", "master", "conf", "rows", "yes", "help"}
# `from` is a word of Python's, so these are `from_s` and `to_s`. The three return plain objects, and no DataFrame.
EXCEPTIONS = {"mark": {"from", "to", "output"}, "apply": {"output"}, "undo": {"output"}}


def options_of(command):
    spellings = (name for parameter in command.params for name in parameter.opts if name.startswith("--"))
    return {name[2:].replace("-", "_") for name in spellings} - NOT_IN_PYTHON


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"jars", "review"}))
def test_a_function_takes_its_commands_options(name):
    function = getattr(mediaprint, FUNCTIONS.get(name, name))
    keywords = getattr(function, "keywords", None) or inspect.signature(function).parameters.keys()
    assert options_of(COMMANDS[name]) - keywords == EXCEPTIONS.get(name, set())


def test_the_keywords_reach_the_operation(spark, corpus, tmp_path):
    manifest = pd.DataFrame({"file": [corpus / "coffee.png", corpus / "more/coffee-web.webp"]})
    manifest.assign(sku=["a", "b"], label=["cup", "mug"]).to_csv(tmp_path / "list.csv", index=False)
    settings = {"id_column": "sku", "keep_column": "label", "radius": 40, "timeout": 77}
    earlier = mediaprint.Searching(budget=5)
    lake, output = tmp_path / "lake", tmp_path / "plan.csv"
    plan = mediaprint.dedup(spark, tmp_path / "list.csv", lake, searching=earlier, output=output, **settings)
    assert {row.source_id: row.attributes for row in plan.collect()} == {"a": {"label": "cup"}, "b": {"label": "mug"}}
    assert pd.read_csv(output).set_index("source_id").keep.to_dict() == {"a": True, "b": False}
    run = mediaprint.sql(spark, "SELECT settings FROM runs", lake).first()
    assert all(part in run.settings for part in ('"radius": 40', '"budget": 5', '"timeout_s": 77'))


def test_a_wrong_keyword_or_destination_is_refused_before_any_work(spark, corpus, tmp_path):
    with pytest.raises(TypeError, match="Did you mean 'radius'"):
        mediaprint.dedup(spark, corpus, tmp_path / "lake", raduis=3)
    with pytest.raises(mediaprint.MediaprintError, match="must end in"):
        mediaprint.dedup(spark, corpus, tmp_path / "lake", output=tmp_path / "plan.xls")
    assert not (tmp_path / "lake").exists()


def test_help_and_dir_show_the_interface():
    assert {"id_column", "keep_column", "radius", "output"} <= inspect.signature(mediaprint.match).parameters.keys()
    assert {"dedup", "read", "show"} <= set(dir(mediaprint))

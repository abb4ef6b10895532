import os
import shutil

import pytest

from corpus import build_corpus
from mediaprint.storage import in_use

# No client may look for credentials beyond this machine.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(autouse=True)
def own_sources():
    """A test must not ask after the sources and lakes of another, whose servers are gone."""
    yield
    in_use.sources.clear()
    in_use.lakes.clear()


@pytest.fixture(scope="session")
def spark():
    from mediaprint import start_session

    return start_session()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A folder of photos, copies and a video, which tests only read."""
    return build_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def corpus_lake(spark, corpus, tmp_path_factory):
    """The corpus after a local `dedup`. Tests that write take a copy."""
    from mediaprint import dedup

    lake = tmp_path_factory.mktemp("lakes") / "a lake [1] {x} 100%"
    dedup(spark, corpus, lake)
    return lake


@pytest.fixture
def lake_copy(corpus_lake, tmp_path):
    return shutil.copytree(corpus_lake, tmp_path / "lake")


@pytest.fixture
def as_if_large(monkeypatch):
    """From the call on, a lake of a few files is treated as one of millions that gains a few."""

    def switch():
        monkeypatch.setattr("mediaprint.pipelines.lookup.neighbours.MANY_CODES", 0)
        monkeypatch.setattr("mediaprint.pipelines.lookup.neighbours.LOPSIDED", 0)
        monkeypatch.setattr("mediaprint.pipelines.contents.CONTENTS_PER_LOOK_UP", 0.01)
        monkeypatch.setattr("mediaprint.lake.lake.LARGE_TABLE_BYTES", 0)

    return switch


@pytest.fixture
def command(spark, capsys):
    """Runs the command in this process, on the tests' session. Gives the exit code, stdout and stderr."""
    import logging

    from mediaprint.cli.app import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return exit.value.code, *capsys.readouterr()

    yield run
    log = logging.getLogger("mediaprint")
    log.handlers, log.propagate = [], True

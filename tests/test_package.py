import ast
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import mediaprint

PROJECT = Path(__file__).parents[1]
PACKAGE = PROJECT / "lib/mediaprint"
WITHOUT_SPARK = ("media", "features", "projection", "search", "models", "evaluation")


def imports(folder):
    nodes = [node for file in folder.rglob("*.py") for node in ast.walk(ast.parse(file.read_text()))]
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    names |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return {name.removeprefix("mediaprint.").partition(".")[0] for name in names}


def test_imports_point_one_way():
    for folder in (path.parent for path in PACKAGE.glob("*/__init__.py")):
        banned = {"cli": set(), "pipelines": {"cli"}}.get(folder.name, {"cli", "pipelines"})
        banned |= {"pyspark", "engine", "lake"} if folder.name in WITHOUT_SPARK else set()
        banned -= {"engine"} if folder.name == "evaluation" else set()  # a trial extends its own time limit
        assert not imports(folder) & banned, folder.name


def test_the_decoding_process_imports_no_spark():
    modules = "mediaprint.pipelines.index.file_fingerprints, mediaprint.pipelines.lookup.comparing, mediaprint.cli.app"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'pyspark' not in sys.modules"], check=True)


def test_every_public_name_exists():
    assert all(callable(getattr(mediaprint, name)) for name in mediaprint.__all__)


def test_the_wheel_holds_every_file_and_hashes_outside_the_checkout(corpus, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=PROJECT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        files = [file for file in PACKAGE.rglob("*") if file.is_file() and "__pycache__" not in file.parts]
        assert {str(file.relative_to(PACKAGE.parent)) for file in files} <= set(wheel.namelist())
    script = f"import mediaprint.cli.app as app; assert app.__file__.startswith({str(tmp_path)!r}); app.main()"
    command = [sys.executable, "-c", script, "hash", corpus / "coffee.png"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert json.loads(printed) == next(mediaprint.hash_files(corpus / "coffee.png"))

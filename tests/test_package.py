import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import mediaprint

PROJECT = Path(__file__).parents[1]
PACKAGE = PROJECT / "lib/mediaprint"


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

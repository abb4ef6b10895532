"""The Java runtime and the jars that Spark needs beyond its own."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from mediaprint.errors import MediaprintError

OLDEST_JAVA = 17
# Delta names these for catalog-managed tables. A lake's tables are found by path.
UNUSED_PACKAGES = (
    *(f"io.delta:delta-kernel-{part}" for part in ("api", "defaults", "unitycatalog")),
    *(f"io.unitycatalog:unitycatalog-{part}" for part in ("client", "hadoop")),
)


def cache_folder() -> Path:
    folder = Path(os.environ.get("MEDIAPRINT_CACHE") or user_cache_path("mediaprint"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def log_file() -> Path:
    return cache_folder() / "logs" / f"spark-{os.getpid()}.log"


def spark_home() -> Path:
    spec = find_spec("pyspark")
    assert spec and spec.origin
    return Path(spec.origin).parent


def find_java() -> Path:
    """The `java` that Spark's scripts will start."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    if java is None:
        where = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise MediaprintError(f"Java was not found {where}: install Java {OLDEST_JAVA} or newer, or correct JAVA_HOME.")
    return Path(java).resolve()


def require_recent_java() -> None:
    """Starts a JVM to ask it, so call this only to explain a failure."""
    java = find_java()
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    found = re.search(r'version "(?:1\.)?(\d+)', banner)
    if not found or int(found[1]) < OLDEST_JAVA:
        problem = f"is Java {found[1]}" if found else "does not run"
        raise MediaprintError(f"Spark needs Java {OLDEST_JAVA} or newer, but {java} {problem}: set JAVA_HOME to one.")


def extra_jars(s3: bool = False) -> list[Path]:
    """Delta's jars, and S3's on request: from MEDIAPRINT_JARS, or from Maven once and the cache ever after."""
    if supplied := os.environ.get("MEDIAPRINT_JARS"):
        if not (jars := sorted(Path(supplied).resolve().glob("*.jar"))):
            raise MediaprintError(f"MEDIAPRINT_JARS names {supplied}, which holds no jar.")
        return jars
    spark = ".".join(version("pyspark").split(".")[:2])
    jars = _resolved(f"io.delta:delta-spark_{spark}_2.13:{version('delta-spark')}")
    if s3:
        hadoop = next((spark_home() / "jars").glob("hadoop-client-api-*.jar")).stem.rpartition("-")[2]
        jars += _resolved(f"org.apache.hadoop:hadoop-aws:{hadoop}")
    return jars


def _resolved(package: str) -> list[Path]:
    folder = cache_folder() / package.replace(":", "-")
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
                _download(package, Path(scratch)).rename(folder)
    return sorted(folder.glob("*.jar"))


def _download(package: str, scratch: Path) -> Path:
    require_recent_java()
    print(f"Fetching {package} from Maven, once.", file=sys.stderr)
    (scratch / "nothing.py").touch()
    log = cache_folder() / "maven.log"
    command = [f"{spark_home()}/bin/spark-submit", "--packages", package, "--conf", f"spark.jars.ivy={scratch}"]
    command += ["--exclude-packages", ",".join(UNUSED_PACKAGES)]
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable, "SPARK_HOME": str(spark_home())}
    with log.open("w") as output:
        fetch = subprocess.run([*command, scratch / "nothing.py"], stdout=output, stderr=output, env=environment)
    if fetch.returncode:
        raise MediaprintError(
            f"{_fetch_failure(package, log.read_text(errors='replace'))} (see {log}). "
            "MEDIAPRINT_JARS can name a folder that holds the jars instead."
        )
    # On the driver's class path, a second version of a library would shadow the one that Spark ships.
    shipped = {_artifact(jar.name) for jar in (spark_home() / "jars").glob("*.jar")}
    for jar in (scratch / "jars").iterdir():
        if _artifact(jar.name.partition("_")[2]) in shipped:
            jar.unlink()
    return scratch / "jars"


def _fetch_failure(package: str, log: str) -> str:
    if re.search(r"java\.net\.\w+Exception|Host \S+ not found|SSLHandshake", log):
        return f"Maven could not be reached for {package}: connect once"
    missing = re.search(r"(?:unresolved dependency|download failed): ([^\s:,]+)", log)
    return f"Maven has no {missing[1]}, which {package} needs" if missing else f"{package} could not be fetched"


def _artifact(jar_name: str) -> str:
    return re.split(r"-\d", jar_name)[0]

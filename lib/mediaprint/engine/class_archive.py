"""A class-data archive, which spares the JVM from loading Spark's classes afresh on every start."""

import hashlib
import os
import subprocess
from pathlib import Path

from mediaprint.engine.java import cache_folder, find_java, spark_home

# A run that loaded these did Python work and a Delta commit, so its classes serve every command.
TYPICAL_CLASSES = ("MapInArrowExec", "delta/OptimisticTransaction")
CLASS_LIST = "classes.lst"
BUILD = 'nice "$@" && mv "$PARTIAL" "$ARCHIVE"; rm -f "$PARTIAL" "$CLASSES"'


class ClassArchive:
    def __init__(self, jars: list[Path]) -> None:
        self.java = find_java()
        # The JVM ignores an archive once any of these has changed.
        parts = [self.java, spark_home() / "jars", *jars]
        key = hashlib.sha256(str([(part, part.stat().st_mtime_ns) for part in parts]).encode()).hexdigest()[:12]
        self.file = cache_folder() / f"classes-{key}.jsa"

    def reading_option(self) -> str:
        return f'"-XX:SharedArchiveFile={self.file}"' if self.file.exists() else ""

    def java_option(self, scratch: Path) -> str:
        """Use the archive, or else note the classes for one."""
        return self.reading_option() or f'"-XX:DumpLoadedClassList={scratch / CLASS_LIST}"'

    def build_in_background(self, scratch: Path, class_path: str) -> None:
        """Archive the classes that this run loaded, in a process that outlives it."""
        loaded = (scratch / CLASS_LIST).read_text() if (scratch / CLASS_LIST).exists() else ""
        classes, partial = self.file.with_suffix(".lst"), self.file.with_suffix(f".{os.getpid()}")
        if classes.exists() or not all(name in loaded for name in TYPICAL_CLASSES):
            return
        for old in sorted(cache_folder().glob("classes-*"), key=os.path.getmtime)[:-3]:
            old.unlink(missing_ok=True)
        classes.write_text(loaded.rpartition("\n")[0])
        dump = ["-Xshare:dump", f"-XX:SharedClassListFile={classes}", f"-XX:SharedArchiveFile={partial}"]
        subprocess.Popen(
            ["sh", "-c", BUILD, "sh", self.java, *dump, "-XX:+UseParallelGC", "-Xmx2g", "-cp", class_path],
            env={**os.environ, "ARCHIVE": str(self.file), "PARTIAL": str(partial), "CLASSES": str(classes)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

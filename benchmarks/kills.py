"""Kill `dedup` at random moments, run it again, and compare the lake with that of a clean run."""

import argparse
import itertools
import random
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from deltalake import DeltaTable

import mediaprint
from corpora import collages, jpegs_in
from harness import MEDIAPRINT

COMPARED = {
    "files": ["collection", "path", "media_id", "status"],
    "fingerprints": ["media_id", "status", "codes", "thumbnail"],
    "pairs": ["left_media_id", "right_media_id", "relation"],
    "decisions": ["path", "keep", "group_id", "keeper_path", "relation"],
}
VICTIMS = {
    "everything": lambda driver: [driver, *driver.children(recursive=True)],
    "the driver": lambda driver: [driver],
    "the decoders": lambda driver: driver.children(),
}


def contents(lake):
    tables = {name: DeltaTable(lake / name).to_pyarrow_table(columns=columns) for name, columns in COMPARED.items()}
    return {name: sorted(map(repr, table.to_pylist())) for name, table in tables.items()}


def start(source, lake):
    """Returns once the run holds the lake, since an earlier kill has nothing to spoil."""
    command = [MEDIAPRINT, "dedup", source, "--lake", lake, "--batch-files", "350"]
    driver = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while not (lake / "writer.lease").exists() and driver.poll() is None:
        time.sleep(0.05)
    return driver


def main(photos, runs, scratch):
    source, draws, spark = (
        collages(photos, 0, 1000, scratch / "source"),
        random.Random(0),
        mediaprint.start_session(),
    )
    clean = start(source, scratch / "clean")
    began = time.monotonic()
    assert clean.wait() == 0
    seconds, expected, equal = time.monotonic() - began, contents(scratch / "clean"), 0
    lakes, killed = (scratch / f"lake-{number}" for number in itertools.count()), 0
    while killed < runs:
        lake, victim, moment = next(lakes), draws.choice(list(VICTIMS)), draws.random()
        driver = start(source, lake)
        time.sleep(moment * seconds)
        with suppress(psutil.NoSuchProcess):
            for process in VICTIMS[victim](driver):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        code, commits = driver.wait(), len(list(lake.glob("*/_delta_log/*.json")))
        if not code and victim != "the decoders":  # the kill came too late
            continue
        killed += 1
        if code:  # a run that outlived its decoders must be right as it is
            mediaprint.dedup(spark, source, lake)
        equal += (same := contents(lake) == expected)
        print(
            f"killed {victim} at {moment:.0%}: exit {code}, {commits} log entries, equal in the end: {same}",
            flush=True,
        )
    print(f"{equal} of {runs} equal a clean run")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEGs to cut patches from")
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(jpegs_in(options.photos), options.runs, Path(folder))

"""Every operation through the command, Python, SQL and spark-submit, on a small and a large input, beside its peer.

The command, spark-submit and the peers are whole programs. Python and SQL run in a session that is already warm.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import harness
import mediaprint
from corpora import collages, jpegs_in, web_photos
from join_codes import realistic_codes
from mediaprint.engine.spark.java import spark_home

JOBS = Path(__file__).parents[1] / "jobs"
COLUMNS = ("command", "python", "sql", "spark-submit", "peer")
CODES_PER_PICTURE = 10


def write_codes(count, file):
    codes = realistic_codes(count).codes
    pq.write_table(pa.table({"id": range(count), "hash": [code.tobytes().hex() for code in codes]}), file)
    return file


def operations(spark, source, queries, folder, count):
    """Per operation: the command's arguments, the Python call, the SQL and the peer. Each takes its own lake."""
    codes, stored = (
        write_codes(CODES_PER_PICTURE * count, folder / "codes.parquet"),
        write_codes(count, folder / "stored.parquet"),
    )
    plan, page, out = folder / "plan.parquet", folder / "report.html", folder / "out.parquet"
    one, few = source / "0000/0.jpg", f"{source}/0000/1?.jpg"
    model = {"features": "gradient", "method": "svd", "bits": 64, "name": "own"}
    lookup = (
        """SELECT count(*) FROM hamming_join(TABLE(SELECT media_id AS id, hash FROM codewords WHERE variant = 0), 31)"""
    )
    return {
        "hash": (["hash", one], lambda _: list(mediaprint.hash_files(one)), None, ["pdq_one", one]),
        "index": (["index", source], lambda lake: mediaprint.index(spark, source, lake), None, ["pdq", source]),
        "dedup": (
            ["dedup", source, "-o", plan],
            lambda lake: mediaprint.dedup(spark, source, lake),
            lookup,
            ["pdq_dedup", source],
        ),
        "match": (
            ["match", queries],
            lambda lake: mediaprint.match(spark, queries, lake),
            None,
            ["pdq_match", queries, stored],
        ),
        "join": (
            ["join", codes, "--radius", 31, "-o", out],
            lambda _: mediaprint.join(spark, codes, radius=31),
            f"SELECT count(*) FROM hamming_join(TABLE(SELECT * FROM parquet.`{codes}`), 31)",
            ["faiss_join", codes],
        ),
        "collisions": (
            ["collisions"],
            lambda lake: mediaprint.collisions(spark, lake),
            "SELECT avg(links) FROM (SELECT count(*) AS links FROM codewords WHERE variant = 0 GROUP BY code)",
            None,
        ),
        "train": (
            ["train", source, *(part for name, value in model.items() for part in (f"--{name}", value))],
            lambda lake: mediaprint.train(spark, source, lake, **model),
            None,
            None,
        ),
        "evaluate": (["evaluate", few], lambda lake: mediaprint.evaluate(spark, few, lake=lake), None, None),
        "check": (["check", plan], lambda _: mediaprint.check(spark, plan), None, None),
        "status": (
            ["status"],
            lambda lake: mediaprint.status(spark, lake),
            "SELECT status, count(*) FROM media GROUP BY ALL",
            None,
        ),
        "report": (["report", "-o", page], lambda lake: mediaprint.write_report(spark, lake, page), None, None),
        "compact": (["compact"], lambda lake: mediaprint.compact(spark, lake), None, None),
        "remove": (["remove", one], lambda lake: mediaprint.remove(spark, one, lake), None, None),
    }


def in_session(call):
    began = time.perf_counter()
    result = call()
    if hasattr(result, "write"):
        result.toArrow()
    return time.perf_counter() - began


def everyday_commands(photos, folder, repeats):
    """Whole commands on 1,000 web photos, as multiples of the time that a PDQ pool takes merely to hash them."""
    source, lake, plan = web_photos(photos, folder / "web"), folder / "lake", folder / "plan.csv"
    commands = {
        "dedup, new lake": ["dedup", source, "--lake", lake, "-o", plan],
        "dedup again": ["dedup", source, "--lake", lake],
        "first match of 10 files": ["match", *sorted(source.glob("1?-copy.jpg")), "--lake", lake],
        "match of 10 files": ["match", *sorted(source.glob("2?-copy.jpg")), "--lake", lake],
        "match of 10 files, --no-partial": [
            "match",
            *sorted(source.glob("3?-copy.jpg")),
            "--lake",
            lake,
            "--no-partial",
        ],
        "sql": ["sql", "SELECT status, count(*) FROM media GROUP BY status", "--lake", lake],
        "status": ["status", "--lake", lake],
        "check": ["check", plan],
    }
    seconds = {name: [] for name in ("PDQ", *commands)}
    for _ in range(repeats):
        shutil.rmtree(lake, ignore_errors=True)
        seconds["PDQ"].append(harness.peer("pdq", source).seconds)
        for name, arguments in commands.items():
            seconds[name].append(harness.mediaprint(*arguments).seconds)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, median in medians.items():
        print(f"| {name} | {median:.2f} s | {median / medians['PDQ']:.2f}x |")


def measure(spark, photos, count, work, folder, chosen, submits):
    source = collages(photos, 0, count, work / f"collages-{count}")
    queries = f"{source}/0000"
    properties = folder / "local.conf"
    if submits:
        properties.write_bytes(subprocess.check_output([harness.MEDIAPRINT, "jars", "--properties"]))
    ready = folder / "ready"
    mediaprint.export(mediaprint.dedup(spark, source, ready), folder / "plan.parquet")
    print(f"\n| {count:,} pictures, seconds | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 1)}")
    for name, (arguments, function, query, peer) in operations(spark, source, queries, folder, count).items():
        if chosen and name not in chosen:
            continue

        def lake(interface, name=name):
            own = folder / f"{name}-{interface}"
            return own if name in ("index", "dedup") else shutil.copytree(ready, own)

        own = lake("command")
        seconds = {
            "command": harness.mediaprint(
                *arguments, *["--lake", own] * (name not in ("hash", "join", "check"))
            ).seconds
        }
        own = lake("python")
        seconds["python"] = in_session(lambda function=function, own=own: function(own))
        if query:
            seconds["sql"] = in_session(lambda query=query: mediaprint.sql(spark, query, ready))
        if submits and (job := JOBS / f"{name}.py").exists():
            submit = spark_home() / "bin/spark-submit", "--properties-file", properties, job
            seconds["spark-submit"] = harness.run(*submit, *arguments[1:], "--lake", lake("submit")).seconds
        if peer:
            seconds["peer"] = harness.peer(*peer).seconds
        print(
            f"| {name} | {' | '.join(f'{seconds[one]:.2f}' if one in seconds else '' for one in COLUMNS)} |", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the corpora")
    parser.add_argument("photos", type=Path, help="a folder of JPEGs to cut patches from")
    parser.add_argument("--pictures", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--only", nargs="+", help="these operations")
    parser.add_argument("--repeats", type=int, default=5, help="of the everyday commands")
    parser.add_argument("--submit", action="store_true", help="time spark-submit too, which needs Java")
    options = parser.parse_args()
    print(f"--help: {harness.run(harness.MEDIAPRINT, '--help').seconds:.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        if options.repeats:
            everyday_commands(jpegs_in(options.photos), Path(scratch), options.repeats)
    session = mediaprint.start_session()
    for pictures in options.pictures:
        with tempfile.TemporaryDirectory() as scratch:
            measure(
                session, jpegs_in(options.photos), pictures, options.work, Path(scratch), options.only, options.submit
            )

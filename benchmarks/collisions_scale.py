"""The time of the whole `collisions` command on lakes of generated codewords: ten-minute videos with calm shots."""

import argparse
import tempfile

from pyspark.sql import functions as F

from harness import mediaprint, timings
from mediaprint.engine.session import start_session
from mediaprint.features.moments import MomentsFeatures
from mediaprint.lake.lake import Lake
from mediaprint.lake.run import start_run
from mediaprint.models.model import Model

PER_FILE = 7200


def plant(spark, folder, codewords, bits):
    """Each codeword lasts one and a half frames, and every hundredth file opens with the same ten seconds."""
    count = max(2, round(codewords / PER_FILE))
    files = spark.range(0, count, 1, 1 + count // 500).withColumn("media_id", F.md5(F.col("id").cast("string")))
    hashed = "xxhash64(IF(id % 100 = 0 AND n < 120, 0, id), 2 * n div 3)"
    word = f"shiftleft(shiftrightunsigned({hashed}, {64 - bits}), {-bits % 8})"
    frames = f"sequence(0, {PER_FILE - 1})"
    prints = files.selectExpr(
        "media_id",
        "'planted' AS model",
        "'video' AS kind",
        f"{PER_FILE / 12} AS duration_s",
        f"transform({frames}, n -> unhex(lpad(hex({word}), {2 * -(-bits // 8)}, '0'))) AS codes",
        f"transform({frames}, n -> n / 12) AS time_s",
        f"array_repeat(0S, {PER_FILE}) AS variant",
    )
    listed = files.selectExpr("media_id", "media_id AS path", "IF(id % 10 = 0, 'probe', 'rest') AS collection")
    lake = Lake(spark, folder, create=True)
    with start_run(lake, "plant"):
        lake.save_model(Model("planted", MomentsFeatures(), bits, 2))
        lake.append("fingerprints", prints)
        lake.append("files", listed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, nargs="+", default=[10, 100])
    parser.add_argument("--bits", type=int, default=36, help="up to 64")
    parser.add_argument("--curve", action="store_true", help="with a probe and its growth curve")
    arguments = parser.parse_args()
    spark, seconds = start_session(), []
    for millions in arguments.millions:
        with tempfile.TemporaryDirectory() as lake:
            plant(spark, lake, millions * 1e6, arguments.bits)
            curve = ("--probe", "probe", "--against", "rest") if arguments.curve else ()
            measured = mediaprint("collisions", "--lake", lake, "--model", "planted", "--forecast-hours", 1e5, *curve)
            seconds.append(measured.seconds)
            print(
                f"{measured.summary['codewords']:,} codewords: {measured.seconds:.0f} s, "
                f"{measured.seconds / seconds[0]:.1f}x the first, {measured.total:.1f} GB; phases {timings(lake)}",
                flush=True,
            )


if __name__ == "__main__":
    main()

"""Forecasts of a corpus's near pairs from random tenths and hundredths of it, and how often the interval holds."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import mediaprint
from collisions_split import clips_of
from mediaprint.pipelines.collisions.intervals import NearPairs

DRAWS = 200
CASES = [
    ("photos", "gradient", 256, (52, 68, 84)),
    ("videos/clips", "moments", 64, (8, 13)),
    ("videos/clips", "gradient", 256, (68, 84)),
    ("videos/clips", "short", 22, (0, 2)),
]
# One content of each group of copies.
CODES = """
    SELECT media_id, code FROM codewords WHERE model = '{model}' AND variant = 0 AND media_id IN (
        SELECT min(media_id) FROM decisions GROUP BY coalesce(group_id, media_id))"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lakes", help="a folder in which to keep the lakes between runs")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    spark, rng = mediaprint.start_session(), np.random.default_rng(arguments.seed)
    with tempfile.TemporaryDirectory() as scratch:
        for folder, model, bits, radii in CASES:
            lake = Path(arguments.lakes or scratch) / Path(folder).name
            if not lake.exists():
                mediaprint.dedup(spark, arguments.data / folder, lake, drop="identical")
            if model == "short" and not (lake / "models/short.npz").exists():
                mediaprint.train(
                    spark, clips_of(arguments.data, "training"), lake, name=model, features="moments", bits=bits
                )
            mediaprint.index(spark, arguments.data / folder, lake, model=model)
            rows = mediaprint.sql(spark, CODES.format(model=model), lake).toPandas().sort_values("media_id")
            files = [
                np.frombuffer(b"".join(codes), np.uint8).reshape(len(codes), -1)
                for _, codes in rows.groupby("media_id").code
            ]
            print(f"{folder}, {model}: {len(files):,} files")
            compare(files, bits, radii, rng)


def near_pairs(files, bits):
    owners = np.repeat(np.arange(len(files)), list(map(len, files)))
    return NearPairs.among(np.concatenate(files), owners, bits)


def compare(files, bits, radii, rng):
    whole = near_pairs(files, bits).within
    for parts in (10, 100):
        draws = (rng.choice(len(files), len(files) // parts, replace=False) for _ in range(DRAWS))
        samples = [near_pairs([files[number] for number in draw], bits) for draw in draws]
        for radius in radii:
            value, low, high = np.array([each.share_within(radius) for each in samples]).T * whole[-1] / whole[radius]
            print(
                f"  1/{parts}, radius {radius}, {whole[radius]:,} pairs: "
                f"holds {np.mean((low <= 1) & (high >= 1)):.0%}, "
                f"within 2x {np.mean((value >= 0.5) & (value <= 2)):.0%}; over the truth, the median forecast is "
                f"{np.median(value):.2g} and the median interval {np.median(low):.2g} to {np.median(high):.3g}"
            )


if __name__ == "__main__":
    main()

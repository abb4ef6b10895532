"""Indexing photos against PDQ, and a small `dedup` against starting Spark.

A rate is that of each further photo: the difference in time between a smaller and a larger run of the whole program.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from corpora import jpegs_in, repeated
from harness import mediaprint, peer


def compare(label, photos, counts, peer_counts, peers, work, scratch):
    def further_ms(counts, program):
        small, large = (program(repeated(photos, count, work / f"{label}-{count}")) for count in counts)
        return 1000 * (large.seconds - small.seconds) / (counts[1] - counts[0]), large

    ours, large = further_ms(counts, lambda folder: mediaprint("index", folder, "--lake", scratch / folder.name))
    print(f"{label}: {ours:.2f} ms a photo; largest worker with its decoder {large.worker:.2f} GB")
    for name, arguments in peers.items():
        theirs, _ = further_ms(peer_counts, lambda folder, arguments=arguments: peer("pdq", folder, *arguments))
        print(f"  {name}: {theirs:.2f} ms, so {theirs / ours:.2f}x", flush=True)


def small_dedup(photos, repeats, work, scratch):
    folder = repeated(photos, 1000, work / "thousand")
    ratios = []
    for number in range(repeats):
        stock = peer("stock_spark", scratch / f"stock-{number}")
        ours = mediaprint("dedup", folder, "--lake", scratch / f"dedup-{number}", "--output", scratch / "plan.csv")
        ratios.append(ours.seconds / stock.seconds)
        print(f"dedup of 1,000: {ours.seconds:.1f} s, worker {ours.worker:.2f} GB; stock Spark {stock.seconds:.1f} s")
    print(f"  {median(ratios):.2f}x the time of stock Spark")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the corpora")
    parser.add_argument("--web", type=Path, help="a folder of web-size JPEGs")
    parser.add_argument("--camera", type=Path, help="a folder of JPEGs, of which those over 1 MB are used")
    parser.add_argument("--distinct", type=Path, help="a folder of 1,000 or more different JPEGs, for `dedup`")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        places = options.work, Path(scratch)
        if options.distinct:
            small_dedup(jpegs_in(options.distinct), options.repeats, *places)
        if options.web:
            compare("web", jpegs_in(options.web), (10_000, 40_000), (1000, 7000), {"PDQ": []}, *places)
        if options.camera:
            large = [path for path in jpegs_in(options.camera) if path.stat().st_size > 1 << 20]
            peers, unit = {"PDQ": [], "PDQ, shrunk to 512 first": [512]}, len(large)
            compare("camera", large, (4 * unit, 44 * unit), (unit, 4 * unit), peers, *places)

"""The tensor paper's Tables 1 and 2, and the speed of the Gram form against the plain equations.

python benchmarks/tensor_paper.py tables KODAK BSDS
python benchmarks/tensor_paper.py speed KODAK
"""

import argparse
import runpy
import time
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from mediaprint.features.tensor import TensorFeatures
from mediaprint.features.tensor_views import block_corners
from mediaprint.media.stills import Still


def tables(edited: Path, unrelated: Path) -> None:
    from mediaprint.cli.output import print_table
    from mediaprint.engine.session import start_session
    from mediaprint.pipelines.evaluate.operation import evaluation_tables
    from mediaprint.pipelines.evaluate.sample import Sample
    from mediaprint.pipelines.evaluate.tables import PAPER_THRESHOLDS

    spark = start_session()
    summary, edits, thresholds = evaluation_tables(
        spark, edited, unrelated=unrelated, model="tensor", sample=Sample(edits="paper")
    )
    print_table(summary.select("files", "edited_files", "unrelated_pairs", "existing_copies", "ms_per_file"))
    print_table(edits.select("edit", "pairs", "max_distance", "min_distance", "mean_distance", "bit_error_rate"))
    rows = thresholds.where(thresholds.threshold.isin(*PAPER_THRESHOLDS))
    print_table(
        rows.selectExpr("threshold", "100 * robustness AS robustness", "100 * discrimination AS discrimination")
    )


def speed(folder: Path, count: int) -> None:
    plain_hash = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "plain_tensor.py"))["plain_hash"]
    features = TensorFeatures()
    corners = block_corners(features.key, features.hash_length, features.block_size)
    pictures = [Still(file.read_bytes()).rgb() for file in sorted(folder.iterdir())[:count]]
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        fast_ms, fast = timed(lambda rgb: features.of_picture(rgb)[0] > 0, pictures)
        plain_ms, plain = timed(lambda rgb: plain_hash(rgb, corners, features.block_size), pictures)
    print(f"CPU time per decoded picture: tensor {fast_ms:.1f} ms, plain {plain_ms:.1f} ms, {plain_ms / fast_ms:.1f}x")
    print(f"Their hashes differ by at most {(fast != plain).sum(axis=1).max()} bits")


def timed(hash_of, pictures):
    hash_of(pictures[0])
    started = time.process_time()
    hashes = np.array([hash_of(rgb) for rgb in pictures])
    return 1000 * (time.process_time() - started) / len(pictures), hashes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = parser.add_subparsers(required=True)
    part = parts.add_parser("tables")
    part.add_argument("edited", type=Path)
    part.add_argument("unrelated", type=Path)
    part.set_defaults(run=tables)
    part = parts.add_parser("speed")
    part.add_argument("folder", type=Path)
    part.add_argument("--count", type=int, default=24)
    part.set_defaults(run=speed)
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)

"""CPU time to fingerprint a photo on one core, without Spark, beside pdqhash with OpenCV decoding.

python benchmarks/photo_cost.py FOLDER... [--least-megapixels 4]
"""

import time

import cv2
import pdqhash
from threadpoolctl import threadpool_limits

from mediaprint.media.opening import open_media
from mediaprint.media.stills import Still
from mediaprint.models.catalog import builtin_model
from photo_runs import chosen_photos, photo_parser


def ours(path):
    with path.open("rb") as file:
        return builtin_model("gradient").fingerprint(open_media(file))


def pdq(path):
    return pdqhash.compute(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))


def pdq_shrunk_first(path):
    rgb = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    return pdqhash.compute(cv2.resize(rgb, (512, 512)) if min(rgb.shape[:2]) > 512 else rgb)


def milliseconds_each(fingerprint, photos):
    start = time.process_time()
    for photo in photos:
        fingerprint(photo)
    return 1000 * (time.process_time() - start) / len(photos)


def main():
    parser = photo_parser(__doc__)
    parser.add_argument("--least-megapixels", type=float, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    threadpool_limits(1)
    kinds = {}
    for photo in chosen_photos(arguments):
        header = Still(photo.read_bytes()).header()
        if header.width * header.height >= arguments.least_megapixels * 1e6:
            kinds.setdefault("progressive " * ("progressive" in header.info) + header.format, []).append(photo)
    for kind, photos in kinds.items():
        times = {
            way.__name__: min(milliseconds_each(way, photos) for _ in range(arguments.rounds))
            for way in (ours, pdq, pdq_shrunk_first)
        }
        print(len(photos), kind, *(f"| {name} {ms:.2f} ms ({ms / times['ours']:.1f}x)" for name, ms in times.items()))


if __name__ == "__main__":
    main()

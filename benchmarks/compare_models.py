"""The built-in models and 256-bit pHash on the same files, as the tables of docs/choosing-a-model.md.

python benchmarks/compare_models.py PHOTOS... --videos 0
python benchmarks/compare_models.py CLIPS... --images 0
"""

import argparse
from dataclasses import dataclass

import numpy as np

from mediaprint.engine.session import start_session
from mediaprint.features.contract import Features, Vectors
from mediaprint.media.thumbnails import make_thumbnail
from mediaprint.models.model import Model
from mediaprint.pipelines.evaluate.operation import evaluation_tables
from mediaprint.pipelines.evaluate.sample import Sample
from mediaprint.report.operation import evaluation_report


@dataclass(frozen=True)
class PerceptualHash(Features):
    """ImageHash's pHash, with our reduced decoding and our thumbnail, so that it is read and verified like the rest."""

    name = "phash"
    kinds = ("image",)

    def of_still(self, still):
        import imagehash
        from PIL import Image

        bits = imagehash.phash(Image.fromarray(still.grey(128)), hash_size=16).hash.reshape(1, -1)
        return Vectors(bits, np.zeros(1), np.zeros(1, np.int16), make_thumbnail(still))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+")
    sizes = {"images": 2000, "videos": 200, "edited_images": 100, "edited_videos": 30, "steps": 2}
    for name, default in sizes.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=default)
    parser.add_argument("--report", help="also write this HTML page")
    arguments = parser.parse_args()
    sample = Sample(**{name: getattr(arguments, name) for name in sizes})
    # pHash has no standard radius, so it gets PDQ's.
    models = ["gradient", "tensor", "moments", "pdq", Model("phash", PerceptualHash(), bits=256, radius=31)]
    evaluation = evaluation_tables(start_session(), arguments.sources, model=models, sample=sample)
    print(evaluation.summary.toPandas().set_index(["kind", "model"]).T.to_string())
    edits = evaluation.edits.toPandas()
    for measure in ("recall_at_precision", "verified_recall"):
        table = edits.pivot(index=["kind", "family", "edit"], columns="model", values=measure)
        print(f"\n{measure}\n{table.round(2).to_string()}")
    if arguments.report:
        evaluation_report(evaluation, arguments.report)


if __name__ == "__main__":
    main()

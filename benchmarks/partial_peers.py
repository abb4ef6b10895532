"""One peer on a corpus from partial_corpus.py. Prints its CPU time and its scored pairs as JSON.

python benchmarks/partial_peers.py pdq|sift|dinov2 WORK

They need `pdqhash`; `perception[approximate-deduplication]`; and `torch` with `transformers`.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image


def nearest(scores, count=8):
    return [
        (query, int(other), float(row[other])) for query, row in enumerate(scores) for other in np.argsort(-row)[:count]
    ]


class Pdq:
    """All eight orientations. The score is minus the distance."""

    def describe(self, paths):
        import pdqhash

        return (
            np.array([pdqhash.compute_dihedral(np.asarray(Image.open(path)))[0] for path in paths], np.float32) * 2 - 1
        )

    def pairs(self, queries, references):
        return nearest((queries @ references[:, 0].T).max(axis=1) / 2 - 128)


class Sift:
    """perception's deduplication by local descriptors, with its defaults."""

    def __init__(self):
        from perception import local_descriptor_deduplication

        self.library = local_descriptor_deduplication

    def describe(self, paths):
        return self.library.build_reference_df(list(map(str, paths)))

    def pairs(self, queries, references):
        found = (
            sorted(pair, key=lambda path: "/references/" in path)
            for pair in self.library.deduplicate(references, queries)
        )
        return [(int(Path(query).stem), int(Path(reference).stem), 1.0) for query, reference in found]


class Dinov2:
    """The cosine of DINOv2-small's class tokens, of the whole picture at 224x224."""

    def __init__(self):
        import torch
        from transformers import AutoModel

        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        self.torch, self.model = torch, AutoModel.from_pretrained("facebook/dinov2-small").eval()

    def describe(self, paths):
        vectors = []
        for path in paths:
            pixels = np.asarray(Image.open(path).resize((224, 224))) / 255
            pixels = ((pixels - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).astype(np.float32)
            vectors.append(self.model(self.torch.from_numpy(pixels).permute(2, 0, 1)[None]).pooler_output[0].numpy())
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def pairs(self, queries, references):
        return nearest(queries @ references.T)


def main(name, work):
    peer = {"pdq": Pdq, "sift": Sift, "dinov2": Dinov2}[name]()
    began = time.process_time()
    references = peer.describe(sorted(Path(work, "references").iterdir()))
    indexed = time.process_time()
    pairs = peer.pairs(peer.describe(sorted(Path(work, "queries").iterdir())), references)
    print(json.dumps({"references_s": indexed - began, "queries_s": time.process_time() - indexed, "pairs": pairs}))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The codes that a content looks up: a still's probe variants and a video's telling frames, in each orientation."""

import numpy as np
import pyarrow as pa

from mediaprint.lake.fingerprint_rows import from_row
from mediaprint.models.model import Model
from mediaprint.pipelines.contents import Size
from mediaprint.search.code_arrays import from_arrow, to_arrow

PROBES = "query_id STRING, query_s DOUBLE, query_index INT, orientation INT, code BINARY"


def probe_count(model: Model, size: Size, crops: bool) -> int:
    """Roughly how many rows `probe_batch` will give."""
    orientations = len(model.orientations(np.zeros((1, model.code_bytes), np.uint8)))
    probes = min(size.still_codes, size.stills * len(model.features.probe_variants))
    return orientations * (size.still_codes - probes) if crops else orientations * probes + 2 * size.video_codes


def probe_batch(model: Model, contents: pa.RecordBatch, crops: bool) -> pa.RecordBatch:
    """With `crops`, a still's other variants instead: they find the references that are a crop of it."""
    owner = contents["codes"].value_parent_indices().to_numpy()
    index = np.arange(len(owner)) - np.searchsorted(owner, owner)
    oriented = model.orientations(from_arrow(contents["codes"].flatten(), model.code_bytes))
    is_probe = np.isin(contents["variant"].flatten().to_numpy(), model.features.probe_variants) != crops
    wanted = np.repeat(is_probe[None], len(oriented), axis=0)
    is_video = contents["kind"].to_numpy(zero_copy_only=False) == "video"
    wanted[:, is_video[owner]] = False
    for row in np.flatnonzero(is_video & (not crops)):
        from mediaprint.search.alignment import lookup_orientations, lookup_rows

        rows = np.searchsorted(owner, row) + lookup_rows(model, from_row(contents.slice(row, 1).to_pylist()[0]))
        wanted[np.ix_(lookup_orientations(model), rows)] = True
    orientation, picked = np.nonzero(wanted)
    return pa.record_batch(
        {
            "query_id": contents["media_id"].take(owner[picked]),
            "query_s": contents["query_s"].take(owner[picked]),
            "query_index": index[picked].astype(np.int32),
            "orientation": orientation.astype(np.int32),
            "code": to_arrow(oriented[orientation, picked]),
        }
    )

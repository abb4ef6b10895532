"""The local codes of references and of queries. This runs in the decoding process, which imports no Spark."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import cv2
import numpy as np

from mediaprint.features.local import QUERY, REFERENCE
from mediaprint.features.local_video import QUERY_FRAME, query_pictures, reference_pictures
from mediaprint.media.thumbnails import thumbnail_picture, to_area
from mediaprint.models.local_codes import LocalCodes, pack_places
from mediaprint.models.model import Model

_QUALITY = 97  # of a query's picture while it waits for its candidates; flat colour must stay flat
Picture = tuple[float | None, np.ndarray]  # with its time, if it is a video's


class StoredPicture(TypedDict):
    media_id: str
    time_s: float | None
    aspect: float
    codes: bytes
    places: bytes


class QueryPicture(TypedDict, total=False):
    query_id: str
    query_s: float | None
    described: bytes  # its LocalCodes, pickled for this run
    picture: bytes | None  # a JPEG, of a still only
    unread: str  # why the thumbnail had to stand in for the file


def stored_pictures(model: Model, row: Mapping[str, Any]) -> list[StoredPicture]:
    """From a row of `fingerprints`."""
    coded = ((time_s, LocalCodes.of(model, grey, REFERENCE)) for time_s, grey in _in_thumbnail(row))
    return [
        StoredPicture(
            media_id=row["media_id"],
            time_s=time_s,
            aspect=local.aspect,
            codes=local.codes.tobytes(),
            places=pack_places(local.places).tobytes(),
        )
        for time_s, local in coded
    ]


def stored_codes(row: Mapping[str, Any]) -> LocalCodes:
    places = np.frombuffer(row["places"], np.uint8).reshape(-1, 4)
    return LocalCodes.stored(np.frombuffer(row["codes"], np.uint8).reshape(len(places), -1), places, row["aspect"])


def pictures_of_file(model: Model, media: Any, row: Mapping[str, Any]) -> list[QueryPicture] | None:
    """None if the file no longer holds the content that was indexed."""
    if row["media_id"] != row["query_id"]:
        return None
    pictures = [(None, media.grey(QUERY.side))] if media.info.kind == "image" else query_pictures(media)
    return _described(model, row["query_id"], pictures)


def pictures_of_thumbnail(model: Model, row: Mapping[str, Any]) -> list[QueryPicture]:
    return _described(model, row["query_id"], _in_thumbnail(row) if row["thumbnail"] else [])


def _in_thumbnail(row: Mapping[str, Any]) -> Iterable[Picture]:
    if row["kind"] == "image":
        return [(None, thumbnail_picture(row["thumbnail"]))]
    return reference_pictures(row["thumbnail"])


def _described(model: Model, media_id: str, pictures: Iterable[Picture]) -> list[QueryPicture]:
    described = []
    for time_s, grey in pictures:
        density = QUERY if time_s is None else QUERY_FRAME
        grey = to_area(grey, density.side)
        if len(local := LocalCodes.of(model, grey, density)):
            picture = _jpeg(grey) if time_s is None else None
            described.append(
                QueryPicture(query_id=media_id, query_s=time_s, described=pickle.dumps(local), picture=picture)
            )
    return described


def _jpeg(grey: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()

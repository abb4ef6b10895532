"""Whose fault a failure to decode is: the file's, which is a verdict on it, or ours, which must stop the run."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from mediaprint.errors import MediaprintError, SetupError, UnreadableMedia
from mediaprint.vocabulary import Status

_DECODERS = {"PIL", "pillow_heif", "av", "imagecodecs", "rawpy"}
# A wrong call, or libraries that do not fit each other. No file's content brings these about.
_OF_THE_CODE = (ImportError, NameError, AttributeError, TypeError)
_PILLOW_CODECS = {"jpeg": "jpg", "png": "zlib", "webp": "webp", "avif": "avif", "tiff": "libtiff"}


@contextmanager
def decoding(format: str = "file") -> Iterator[None]:
    """What a sound decoder raises becomes UnreadableMedia. Anything else becomes a SetupError."""
    try:
        yield
    except MediaprintError:
        raise
    except MemoryError:
        raise UnreadableMedia(Status.TOO_LARGE, "decoding it ran out of memory") from None
    except Exception as error:
        if not _is_a_decoders_refusal(error):
            raise SetupError(_described(error)) from error
        if not _has_codec(format):
            raise SetupError(f"the installed picture libraries have no {format.upper()} codec") from error
        status = Status.TOO_LARGE if type(error).__name__ == "DecompressionBombError" else Status.CORRUPT
        name = format if format == "file" else format.upper()
        raise UnreadableMedia(status, f"cannot decode this {name}: {str(error).strip()}") from error


def _is_a_decoders_refusal(error: Exception) -> bool:
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, TypeError | AttributeError) and "PIL.TiffImagePlugin" in modules:
        return True  # a TIFF or EXIF block chooses the types of its own tags
    involved = {module.partition(".")[0] for module in (*modules, type(error).__module__)}
    return not isinstance(error, _OF_THE_CODE) and bool(involved & _DECODERS)


def _has_codec(format: str) -> bool:
    if format == "heic":
        import pillow_heif

        return bool(pillow_heif.libheif_info()["decoders"])
    from PIL import features

    return format not in _PILLOW_CODECS or bool(features.check(_PILLOW_CODECS[format]))


def _described(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {str(error).strip()} ({place.filename}, line {place.lineno})"

"""Recognise a file by its first bytes, whatever it is called."""

import re

HEAD_BYTES = 1024

_STILLS = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "webp": rb"RIFF....WEBP",
    "gif": rb"GIF8[79]a",
    "tiff": rb"II[*+]\x00|MM\x00[*+]",
    "bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00",
}
_STILL = re.compile(b"|".join(b"(?P<%b>%b)" % (name.encode(), magic) for name, magic in _STILLS.items()), re.DOTALL)
_BRANDS = {"avif": {b"avif", b"avis"}, "heic": {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1"}}

_VIDEOS = (
    rb"....ftyp|\x00...(?:moov|wide|free|skip|pnot|styp|moof)|....mdat",  # MP4, QuickTime
    rb"\x1a\x45\xdf\xa3",  # Matroska, WebM
    rb"RIFF....AVI",
    rb"(?:G.{187}){3}G|(?:....G.{187}){3}....G",  # transport streams, plain and time-stamped
    rb"\x00\x00\x01[\xba\xb3]",  # MPEG program and elementary streams
    rb"\x00\x00\x00\x01[\x09\x27\x67\x40\x46]",  # bare H.264 and HEVC
    rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",  # ASF, WMV
    rb"\x06\x0e\x2b\x34\x02\x05\x01\x01",  # MXF
    rb"FLV\x01|OggS|YUV4MPEG2|DKIF|\.RMF",
)
_VIDEO = re.compile(b"|".join(_VIDEOS), re.DOTALL)


def sniff(head: bytes) -> str | None:
    """ "image", "video" or None. Every GIF is an "image" here: only its body tells whether it moves."""
    if still_format(head):
        return "image"
    return "video" if _VIDEO.match(head) else None


def still_format(head: bytes) -> str | None:
    if found := _STILL.match(head):
        return found.lastgroup
    if head[4:8] != b"ftyp":
        return None
    box_end = min(int.from_bytes(head[:4]), HEAD_BYTES)
    brands = {head[start : start + 4] for start in range(8, box_end, 4)}
    return next((name for name, known in _BRANDS.items() if brands & known), None)

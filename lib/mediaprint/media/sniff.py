"""Recognise a file by its first bytes, whatever it is called."""

import re

HEAD_BYTES = 1024

_STILLS = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "webp": rb"RIFF....WEBP",
    "gif": rb"GIF8[79]a",
    "jxl": rb"\xff\x0a|\x00\x00\x00\x0cJXL \r\n\x87\n",
    # Canon, Phase One, Olympus, Panasonic, Fujifilm, Minolta and Sigma. Other makers' files start as any TIFF does.
    "raw": rb"II\*\x00....(?:CR\x02|IIII)|....ftypcrx |II\x1a\x00\x00\x00HEAPCCDR|IIR[OS]\x08\x00|MMOR\x00\x00"
    rb"|IIU\x00|FUJIFILMCCD-RAW|\x00MRM|FOVb.\x00",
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

# Media that we have no decoder for. It gets no codes, but equal files are still found.
_UNDECODED = {
    "Photoshop": rb"8BPS\x00[\x01\x02]",
    "GIMP": rb"gimp xcf ",
    "JPEG 2000": rb"\x00\x00\x00\x0cjP  \r\n|\xff\x4f\xff\x51",
    "JPEG XR": rb"II\xbc[\x00\x01]",
    "OpenEXR": rb"v/1\x01",
    "Radiance": rb"#\?(?:RADIANCE|RGBE)",
    "Netpbm": rb"P[1-6fF]\s+(?:#[^\n]*\n\s*)*\d+\s+\d+\s|P7\nWIDTH",
    "icon": rb"\x00\x00[\x01\x02]\x00[\x01-\x20]\x00...[\x00\xff]|icns\x00",
    "SVG": rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<svg[\s>]",
    "DICOM": rb".{128}DICM",
    "texture": rb"DDS \x7c\x00|\xabKTX ",
    "TGA": rb"\x00\x00[\x02\x03\x0a\x0b]\x00{9}[^\x00]...[\x08\x10\x18\x20]",
    "PCX": rb"\x0a[\x00\x02-\x05]\x01[\x01\x02\x04\x08]",
    "QOI": rb"qoif\x00",
    "FITS": rb"SIMPLE  = +T",
    "DPX": rb"SDPX\x00|XPDS.{3}\x00|\x80\x2a\x5f\xd7",
    "SGI": rb"\x01\xda[\x00\x01][\x01\x02]",
    "BPG": rb"BPG\xfb",
    "DV": rb"\x1f\x07\x00[\x3f\xbf]",
    "RED": rb"\x00...RED[12]",
    "Flash": rb"[FCZ]WS[\x01-\x08\x0b\x0c\x0e-\x1f]",
    "Bink": rb"(?:BIK|KB2)[a-k]...[\x00-\x08]",
    "NUT": rb"nut/multimedia container",
    "Windows TV": rb"\xb7\xd8\x00\x20\x37\x49\xda\x11",
    "Dahua": rb"DHAV[\xf0-\xfd]",
}


def undecoded_format(head: bytes) -> str | None:
    return next((name for name, magic in _UNDECODED.items() if re.match(magic, head, re.DOTALL)), None)


def is_media(head: bytes) -> bool:
    return bool(sniff(head) or undecoded_format(head))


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

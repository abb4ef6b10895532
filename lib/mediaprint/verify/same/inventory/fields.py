"""One field of metadata as items. EXIF, XMP, IPTC, PNG and video containers name the same facts differently."""

import re
from collections.abc import Iterator

from mediaprint.verify.same.inventory.items import Item, Kind

# Names are compared in lower case, without their namespace and punctuation. A field that is in no list counts.
_ENCODING = re.compile(
    r"(image|exifimage|relatedimage)(width|length|height)|pixel[xy]dimension|[xy]resolution|resolutionunit|orientation"
    r"|bitspersample|samplesperpixel|sampleformat|extrasamples|compression|photometricinterpretation|predictor"
    r"|planarconfiguration|fillorder|(new)?subfiletype|(strip|tile)(offsets|bytecounts|width|length)|rowsperstrip"
    r"|colormap|pagenumber|jpeg.*|ycbcr.*|referenceblackwhite|componentsconfiguration|compressedbitsperpixel"
    r"|(exif|flashpix|interop|gps|record)version(id)?|exifinteroperabilityoffset|exifoffset|gpsinfo|padding"
    r"|offsetschema|codedcharacterset|(processing)?software|creatortool|xmptk|format|colormode|iccprofile|nativedigest"
    r"|modifydate|metadatadate|offsettime|subsectime|date(create|modify|timestamp)|legacyiptcdigest|hasextendedxmp"
    r"|(original)?documentid|instanceid|history|derivedfrom|thumbnails|about"
    r"|encoder(options)?|majorbrand|minorversion|compatiblebrands|vendorid|handlername|duration|itunsmpb"
    r"|(bps|duration|numberofframes|numberofbytes|statistics.*)(eng)?|variantbitrate|serviceprovider|servicename"
)
_ENCODERS_NOTE = re.compile(
    r"Lav[cf]\d[\d.]*|CREATOR: gd-jpeg.*|Created with (The )?GIMP|Intel\(R\) (IPP )?JPEG.*|AppleMark"
    r'|\{"shape": [^}]*\}',
    re.DOTALL,
)
# For these the value alone counts, whichever field holds it.
_FACTS = {
    Kind.TIME: r"datetime(original|digitized)?|createdate|datecreated|creation(time|date)|date(eng)?",
    Kind.CAPTION: r"(image)?description|(xp|user)?comment|(xp)?title|xpsubject|headline|caption|objectname",
    Kind.KEYWORDS: r"(xp)?keywords|subject",
    Kind.RIGHTS: r"artist|(xp)?author|creator|byline|copyright|rights",
    Kind.SERIAL: r"(body|camera)?serialnumber",
}
_DETAILS = {
    Kind.TIME: r"(subsec|offset)time.*|time(created|code)|digitalcreation.*",
    Kind.PLACE: r"gps.*|.*location.*|city|state|country.*|model(tiepoint|pixelscale|transformation).*|geo.*",
    Kind.KEYWORDS: r".*(subject|tagslist|keyword|region|person).*",
    Kind.RATING: r"rating.*|label|pick.*",
    Kind.RIGHTS: r"credit|usageterms|webstatement|licen[cs]e.*|.*ownername",
    Kind.CAMERA: r"make.*|model|lens.*|exposure.*|fnumber|iso.*|focal.*|flash|.*value|metering.*|whitebalance|scene.*",
}
_KINDS = [(kind, re.compile(names), table is _FACTS) for table in (_FACTS, _DETAILS) for kind, names in table.items()]
_MOMENT = re.compile(r"(\d{4})\D(\d\d)\D(\d\d)\D(\d\d):(\d\d):(\d\d)(?:\.(\d*?)0*)?(?:Z|([+-]\d\d):?(\d\d))?")
_UNSET_CLOCKS = {"00000000000000", "19040101000000", "19700101000000"}


def field(name: str, value: str) -> Iterator[Item]:
    plain, value = re.sub(r"[^a-z0-9]", "", name.lower()), value.strip("\0 \t\r\n")
    plain = plain.removeprefix("comapplequicktime") or name
    if not value or _ENCODING.fullmatch(plain) or _ENCODERS_NOTE.fullmatch(value):
        return
    kind, is_fact = next(((kind, fact) for kind, names, fact in _KINDS if names.fullmatch(plain)), (Kind.OTHER, False))
    if kind == Kind.TIME and is_fact:
        yield from _moment(value)
    elif kind == Kind.TIME and plain.startswith(("subsec", "offset")):
        yield from _within_the_second(*((value.rstrip("0"), "") if plain.startswith("subsec") else ("", value)))
    elif kind != Kind.RATING or value != "0":
        yield Item(kind, "" if is_fact else plain, value)


def _moment(text: str) -> Iterator[Item]:
    if not (found := _MOMENT.fullmatch(text)):
        if text.strip(": "):
            yield Item(Kind.TIME, "text", text)
    elif (second := "".join(found.groups()[:6])) not in _UNSET_CLOCKS:
        yield Item(Kind.TIME, "", second)
        yield from _within_the_second(found[7], found[8] and f"{found[8]}:{found[9]}")


def _within_the_second(fraction: str | None, zone: str | None) -> Iterator[Item]:
    """EXIF has fields of their own for these, and XMP writes them into the time."""
    return (Item(Kind.TIME, name, value) for name, value in (("fraction", fraction), ("zone", zone)) if value)

"""Plain files, with the side files and dataset cards that lie beside them."""

import os
import re
from collections.abc import Iterator

from mediaprint.pipelines.copying.planned import ContentCheck, Plan, Planned, Tally
from mediaprint.sources.tar_shards import SIDE_FILES
from mediaprint.storage.local import native_path
from mediaprint.storage.store import is_s3, store_of, write_bytes

BLOCK_BYTES = 4 << 20
# Checksums, offsets and sizes of files that a copy rewrites. Readers would trust them, and fail.
DERIVED = re.compile(r"(?:^|/)(?:\..+\.crc|_metadata|dataset_infos\.json|[^/]+\.tar\.idx|\.mediaprint-copy)$")
# Only these are taken to describe a picture. A `book.pdf` stays when its cover `book.jpg` is dropped.
DESCRIPTIONS = (*SIDE_FILES, "caption", "xml", "xmp", "aae", "srt", "vtt")
CARD_HEADER = re.compile(r"\A(\s*---\s*?\n)(.*?\n)(---)", re.DOTALL)
CARD_SIZES = ("splits", "download_size", "dataset_size")


def copy_file(path: str, target: str, planned: Planned) -> Tally:
    check = ContentCheck(path, planned)
    with store_of(path).open(path) as source, store_of(target).create(target) as output:
        while block := source.read(BLOCK_BYTES):
            check.update(block)
            output.write(block)
        check.finish()
        if not is_s3(path) and not is_s3(target):
            output.flush()
            status = os.fstat(source.fileno())
            os.fchmod(output.fileno(), status.st_mode & 0o777)  # a private file stays private
            os.utime(output.fileno(), ns=(status.st_atime_ns, status.st_mtime_ns))
    return Tally(samples=int(planned.is_media))


def copy_card(path: str, target: str, planned: Planned) -> Tally:
    """A Hugging Face dataset card without its row counts, with which `datasets` would refuse the copy."""
    import yaml

    text = store_of(path).read(path).decode(errors="surrogateescape")
    try:
        header = yaml.safe_load(found[2]) if (found := CARD_HEADER.match(text)) else None
    except yaml.YAMLError:
        header = None
    if not found or not isinstance(header, dict) or not (info := header.get("dataset_info")):
        return copy_file(path, target, planned)
    for config in info if isinstance(info, list) else [info]:
        for name in CARD_SIZES:
            config.pop(name, None)
    card = found[1] + yaml.safe_dump(header, sort_keys=False, allow_unicode=True) + text[found.start(3) :]
    write_bytes(target, card.encode(errors="surrogateescape"))
    return Tally()


def orphans(plan: Plan) -> set[str]:
    """The side files of dropped pictures: `a.txt` and `a.jpg.json` go with `a.jpg`, unless an `a.png` stays."""
    media = {path: row.keep for path, row in plan.items() if row.is_media or not row.keep}
    kept, dropped = ({name for path in media if media[path] == keep for name in (path, _stem(path))} for keep in (1, 0))
    side_files = (path for path in plan.keys() - media.keys() if path.rpartition(".")[2].lower() in DESCRIPTIONS)
    return {path for path in side_files if _stem(path) in dropped and _stem(path) not in kept}


def _stem(path: str) -> str:
    return os.path.splitext(path)[0]  # noqa: PTH122


def link_names(folder: str) -> Iterator[tuple[str, str]]:
    """Each file that links lead to from this local folder: its real path, and its name below the folder."""
    top = native_path(folder)
    seen = {os.path.realpath(top)}
    for parent, folders, files in os.walk(top, followlinks=True):
        real = {name: os.path.realpath(f"{parent}/{name}") for name in (*folders, *files)}
        folders[:] = [name for name in sorted(folders) if real[name] not in seen and not _is_above(real[name], top)]
        seen.update(real[name] for name in folders)
        for name in sorted(files):
            if not _is_above(top, real[name]):
                yield real[name], os.path.relpath(f"{parent}/{name}", top)


def _is_above(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")

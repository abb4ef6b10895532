"""What a path says about who looks after a file: nobody (a trash or a cache), or another program.

Only names that a system gives count. A folder called `trash` or `thumbnails` may be a class of a dataset.
The patterns mean the same to Python, Java and Rust: `regexp_extract(path, PATTERN, 1)` agrees with the functions.
"""

import re

_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_TRASH = (
    r"\.trash(?:es|-[^/]+)?|\.local/share/trash|network trash folder",  # macOS, Linux
    r"\$recycle\.bin|(?-i:RECYCLE[RD])",  # Windows
    r"\.?[#@]recycle|\.recycle(?:_?bin)?",  # Synology, QNAP, Samba
    r"\.trashed-[0-9]+-[^/]*|\.globaltrash|\.trashbin",  # Android, whose first is a file's name
    r"\.dtrash|files_trashbin|google photos/(?:trash|bin)",  # digiKam, Nextcloud, Takeout
)
_OLD_VERSIONS = (
    r"[#.]snapshots?|@recently-snapshot|\.zfs/snapshot",
    r"\.stversions|\.sync/archive|files_versions|\.documentrevisions-v100|\.ipynb_checkpoints",
)
_CACHES = (
    r"\.cache|library/caches|appdata/local/temp|inetcache|\.temporaryitems|\.spotlight-v100|\.dropbox\.cache",
    r"system volume information|lost\+found|android/data/[^/]+/cache|\.appledouble|__macosx",
    r"\.thumbnails|\.thumbs|@eadir|\.?@__thumb|\.wdmc",  # Linux and Android, Synology, QNAP, Western Digital
    r"[^/]+\.lrdata|captureone/cache|appdata_[^/]+/preview|storage/cache/thumbnails",
    rf"(?:thumbs|encoded-video)/{_UUID}",  # Immich
    r"[^/]+\.photoslibrary/resources/(?:derivatives|caches)",
)
_LIBRARIES = (
    r"[^/]+\.(?:photos|photo|migratedphoto|ap|migratedap|imovie|tv|music)library|(?:iphoto|photo booth) library",
    r"[^/]+\.(?:lrlibrary|lrcat-data|cocatalog|fcpbundle|theater|scriv)|adobe/lightroom cc|\.picasaoriginals",
    rf"[^/]+\.library/images/[^/]+\.info|upload/{_UUID}|zotero/storage",  # Eagle, Immich, Zotero
    r"[^/]+\.app/contents|library/messages/attachments|mobilesync/backup|backups\.backupdb|\.git",
)
_UNSAFE_NAMES = "|".join((*_TRASH, *_OLD_VERSIONS, *_CACHES))

UNSAFE_HOME = f"(?is)^(.*/(?:{_UNSAFE_NAMES}))(?:/|$)"
LIBRARY = f"(?is)^(.*?/(?:{'|'.join(_LIBRARIES)}))/"
_ENDS_UNSAFE = re.compile(rf"(?i)/(?:{_UNSAFE_NAMES})\Z")


def unsafe_home(path: str) -> str | None:
    """The innermost trash, cache, thumbnail or snapshot folder around the file: a place that gets emptied."""
    return found[1] if (found := re.match(UNSAFE_HOME, path)) else None


def library_of(path: str) -> str | None:
    """The library of another program that holds the file, and that deleting the file would break."""
    return found[1] if (found := re.match(LIBRARY, path)) else None


def is_unsafe_home(path: str) -> bool:
    """Whether this very folder, or file, is such a place. What lies above it does not count."""
    return _ENDS_UNSAFE.search(path) is not None

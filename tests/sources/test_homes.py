import pytest

from mediaprint.sources.homes import is_unsafe_home, library_of, unsafe_home


@pytest.mark.parametrize(
    "home",
    [
        "/d/$RECYCLE.BIN",
        "/d/$Recycle.Bin",
        "/home/a/.local/share/Trash",
        "/media/disk/.Trash-1000",
        "/Volumes/x/.Trashes",
        "s3://bucket/nas/#recycle",
        "/share/@Recycle",
        "/share/photos/@eaDir",
        "/share/photos/.@__thumb",
        "/sdcard/DCIM/.thumbnails",
        "/Users/a/Library/Caches",
        "/p/Catalog Previews.lrdata",
        "/home/a/.cache/x/.Trash",
    ],
)
def test_a_trash_or_cache_is_named(home):
    assert unsafe_home(f"{home}/line\nbreak/a.jpg") == home
    assert is_unsafe_home(home) and not is_unsafe_home(f"{home}/below")


@pytest.mark.parametrize(
    "folder", ["trash", "Trash", "recycled", "cache", "thumbnails", "my.cache", "library", "a.app"]
)
def test_a_folder_that_a_person_named_is_ordinary(folder):
    path = f"/data/{folder}/a.jpg"
    assert (unsafe_home(path), library_of(path), is_unsafe_home(f"/data/{folder}")) == (None, None, False)


@pytest.mark.parametrize(
    "library", ["/p/Photos Library.photoslibrary", "/p/Lightroom Library.lrlibrary", "/p/iPhoto Library"]
)
def test_another_programs_library_is_named(library):
    assert library_of(f"{library}/originals/0/a.jpg") == library
    assert unsafe_home(f"{library}/originals/0/a.jpg") is None

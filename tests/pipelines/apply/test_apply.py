import errno
import io
import json
import os
import random
import signal
import sys
from pathlib import Path

import pytest

from mediaprint import MediaprintError
from mediaprint.pipelines.apply import linking, moving
from mediaprint.pipelines.apply.operation import apply, undo
from planned_files import copies, plan_rows, tree, write, write_plan


@pytest.fixture
def library(tmp_path):
    return tmp_path / "library"


@pytest.fixture(params=["one disk", "two disks", "no links"])
def quarantine(request, tmp_path, monkeypatch):
    """With "two disks", nothing can be linked or renamed into or out of it."""
    folder = tmp_path / "quarantine"

    def refusing(original, code, always=False):
        def call(source, target, **options):
            if always or Path(source).is_relative_to(folder) != Path(target).is_relative_to(folder):
                raise OSError(code, os.strerror(code))
            original(source, target, **options)

        return call

    if request.param == "two disks":
        monkeypatch.setattr(os, "link", refusing(os.link, errno.EXDEV))
        monkeypatch.setattr(os, "rename", refusing(os.rename, errno.EXDEV))
    elif request.param == "no links":
        monkeypatch.setattr(os, "link", refusing(os.link, errno.EPERM, always=True))
    return folder


def planned(library, drops):
    return write_plan(library.with_name("plan.csv"), plan_rows(drops))


def held(quarantine, path):
    return quarantine / "files" / path.relative_to("/")


def problems(result):
    return {Path(one.path).name: one.problem for one in result.skipped}


def test_files_leave_with_their_sidecars_and_come_back_as_they_were(library, quarantine):
    drops = copies(library, 3) | {
        write(library / "backup/é\n\"'.jpg ", b"odd"): write(library / "photos/x.jpg", b"odd")
    }
    first, shared, *_ = drops
    for file in (first, drops[first], shared, drops[shared]):
        write(file.with_suffix(".xmp"), b"tags")
    write(shared.with_suffix(".png"), b"a neighbour that stays, with the same sidecar")
    first.chmod(0o640), os.utime(first, ns=(10**18, 10**18 + 123))
    before, plan = tree(library), planned(library, drops)
    os.utime(first, ns=(10**18, 10**18 + 123))

    assert apply(plan, quarantine=quarantine).counts == {"moved": 5}
    assert before.keys() - tree(library).keys() == {*drops, first.with_suffix(".xmp")}
    assert held(quarantine, first).exists() and (quarantine / "files").stat().st_mode & 0o077 == 0
    assert apply(plan, quarantine=quarantine).counts == {"moved_before": 4}

    assert undo(quarantine).counts == {"restored": 5}
    assert first.stat().st_atime_ns == 10**18 and tree(library) == before
    assert not undo(quarantine).counts and not (quarantine / "files").exists()


def test_what_has_changed_is_skipped_and_the_rest_goes_on(library, quarantine):
    drops = copies(library, 6)
    plan, files = planned(library, drops), list(drops)
    files[0].write_bytes(b"edited"), drops[files[1]].unlink(), files[2].unlink()
    drops[files[3]].unlink(), drops[files[3]].symlink_to(files[3])
    files[4].rename(elsewhere := library / "elsewhere.jpg"), files[4].symlink_to(elsewhere)
    result = apply(plan, quarantine=quarantine)
    assert result.counts["moved"] == 1 and problems(result) == {
        "0.jpg": "it has changed",
        "1.jpg": "its keeper is missing",
        "2.jpg": "it is missing",
        "3.jpg": "it and its keeper are now one file",
        "4.jpg": "it is now a link",
    }


def test_undo_overwrites_nothing_and_a_path_can_be_quarantined_twice(library, quarantine):
    ((copy, keeper),) = (drops := copies(library, 1)).items()
    first = copy.read_bytes()
    apply(planned(library, drops), quarantine=quarantine)
    write(copy, b"second"), write(keeper, b"second")
    apply(planned(library, drops), quarantine=quarantine)
    copy.symlink_to(held(quarantine, copy))
    assert undo(quarantine).counts == {"skipped": 2}
    copy.unlink()
    assert undo(quarantine).counts == {"restored": 1, "skipped": 1}
    assert {copy.read_bytes(), *(data for data, *_ in tree(quarantine / "files").values())} == {first, b"second"}


def test_a_name_that_is_not_utf8_leaves_and_comes_back(library, quarantine):
    copy = write(library / os.fsdecode(b"caf\xe9.jpg"), b"one")
    rows = plan_rows({copy: write(library / "keeper.jpg", b"one")})
    plan = write_plan(library / "plan.csv", [rows[0], rows[1] | {"path": copy.as_uri()}])
    assert apply(plan, quarantine=quarantine).counts == {"moved": 1} and not copy.exists()
    assert undo(quarantine).counts == {"restored": 1} and copy.read_bytes() == b"one"


def test_both_halves_of_a_live_photo_leave(library, tmp_path):
    halves = {"a.heic": b"still", "a.mov": b"film"}
    drops = {write(library / "b" / name, data): write(library / "k" / name, data) for name, data in halves.items()}
    assert apply(planned(library, drops), quarantine=tmp_path / "q").counts == {"moved": 2}


def test_a_full_disk_leaves_every_file_in_one_place(library, quarantine, monkeypatch):
    drops = copies(library, 8)
    before, plan, syncs = tree(library), planned(library, drops), iter(range(7))

    def sync_until_full(descriptor):
        if next(syncs, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(moving.os, "fsync", sync_until_full)
        assert set(problems(apply(plan, quarantine=quarantine)).values()) == {"No space left on device"}
    assert all(path.exists() != held(quarantine, path).exists() for path in drops)
    assert not list(quarantine.rglob("*.partial")) and not apply(plan, quarantine=quarantine).skipped
    assert not undo(quarantine).skipped and tree(library) == before


def killed_at(step, action):
    """Run in a child that dies before its so-manyth call on a file. Whether it did."""
    if (child := os.fork()) == 0:
        calls = iter(range(step))

        def count(event, _):
            if event.startswith(("os.", "open")) and event != "os.kill" and next(calls, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(count)
            action()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_each_of_fifty_kills_every_file_is_in_one_of_its_places(library, quarantine):
    drops = copies(library, 4)
    sidecar = write(next(iter(drops)).with_suffix(".xmp"), b"tags")
    write(next(iter(drops.values())).with_suffix(".xmp"), b"tags")
    before, plan, chance, kills = tree(library), planned(library, drops), random.Random(5), 0
    steps = [lambda: apply(plan, quarantine=quarantine), lambda: undo(quarantine)]
    steps[0](), steps[1]()
    while kills < 50:
        kills += killed_at(chance.randrange(110), chance.choice(steps))
        for path, (data, *_) in before.items():
            assert data in [place.read_bytes() for place in (path, held(quarantine, path)) if place.exists()]
        if chance.random() < 0.25:
            assert not steps[0]().skipped
            assert {path for path in before if not path.exists()} == {*drops, sidecar}
        elif chance.random() < 0.33:
            assert not steps[1]().skipped and tree(library) == before
    assert not steps[1]().skipped and tree(library) == before


def test_only_identical_files_become_links(library, monkeypatch):
    monkeypatch.setattr(linking, "_reflinked", lambda *_: False)
    drops = copies(library, 2) | {write(library / "small.jpg", b"small"): write(library / "large.jpg", b"large")}
    linked, private, small = drops
    private.chmod(0o600)
    before, plan = tree(library), planned(library, drops)
    result = apply(plan, link=True)
    assert result.counts == {"linked": 1, "skipped": 1, "left": 1} and "owner and mode" in problems(result)["1.jpg"]
    assert [path.samefile(keeper) for path, keeper in drops.items()] == [True, False, False]
    assert {path: one[0] for path, one in tree(library).items()} == {path: one[0] for path, one in before.items()}
    assert apply(plan, link=True, quarantine=library / "q").counts == {"linked_before": 1, "skipped": 1, "moved": 1}
    assert linked.exists() and not small.exists()


def test_a_reflink_keeps_its_own_mode_and_time(library, monkeypatch):
    monkeypatch.setattr(linking.fcntl, "ioctl", lambda clone, _, source: clone.write(os.read(source, 1000)))
    ((copy, keeper),) = (drops := copies(library, 1)).items()
    copy.chmod(0o600), os.utime(copy, (1, 1))
    before, inode = tree(library), copy.stat().st_ino
    assert apply(planned(library, drops), link=True).counts == {"linked": 1}
    assert tree(library) == before and copy.stat().st_ino not in (inode, keeper.stat().st_ino)


def test_a_folder_in_use_is_no_quarantine(library):
    plan = planned(library, copies(library, 1))
    for action in (lambda: apply(plan, quarantine=library), lambda: undo(library)):
        with pytest.raises(MediaprintError, match="neither empty nor a quarantine"):
            action()


def test_the_command_asks_first_and_exits_with_3_if_it_skips(command, library, tmp_path, monkeypatch):
    drops = copies(library, 2)
    before, arguments = tree(library), ("apply", planned(library, drops), "--quarantine", tmp_path / "q")
    for answer in ("", "n\n"):
        monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
        code, out, errors = command(*arguments)
        assert code == 1 and f"move  {next(iter(drops))}" in out and "move 2 files" in errors
        assert tree(library) == before and not (tmp_path / "q").exists()
    next(iter(drops)).write_bytes(b"edited")
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    code, out, _ = command(*arguments)
    assert code == 3 and "it has changed" in out
    code, out, _ = command("undo", tmp_path / "q", "--json")
    assert code == 0 and json.loads(out)["restored"] == 1

"""Kill `apply` and `undo` at random, and look for every file: python benchmarks/apply_kills.py LIBRARY QUARANTINE

Both are new folders. The quarantine can be on another disk, on one that is too small, or at an s3:// URI.
"""

import argparse
import csv
import os
import random
import subprocess
import time
from pathlib import Path

from harness import MEDIAPRINT
from mediaprint.pipelines.apply.moving import content_id, exists


def build(library, count, size):
    """Gives the plan. Every third file has a sidecar."""
    chance, rows = random.Random(0), [("path", "keep", "keeper_path", "media_id", "keeper_media_id")]
    for number in range(count):
        data, mode = chance.randbytes(size), chance.choice((0o600, 0o640, 0o644))
        keeper, copy = (library / folder / f"{number % 7}/{number}.jpg" for folder in ("photos", "backup"))
        for path in (keeper, copy):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data), path.chmod(mode), os.utime(path, (number, number))
            if number % 3 == 0:
                path.with_suffix(".xmp").write_text(f"tags of {number}")
        rows.append((copy, False, keeper, *[content_id(str(keeper))] * 2))
    with (plan := library / "plan.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return plan


def state(library):
    files = (path for path in library.rglob("*") if path.is_file())
    return {str(path): (content_id(str(path)), path.stat().st_mode, path.stat().st_mtime_ns) for path in files}


def run(arguments, is_due=lambda: False):
    """The exit code, which is negative after a kill."""
    with subprocess.Popen([MEDIAPRINT, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not is_due():
            time.sleep(0.003)
        process.kill()
        return process.wait()


def timed(arguments):
    began = time.perf_counter()
    return run(arguments), time.perf_counter() - began


def main(library, quarantine, count, size, wanted):
    commands = ["apply", build(library, count, size), "--quarantine", quarantine, "--yes"], ["undo", quarantine]
    before, chance = state(library), random.Random(1)
    (code, apply_s), (_, undo_s) = map(timed, commands)
    print(f"{count} files: apply {apply_s:.1f} s (exit {code}), undo {undo_s:.1f} s")

    def away():
        return sum(not os.path.lexists(path) for path in before if "/backup/" in path)

    kills = in_both = lost = 0
    while kills < wanted:  # each comes once a random number of files has moved, so that none is spent on start-up
        start, steps = away(), chance.randint(1, count // 8)
        kills += run(commands[start > count * chance.random()], lambda: abs(away() - start) >= steps) < 0  # noqa: B023
        for path, (content, *_) in before.items():
            places = [one for one in (path, f"{quarantine}/files{path}") if "/backup/" in path or one == path]
            whole = sum(exists(one) and content_id(one) == content for one in places)
            lost, in_both = lost + (whole == 0), in_both + (whole == 2)
    codes = [run(command) for command in commands]
    print(f"after {kills} kills, a file was in neither place {lost} times, and in both {in_both} times")
    print(f"then apply and undo exit with {codes}; bytes, modes and times as before: {state(library) == before}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("quarantine")
    parser.add_argument("--files", type=int, default=300)
    parser.add_argument("--bytes", type=int, default=100_000)
    parser.add_argument("--kills", type=int, default=50)
    given = parser.parse_args()
    main(given.library.resolve(), given.quarantine, given.files, given.bytes, given.kills)

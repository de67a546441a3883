#!/usr/bin/env python3
"""Times `conecl reconstruct` from its start to its exit, beside the driver and the disk alone.

The scan is a simulated one of 16-bit TIFF files, and the volume a MetaImage of floats. Each figure
is a median after a warm-up. As with most programs, the job ends when the system has the file, which
reaches the disk later.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path


def run(*command: object) -> str:
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def forget(files: list[Path]) -> None:
    """Drops the files from the system's cache."""
    for path in files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def write_plainly(path: Path, block: memoryview, size: int, sync: bool) -> None:
    with path.open("wb", buffering=0) as file:
        for done in range(0, size, len(block)):
            file.write(block[: size - done])
        if sync:
            os.fsync(file.fileno())


def measure(arguments: argparse.Namespace, folder: Path) -> None:
    conecl, side, views = arguments.conecl, arguments.size, arguments.views
    scan, tiny, volume = folder / "scan", folder / "tiny", folder / "volume.mha"
    run(conecl, "simulate", "-o", scan, "--size", side, "--views", views, "--air", 40000)
    run(conecl, "simulate", "-o", tiny, "--size", 16, "--views", 8)
    files = sorted(scan.glob("*.tif"))
    block = memoryview(os.urandom(1 << 24))

    def show(name: str, step: Callable[[], object], cold: bool = False, over: bool = False) -> None:
        seconds = []
        for _ in range(1 + arguments.repeats):
            if not over:
                volume.unlink(missing_ok=True)
            os.sync()
            if cold:
                forget(files)
            time.sleep(0.3)  # A driver goes on clearing up after a process has ended.
            start = time.perf_counter()
            step()
            seconds.append(time.perf_counter() - start)
        low, middle, high = (pick(seconds[1:]) for pick in (min, statistics.median, max))
        print(f"{middle:7.3f} s ({low:.3f} to {high:.3f})  {name}", flush=True)

    def job() -> str:
        return run(conecl, "reconstruct", scan, "--size", side, "-o", volume, "--json")

    print(f"{views} files of {side}^2 into {side}^3 on {json.loads(job())['device']}")
    show("the whole process, with the scan in the file cache", job)
    show("the same, with the scan on the disk", job, cold=True)
    show("the first again, replacing an earlier volume", job, over=True)
    show(
        "the driver alone, in a tiny dry run", lambda: run(conecl, "reconstruct", tiny, "--dry-run")
    )
    show(
        "reading the scan from the disk", lambda: sum(len(f.read_bytes()) for f in files), cold=True
    )
    show(
        "writing as many bytes to the cache",
        lambda: write_plainly(volume, block, 4 * side**3, False),
    )
    show("the same, to the disk", lambda: write_plainly(volume, block, 4 * side**3, True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conecl", default="build/bin/conecl")
    parser.add_argument("--folder", default=".", help="on the disk to measure")
    parser.add_argument("--size", type=int, default=512, help="pixels and voxels a side")
    parser.add_argument("--views", type=int, default=720)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        measure(arguments, Path(folder))


if __name__ == "__main__":
    main()

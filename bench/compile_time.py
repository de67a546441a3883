#!/usr/bin/env python3
"""Measures what a first reconstruction and mesh spend on compiling, and a second of other sizes.

Each round starts with empty caches. Compiling is a command's first run less its second, in seconds
of the processor. The least of the rounds counts, since other work on the machine only adds time.
Several programs take turns.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path

SCANS = {
    "first": "--size 48 --views 40",
    # A longer transform, Parker weights and edge extension.
    "second": "--columns 150 --rows 70 --views 50 --arc 230 --radius 45",
}
JOBS = {
    "first scan": "reconstruct first/scan.toml -o first.mha",
    "second scan": "reconstruct second/scan.toml -o second.mha",
    "first mesh": "mesh first.mha -o first.stl",
    "second mesh": "mesh second.mha -o second.stl",
}


def processor_seconds(program: str, line: str, folder: str, cache: str) -> float:
    environment = {**os.environ, "XDG_CACHE_HOME": cache}
    environment.pop("POCL_CACHE_DIR", None)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [program, *line.split()]
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path, help="paths of the command")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    programs = [str(path.resolve()) for path in arguments.programs]

    runs: dict[tuple[str, str], list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for scan, flags in SCANS.items():
            processor_seconds(programs[0], f"simulate -o {scan} --air 3e4 {flags}", folder, folder)
        for program in programs * arguments.rounds:
            cache = tempfile.mkdtemp(dir=folder)
            for job, line in JOBS.items():
                cold, warm = (processor_seconds(program, line, folder, cache) for _ in range(2))
                runs.setdefault((program, job), []).append((cold, warm))
    print("compiling, s  the rest, s")
    for (program, job), seconds in runs.items():
        cold, warm = map(min, zip(*seconds, strict=True))
        print(f"{cold - warm:12.2f} {warm:12.2f}  {job:11}  {program}")


if __name__ == "__main__":
    main()

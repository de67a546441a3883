#!/usr/bin/env python3
"""Runs clang-tidy over the translation units of the build in build/, which are whole folders.

An argument such as "reconstruction_ct" keeps to the units whose names hold it.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def findings(entry: dict[str, str]) -> str:
    # The build's warning flags are GCC's, so only those that change the code's meaning are kept.
    flags = re.findall(r"(?:-isystem |-[DI]|-std=|-fopenmp)\S*", entry["command"])
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", entry["file"], "--"]
    done = subprocess.run(
        command + shlex.split(" ".join(flags)), capture_output=True, text=True, check=False
    )
    return "" if done.returncode == 0 else done.stdout or done.stderr


def main() -> None:
    wanted = sys.argv[1:] or [""]
    units = {
        entry["file"]: entry
        for entry in json.loads((ROOT / "build/compile_commands.json").read_text())
        if any(part in entry["file"] for part in wanted)
        and not entry["file"].endswith("embedded.cpp")
        and "/site-packages/" not in entry["file"]
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(findings, units.values()))
    sys.exit(report or None)


if __name__ == "__main__":
    main()

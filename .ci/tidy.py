#!/usr/bin/env python3
"""Runs clang-tidy over every source file of the build in build/.

Nearly all of its time goes to system headers, so the files of a folder are checked together, as one
translation unit. Files whose local names clash are then checked apart, which only costs time.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_FILES_TOGETHER = 20


def batches() -> list[tuple[list[str], list[str]]]:
    """Files that share a folder and compiler flags, with those flags."""
    groups: dict[tuple[Path, tuple[str, ...]], list[str]] = defaultdict(list)
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        file = Path(entry["file"])
        if not file.resolve().is_relative_to(ROOT / "build"):
            flags = re.findall(r"(?:-isystem |-[DI]|-std=|-fopenmp)\S*", entry["command"])
            groups[file.parent, tuple(shlex.split(" ".join(flags)))].append(str(file))
    return [
        (files[first : first + MOST_FILES_TOGETHER], list(flags))
        for (_, flags), files in sorted(groups.items(), key=lambda group: -len(group[1]))
        for first in range(0, len(files), MOST_FILES_TOGETHER)
    ]


def findings(files: list[str], flags: list[str]) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"  // NOLINT\n' for file in files)
        unit.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", unit.name]
        done = subprocess.run([*command, "--", *flags], capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return ""
    broken = set(re.findall(r"^(\S+\.cpp):.*\[clang-diagnostic-error\]", done.stdout, re.MULTILINE))
    clashing = [file for file in files if file in broken]
    if not 0 < len(clashing) < len(files):
        return done.stdout or done.stderr
    others = [file for file in files if file not in broken]
    return findings(others, flags) + findings(clashing, flags)


def main() -> None:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(lambda batch: findings(*batch), batches()))
    sys.exit(report or None)


if __name__ == "__main__":
    main()

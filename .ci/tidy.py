#!/usr/bin/env python3
"""Runs clang-tidy over the project's translation units in build/, which are whole folders.

Much of its time goes to system headers, so units are checked together where their flags agree and
their names differ. If such a batch fails, its units are checked apart, and only that counts.
An argument such as "reconstruction_ct" keeps to the units whose names hold it.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_LINES_TOGETHER = 5000
DEFINITION = re.compile(r"^(?:[A-Za-z][\w:<>,&* ]* [&*]?)(\w+) ?[({=:][^:]", re.MULTILINE)


@dataclass
class Batch:
    files: list[str]
    flags: list[str]
    names: set[str]
    lines: int


def unit_of(entry: dict[str, str]) -> Batch:
    # The build's warning flags are GCC's, so only those that change the code's meaning are kept.
    flags = re.findall(r"(?:-isystem |-[DI]|-std=|-fopenmp)\S*", entry["command"])
    text = Path(entry["file"]).read_text()
    text += "".join(Path(name).read_text() for name in re.findall(r'#include "(.*\.cpp)"', text))
    names = set(DEFINITION.findall(text)) - {"conecl", "fs", "nb"}
    return Batch([entry["file"]], shlex.split(" ".join(flags)), names, text.count("\n"))


def batches(units: list[Batch]) -> list[Batch]:
    found: list[Batch] = []
    for unit in sorted(units, key=lambda unit: -unit.lines):
        for batch in found:
            fits = batch.flags == unit.flags and batch.lines + unit.lines <= MOST_LINES_TOGETHER
            if fits and batch.names.isdisjoint(unit.names) and "Unity" in unit.files[0]:
                batch.files += unit.files
                batch.names |= unit.names
                batch.lines += unit.lines
                break
        else:
            found.append(unit)
    return sorted(found, key=lambda batch: -batch.lines)


def findings(files: list[str], flags: list[str]) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as together:
        together.writelines(f'#include "{file}"\n' for file in files)
        together.flush()
        main_file = together.name if len(files) > 1 else files[0]
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", main_file]
        done = subprocess.run([*command, "--", *flags], capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return ""
    if len(files) == 1:
        return done.stdout or done.stderr
    print("tidy: checking units apart after", done.stdout.partition("\n")[0], flush=True)
    return "".join(findings([file], flags) for file in files)


def main() -> None:
    units = {
        entry["file"]: unit_of(entry)
        for entry in json.loads((ROOT / "build/compile_commands.json").read_text())
        if any(part in entry["file"] for part in sys.argv[1:] or [""])
        and not re.search(r"/embedded\.cpp$|/site-packages/", entry["file"])
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        reports = pool.map(lambda b: findings(b.files, b.flags), batches(list(units.values())))
        sys.exit("".join(reports) or None)


if __name__ == "__main__":
    main()

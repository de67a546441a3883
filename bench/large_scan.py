"""Times a large reconstruction under --memory, beside the kernel alone and the disk alone.

Each side in --sizes gives a simulated 16-bit scan and a float volume of that many voxels a side.
Both the job and the disk are timed until their file is on the disk.
"""

import argparse
import json
import os
import shutil
import struct
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

GIB = 1 << 30


@dataclass
class Run:
    output: str
    host_bytes: int
    card_bytes: int


def run(*command: object) -> Run:
    """Runs a command, and watches its resident memory and that of the first NVIDIA card."""
    query = "nvidia-smi -i 0 --query-gpu=memory.used --format=csv,noheader,nounits -lms 100"
    with tempfile.TemporaryFile("w+") as card, tempfile.TemporaryFile("w+") as output:
        watch = subprocess.Popen(query.split(), stdout=card) if shutil.which("nvidia-smi") else None
        process = subprocess.Popen([str(word) for word in command], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        if watch:
            watch.terminate()
            watch.wait()
        if status != 0:
            raise SystemExit(f"failed: {command}")
        card.seek(0)
        output.seek(0)
        card_mib = max((int(word) for word in card.read().split() if word.isdigit()), default=0)
        return Run(output.read(), usage.ru_maxrss << 10, card_mib << 20)


def disk_seconds(path: Path, size: int) -> float:
    block = memoryview(os.urandom(1 << 24))
    start = time.monotonic()
    with path.open("wb") as file:
        for done in range(0, size, len(block)):
            file.write(block[: size - done])
        file.flush()
        os.fsync(file.fileno())
    seconds = time.monotonic() - start
    path.unlink()
    return seconds


def middle_value(volume: Path, side: int) -> float:
    """The mean of 32 voxels in the middle, which shows that the volume is the phantom's."""
    with volume.open("rb") as file:
        file.seek(4 * ((side // 2) * (side * side + side + 1) - 16 - side**3), os.SEEK_END)
        return float(sum(struct.unpack("32f", file.read(128))) / 32)


def measure(arguments: argparse.Namespace, side: int, views: int) -> dict[str, float]:
    with (
        tempfile.TemporaryDirectory(dir=arguments.scans or arguments.folder) as scans,
        tempfile.TemporaryDirectory(dir=arguments.folder) as folder,
    ):
        conecl, scan, volume = arguments.conecl, Path(scans) / "scan", Path(folder) / "v.mha"
        run(conecl, "simulate", "-o", scan, "--size", side, "--views", views, "--air", 40000)
        os.sync()
        job = [conecl, "reconstruct", scan, "--size", side, "--memory", arguments.memory, "--json"]
        start = time.monotonic()
        made = run(*job, "-o", volume)
        os.sync()
        seconds = time.monotonic() - start
        middle = middle_value(volume, side)
        volume.unlink()
        os.sync()
        return {
            "side": side,
            "passes": json.loads(made.output)["passes"],
            "seconds": seconds,
            "host_gib": made.host_bytes / GIB,
            "card_gib": made.card_bytes / GIB,
            "middle": middle,
            "disk_seconds": disk_seconds(volume, 4 * side**3),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conecl", default="build/bin/conecl")
    parser.add_argument("--folder", default=".", help="on the disk to measure")
    parser.add_argument("--scans", help="another folder for the scans")
    parser.add_argument("--sizes", type=int, nargs="+", default=[950, 2048])
    parser.add_argument("--views", type=int, default=1440)
    parser.add_argument("--memory", default="4G")
    parser.add_argument("--kernel-size", type=int, default=1024, help="for the kernel alone")
    arguments = parser.parse_args()

    def show(row: dict[str, float]) -> None:
        print(", ".join(f"{key} {value:.4g}" for key, value in row.items()), flush=True)

    measure(arguments, 64, 64)  # Compiles most kernels.
    print("the idle runtime, in a tiny job:")
    show(measure(arguments, 64, 64))
    bench = ["bench", "rabbit", "--geometry", "upright", "--views", 128, "--json"]
    kernel = json.loads(run(arguments.conecl, *bench, "--size", arguments.kernel_size).output)
    print(f"{kernel['device']}: the kernel alone does {kernel['gups']:.4g} GUPS")
    for side in arguments.sizes:
        row = measure(arguments, side, arguments.views)
        row["kernel_seconds"] = side**3 * arguments.views / (kernel["gups"] * 1e9)
        row["over_the_slower"] = row["seconds"] / max(row["kernel_seconds"], row["disk_seconds"])
        show(row)


if __name__ == "__main__":
    main()

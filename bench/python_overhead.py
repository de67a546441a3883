#!/usr/bin/env python3
"""Times conecl.fdk from Python beside the same C++ call in `conecl bench fdk`.

Both make a new volume from float projections in memory, and take turns. Two runs differ by more
than the binding costs, so it also prints the share of the Python call that is spent outside the C++
function, which one run shows exactly.
"""

import argparse
import json
import statistics
import subprocess
import time

import conecl


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conecl", default="conecl", help="the command")
    parser.add_argument("--size", type=int, default=512, help="voxels a side")
    parser.add_argument("--views", type=int, default=496)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    size, count = arguments.size, arguments.views

    # The workload R512, with an object that fits the detector.
    circle = conecl.Circle(
        source_to_axis=750,
        source_to_detector=1200,
        pixel=0.308,
        columns=1248,
        rows=960,
        views=count,
        arc=200,
    )
    views = conecl.project([conecl.Ellipsoid(0, (80, 96, 88), 0.02)], circle).read()
    grid = conecl.Grid.centred(size, 256 / size)
    flags = f"--workload R512 --geometry upright --size {size} --views {count} --repeats 1"
    command = [arguments.conecl, "bench", "fdk", *flags.split(), "--no-disk", "--json"]

    conecl.fdk(views, circle, grid=grid)  # The first call compiles the kernels.
    native, python, outside = [], [], []
    for _ in range(arguments.rounds):
        runs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["runs"]
        native.append(runs["memory_to_new_memory"]["seconds"])
        start = time.perf_counter()
        volume = conecl.fdk(views, circle, grid=grid, progress=lambda share: None)
        python.append(time.perf_counter() - start)
        assert volume.report is not None
        outside.append(1 - volume.report.seconds / python[-1])
        del volume
    ours, theirs = statistics.median(python), statistics.median(native)
    print(f"{conecl.Device().info.name}: {count} views into {size}^3")
    print(f"C++ {theirs:.3f} s, Python {ours:.3f} s: {ours / theirs - 1:+.1%}")
    print(f"outside the C++ function: {statistics.median(outside):.2%}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times OpenCV, SciPy or CuPy on what `conecl bench filter --json` timed, and prints a table.

    conecl bench filter --workload volume --json | peers.py cupy

With --check, it instead runs `conecl filter` and the peer on the same noise, and compares.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Array = Any  # NumPy's or CuPy's.
Filter = Callable[[Array], Array]


def parse(step: str) -> tuple[str, dict[str, list[float]]]:
    name, _, text = step.partition(":")
    values: dict[str, list[float]] = {}
    key = ""
    for piece in filter(None, text.split(",")):
        named, _, value = piece.rpartition("=")
        key = named or key
        values.setdefault(key, []).append(float(value))
    return name, values


def weights_of(name: str, values: dict[str, list[float]], dimensions: int) -> Array:
    if name == "mask":
        shape = (int(values["size"][0]),) * dimensions
        return np.array(values["values"], np.float32).reshape(shape) / values["divisor"][0]
    steps = np.abs(np.indices((3,) * dimensions) - 1).sum(axis=0)
    return np.select([steps == 0, steps == 1], [1 + 2 * dimensions, -1]).astype(np.float32)


def opencv_filter(step: str) -> Filter | None:
    cv = importlib.import_module("cv2")
    name, values = parse(step)
    size = int(values.get("size", [3])[0])
    edge = {"borderType": cv.BORDER_REPLICATE}
    codes = {"swap": "RGB2BGR", "grey": "RGB2GRAY", "hsv": "RGB2HSV", "rgb": "HSV2RGB"}
    if name in codes:
        code = getattr(cv, "COLOR_" + codes[name])
        return lambda a: cv.cvtColor(a, code)
    if name in ("sharpen", "mask"):
        weights = weights_of(name, values, 2)
        return lambda a: cv.filter2D(a, -1, weights, **edge)
    filters: dict[str, Filter] = {
        "": np.copy,
        "range": lambda a: cv.inRange(a, tuple(values["low"]), tuple(values["high"] * 3)),
        "box": lambda a: cv.blur(a, (size, size), **edge),
        "gaussian": lambda a: cv.GaussianBlur(a, (size, size), (size - 1) / 8, **edge),
        "sobel": lambda a: cv.convertScaleAbs(
            cv.magnitude(cv.Sobel(a, cv.CV_32F, 1, 0, **edge), cv.Sobel(a, cv.CV_32F, 0, 1, **edge))
        ),
        "median": lambda a: cv.medianBlur(a, size),
        "bilateral": lambda a: cv.bilateralFilter(
            a, size, values["sigma_value"][0], size / 4, **edge
        ),
        "histogram": lambda a: cv.calcHist([a], [0], None, [256], [0, 256]),
        "statistics": lambda a: (cv.meanStdDev(a), cv.minMaxLoc(a)),
        "integral": cv.integral,
    }
    return filters.get(name)


def ndimage_filter(
    step: str, xp: Any, ndimage: Any, dimensions: int, colour: bool
) -> Filter | None:
    """For SciPy, and for CuPy's copy of it."""
    name, values = parse(step)
    size = int(values.get("size", [3])[0])
    sides = [size] * dimensions + [1] * colour
    edge = {"mode": "nearest"}
    if name in ("sharpen", "mask"):
        weights = xp.asarray(weights_of(name, values, dimensions))
        return lambda a: ndimage.correlate(a, weights, **edge)

    def in_range(a: Array) -> Array:
        inside = (a >= xp.asarray(values["low"], a.dtype)) & (a <= values["high"][0])
        return (inside.all(axis=-1) if colour else inside).astype(a.dtype)

    def integral(a: Array) -> Array:
        for axis in range(dimensions):
            a = a.cumsum(axis, dtype=xp.uint32 if a.dtype.kind == "u" else a.dtype)
        return a

    filters: dict[str, Filter] = {
        "": xp.copy,
        "range": in_range,
        "swap": lambda a: a[..., ::-1].copy(),
        "box": lambda a: ndimage.uniform_filter(a, sides, **edge),
        "gaussian": lambda a: ndimage.gaussian_filter(a, [(s - 1) / 8 for s in sides], **edge),
        "sobel": lambda a: ndimage.generic_gradient_magnitude(a, ndimage.sobel, xp.float32, **edge),
        "median": lambda a: ndimage.median_filter(a, sides, **edge),
        "histogram": lambda a: xp.histogram(a, 256, (0, 256 if a.dtype.kind == "u" else 1)),
        "statistics": lambda a: (a.min(), a.max(), a.mean(), a.std()),
        "integral": integral,
    }
    return filters.get(name)


def peer_filter(peer: str, row: dict[str, Any]) -> Filter | None:
    dimensions = 3 if row["size"][2] > 1 else 2
    if peer == "opencv":
        return opencv_filter(row["steps"]) if dimensions == 2 else None
    modules = ("cupy", "cupyx.scipy.ndimage") if peer == "cupy" else ("numpy", "scipy.ndimage")
    xp, ndimage = map(importlib.import_module, modules)
    return ndimage_filter(row["steps"], xp, ndimage, dimensions, row["channels"] > 1)


def noise(row: dict[str, Any], slices: int) -> Array:
    shape = [side for side in (slices, *row["size"][1::-1], row["channels"]) if side > 1]
    random = np.random.default_rng(1)
    if row["type"] == "float32":
        return random.random(shape, np.float32)
    return random.integers(0, 256, shape, np.uint8)


def typical_seconds(work: Callable[[], object], allowed: float) -> float:
    times: list[float] = []
    while not times or (len(times) < 101 and sum(times) < allowed):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_peer(peer: str, run: Filter, data: Array, allowed: float) -> tuple[float, float]:
    """Seconds without and with transfers, timed as conecl times itself."""
    if peer != "cupy":
        run(data[:2])
        seconds = typical_seconds(lambda: run(data), allowed)
        return seconds, seconds
    cupy = importlib.import_module("cupy")
    resident = cupy.asarray(data)
    together = 1 if data.dtype.kind == "f" else 10

    def on_device(times: int) -> None:
        for _ in range(times):
            run(resident)
        cupy.cuda.Device().synchronize()

    def with_transfers() -> None:
        result = run(cupy.asarray(data))
        for part in result if isinstance(result, tuple) else (result,):
            part.get()

    first = typical_seconds(lambda: on_device(1), 0)
    if first > 1 and (again := typical_seconds(lambda: on_device(1), 0)) > 0.2:
        return again, typical_seconds(with_transfers, 0)
    alone = typical_seconds(lambda: on_device(together), allowed / 2) / together
    return alone, typical_seconds(with_transfers, allowed / 2)


def difference(program: str, row: dict[str, Any], run: Filter) -> float:
    data = noise(row | {"size": [67, 45]}, min(row["size"][2], 23))
    tifffile = importlib.import_module("tifffile")
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.tif"), Path(folder, "out.tif")
        tifffile.imwrite(source, data, photometric="rgb" if row["channels"] > 1 else "minisblack")
        command = [program, "filter", source, "-o", target, row["steps"]]
        subprocess.run(command, check=True, capture_output=True)
        apart = np.abs(tifffile.imread(target).astype(float) - run(data))
    if row["steps"] == "hsv":  # Hue goes round.
        apart[..., 0] = np.minimum(apart[..., 0], 180 - apart[..., 0])
    return float(apart.max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["opencv", "scipy", "cupy"])
    parser.add_argument("--seconds", type=float, default=0.4, help="about how long to time each")
    parser.add_argument("--slices", type=int, help="time this many of a volume's, and scale up")
    parser.add_argument("--check", metavar="CONECL", help="compare with this program's results")
    arguments = parser.parse_args()
    if not arguments.check:
        print("| Step | Channels | conecl, ms | Peer | With transfers | Peer |")
    data = np.empty(0)
    for row in json.load(sys.stdin)["filters"]:
        run = peer_filter(arguments.peer, row)
        name = row["steps"].partition(",")[0] or "copy"
        if arguments.check:
            if run and name not in ("copy", "histogram", "statistics", "integral"):
                print(f"{name}: apart by up to {difference(arguments.check, row, run):.3g}")
            continue
        slices = min(row["size"][2], arguments.slices or row["size"][2])
        if data.size != row["size"][0] * row["size"][1] * slices * row["channels"]:
            data = noise(row, slices)
        theirs = time_peer(arguments.peer, run, data, arguments.seconds) if run else (0, 0)
        cells = [name, row["channels"]]
        for ours, other in zip(
            (row["seconds"], row["seconds_with_transfers"]), theirs, strict=True
        ):
            scaled = other * row["size"][2] / slices
            peer = f"{1e3 * scaled:.4g} ({scaled / ours:.1f} x)" if other > 0 else ""
            cells += [f"{1e3 * ours:.4g}", peer]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()

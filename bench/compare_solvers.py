#!/usr/bin/env python3
"""Times conecl's solvers beside those of whichever peers are installed.

Peers: SIRT and CGLS of astra-toolbox, which needs CUDA, and the conjugate gradient of itk-rtk. The
scan is the exact one of compare_peers.py. A time runs from an array in host memory to another, for
the fewest iterations that come within --error of the balls, as RMS in the field of view.

For conecl it also shows the share by which an iteration outlasts one projection and one adjoint.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from compare_peers import (
    BALLS,
    Floats,
    Job,
    astra_config,
    conecl_scan,
    difference,
    project,
    rtk_geometry,
    rtk_image,
    warm_seconds,
)

import conecl

Solve = Callable[[int], Floats]
"""From a count of iterations to the volume."""


def balls(job: Job) -> Floats:
    """With each edge spread over one voxel."""
    along = ((np.arange(job.size) - (job.size - 1) / 2) * job.voxel).astype(np.float32)
    volume = np.zeros((job.size,) * 3, np.float32)
    for (x, y, z), radius, attenuation in BALLS:
        across = (along - x) ** 2 + (along[:, None] - y) ** 2
        for i in np.flatnonzero(abs(along - z) < radius + job.voxel):
            depth = radius - np.sqrt(across + (along[i] - z) ** 2)
            volume[i] += attenuation * np.clip(depth / job.voxel + 0.5, 0, 1)
    return volume


def by_conecl(method: Any, job: Job, images: Floats) -> Solve:
    circle, grid = conecl_scan(job)
    return lambda n: conecl.solve(images, circle, grid=grid, method=method, iterations=n).voxels


def by_astra(algorithm: str, job: Job, images: Floats) -> Solve:
    import astra

    config, volume = astra_config(algorithm, job, images)

    def solve(iterations: int) -> Floats:
        volume[...] = 0
        made = astra.algorithm.create(config)
        astra.algorithm.run(made, iterations)
        astra.algorithm.delete(made)
        return volume

    return solve


def by_rtk(job: Job, images: Floats) -> Solve:
    import itk
    from itk import RTK

    def solve(iterations: int) -> Floats:
        solver = RTK.ConjugateGradientConeBeamReconstructionFilter[itk.Image[itk.F, 3]].New()
        solver.SetInput(0, rtk_image(np.zeros((job.size,) * 3, np.float32), job.voxel))
        solver.SetInput(1, rtk_image(images[:, ::-1], job.pitch))
        solver.SetInput(2, rtk_image(np.ones_like(images), job.pitch))
        solver.SetGeometry(rtk_geometry(job))
        solver.SetNumberOfIterations(iterations)
        solver.Update()
        return np.asarray(itk.array_from_image(solver.GetOutput())[::-1].transpose(1, 0, 2))

    return solve


ROWS: dict[str, Callable[[Job, Floats], Solve]] = {
    **{method: partial(by_conecl, method) for method in ("cgls", "sirt", "sart", "tv")},
    "astra-cgls": partial(by_astra, "CGLS3D_CUDA"),
    "astra-sirt": partial(by_astra, "SIRT3D_CUDA"),
    "rtk-cg": by_rtk,
}


def time_to_error(solve: Solve, error_of: Callable[[Floats], float], goal: float, most: int) -> str:
    """Counts double until one is enough, and are then narrowed to within an eighth."""
    runs: dict[int, tuple[float, float]] = {}

    def is_enough(iterations: int) -> bool:
        start = time.perf_counter()
        volume = solve(iterations)
        runs[iterations] = time.perf_counter() - start, error_of(volume)
        return runs[iterations][1] <= goal

    solve(1)
    low, high = 0, 1
    while not is_enough(high) and high < most:
        low, high = high, min(2 * high, most)
    while runs[high][1] <= goal and high - low > max(1, high // 8):
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    (seconds, error), longest = runs[high], max(runs)
    each = f"{(runs[longest][0] - runs[1][0]) / (longest - 1):.3f}" if longest > 1 else "-"
    return f"{high:11}{seconds:9.2f}{error:8.2f}%{each:>12}{'' if error <= goal else '  missed'}"


def iteration_and_overhead(method: Any, job: Job, images: Floats) -> str:
    circle, grid = conecl_scan(job)
    ends: list[float] = []
    report = conecl.solve(
        images,
        circle,
        grid=grid,
        method=method,
        iterations=6,
        extend_edges=False,
        callback=lambda _: ends.append(time.perf_counter()),
    ).report
    pair, views = conecl.Projector(circle, grid), conecl.DeviceArray(images)
    volume, back = pair.adjoint(views), pair.adjoint(views)
    subsets = (report.subsets if report else None) or 1
    turns = [range(first, job.views, subsets) for first in range(subsets)]
    parts = [pair.forward(volume, subset=turn) for turn in turns]

    def in_turns() -> None:
        for turn, part in zip(turns, parts, strict=True):
            pair.adjoint(pair.forward(volume, subset=turn, out=part), subset=turn, out=back)

    each = float(np.median(np.diff(ends)))
    at_once = warm_seconds(3, lambda: pair.adjoint(pair.forward(volume, out=views), out=back))
    return (
        f"{method}: {each:.3f} s an iteration; {each / warm_seconds(3, in_turns) - 1:+.1%} on the "
        f"projector in {subsets} subsets, {each / at_once - 1:+.1%} on it with all views at once"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=512, help="voxels and pixels a side")
    parser.add_argument("--views", type=int, default=720)
    parser.add_argument("--error", type=float, default=5, help="percent")
    parser.add_argument("--most", type=int, default=64, help="iterations")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    arguments = parser.parse_args()
    job = Job(arguments.size, arguments.views, arguments.size, Path())
    images, truth = project(job), balls(job)
    print(f"{job.views} views of {job.pixels}^2 into {job.size}^3 on {conecl.Device().info.name}")
    for name in arguments.only:
        if "-" not in name:
            print(iteration_and_overhead(name, job, images), flush=True)
    print(f"{'':12}{'iterations':>11}{'seconds':>9}{'error':>9}{'s, one more':>12}")
    for name in arguments.only:
        try:
            solve = ROWS[name](job, images)
            row = time_to_error(
                solve, lambda found: difference(job, found, truth), arguments.error, arguments.most
            )
        except (RuntimeError, ImportError) as error:
            row = f"left out: {error}"
        print(f"{name:12}{row}", flush=True)


if __name__ == "__main__":
    main()

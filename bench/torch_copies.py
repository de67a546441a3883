#!/usr/bin/env python3
"""Times conecl.torch on CPU and CUDA tensors beside DeviceArrays, which need no copies.

FDK stands beside conecl.fdk on NumPy arrays. Each time is the median of warm calls, in seconds.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import torch

import conecl
import conecl.torch


def seconds(call: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        call()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=512, help="voxels and pixels a side")
    parser.add_argument("--views", type=int, default=720)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    size, count = arguments.size, arguments.views

    def row(name: str, *calls: Callable[[], object] | None) -> None:
        cells = [f"{seconds(call, arguments.repeats):.3f}" if call else "" for call in calls]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    circle = conecl.Circle(
        source_to_axis=4 * size,
        source_to_detector=8 * size,
        pixel=2,
        columns=size,
        rows=size,
        views=count,
    )
    grid = conecl.Grid.centred(size)
    views = conecl.project(conecl.sample_phantom(0.4 * size), circle).read()
    volume = conecl.fdk(views, circle, grid=grid).voxels
    print(f"{conecl.Device().info.name}, PyTorch {torch.__version__}")
    print(f"{size}^3 voxels, {count} views of {size}^2\n")
    print("| Data | Forward | Adjoint | FDK | Its gradient |\n|---|---|---|---|---|")

    plain = conecl.Projector(circle, grid)
    x, y = conecl.DeviceArray(volume), conecl.DeviceArray(views)
    forward, adjoint = partial(plain.forward, x, out=y), partial(plain.adjoint, y, out=x)
    row("`DeviceArray`s", forward, adjoint, None, None)
    forward, adjoint = partial(plain.forward, volume), partial(plain.adjoint, views)
    row("NumPy arrays", forward, adjoint, partial(conecl.fdk, views, circle, grid=grid), None)

    pair, fdk = conecl.torch.Projector(circle, grid), conecl.torch.Fdk(circle, grid)
    for place in ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]:
        voxels = torch.as_tensor(volume, device=place)
        pixels = torch.as_tensor(views, device=place).requires_grad_()
        row(
            f"{place.upper()} tensors",
            partial(pair.forward, voxels),
            partial(pair.adjoint, pixels),
            partial(fdk.forward, pixels),
            partial(torch.autograd.grad, fdk(pixels), pixels, voxels, retain_graph=True),
        )


if __name__ == "__main__":
    main()

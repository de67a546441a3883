#!/usr/bin/env python3
"""Shows how near the automatic strength of tv comes to the best, over doses and counts of views.

It scans a few slices of the sample phantom, of four balls, or of a volume of your own. Each row has
the RMS error at several strengths, in percent, and that of strength 1 over the least.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

import conecl

STRENGTHS = (0.25, 0.5, 1, 2, 4)
GRID = conecl.Grid.centred((64, 64, 6), 1.2)
FINE = conecl.Grid.centred((192, 192, 66), 0.4)
BALLS = [
    conecl.Ellipsoid((0, 0, 0), (30, 30, 30), 0.02),
    conecl.Ellipsoid((14, 4, 3), (7, 7, 7), 0.02),
    conecl.Ellipsoid((-6, 15, -6), (6, 6, 6), -0.01),
    conecl.Ellipsoid((-9, -12, 7), (5, 5, 5), 0.03),
]


def drawn(phantom: list[conecl.Ellipsoid]) -> NDArray[np.float32]:
    x, y, z = (FINE.origin[axis] + 0.4 * np.indices(FINE.shape)[2 - axis] for axis in range(3))
    voxels = np.zeros(FINE.shape, np.float32)
    for part in phantom:
        centre, radii = np.asarray(part.centre), np.asarray(part.radii)
        turned = (x - centre[0] + 1j * (y - centre[1])) * 1j ** (-part.turn_deg / 90)
        offsets = turned.real, turned.imag, z - centre[2]
        reach = sum((offset / side) ** 2 for offset, side in zip(offsets, radii, strict=True))
        voxels[reach < 1] += part.attenuation
    return voxels


def stretched(path: str) -> NDArray[np.float32]:
    """The middle of a volume, across the whole width, with its bulk as dense as water."""
    voxels = np.asarray(conecl.read_volume(path), np.float32).clip(0)
    step = max(voxels.shape[1:]) / FINE.size[0]
    for axis, count in enumerate(FINE.shape):
        last = voxels.shape[axis] - 1
        places = ((np.arange(count) - (count - 1) / 2) * step + last / 2).clip(0, last)
        shares = np.maximum(1 - abs(places[:, None] - np.arange(last + 1)), 0)
        voxels = np.moveaxis(np.tensordot(shares, voxels, (1, axis)), 0, axis)
    return np.asarray(voxels * 0.02 / np.median(voxels[voxels > 0.15 * voxels.max()]), np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("object", help="'balls', 'sample', or the file of a volume")
    name = parser.parse_args().object
    phantom = {"balls": BALLS, "sample": conecl.sample_phantom(32)}.get(name)
    fine = drawn(phantom) if phantom else stretched(name)
    truth = fine[24:42].reshape(6, 3, 64, 3, 64, 3).mean((1, 3, 5))
    print(f"{'views':>6}{'photons':>9}", *(f"{strength:6}" for strength in STRENGTHS))
    for views in (12, 24, 72, 200):
        circle = conecl.Circle(
            source_to_axis=300, source_to_detector=600, pixel=2.4, columns=64, rows=14, views=views
        )
        clean = conecl.Projector(circle, FINE).forward(fine)
        for photons in (500, 10_000, 300_000):
            counts = np.random.default_rng(1).poisson(photons * np.exp(-clean))
            errors = []
            for strength in STRENGTHS:
                found = conecl.solve(
                    counts, circle, grid=GRID, air=photons, method="tv", strength=strength
                )
                errors.append(float(np.linalg.norm(found.voxels - truth) / np.linalg.norm(truth)))
            shown = (f"{100 * error:6.2f}" for error in errors)
            ratio = errors[STRENGTHS.index(1)] / min(errors)
            print(f"{views:6}{photons:9}", *shown, f"{ratio:6.2f}", flush=True)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times conecl's projector pair beside those of whichever peers are installed.

Peers: astra-toolbox, which needs CUDA; LEAP, with or without CUDA; and Joseph's pair of itk-rtk.
"device" rows keep their arrays on the device, which for a peer needs PyTorch. "host" rows go from
an array in host memory, in the tool's own order, to another that already exists.

GUPS and the gap, |<Ax, y> - <x, A'y>| / (|Ax| |y|) with y = Ax, are taken on signed noise. The last
two columns are the RMS difference of the projections of smooth blobs, from conecl's and from exact.
Each row has a process of its own, so a tool that fails, crashes or hangs loses only that row.
"""

import argparse
import multiprocessing
from collections.abc import Callable
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from compare_peers import BALLS, SOURCE_TO_AXIS, SOURCE_TO_DETECTOR, axes, rtk_image, warm_seconds
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


@dataclass(frozen=True)
class Workload:
    """A scan of a 256 mm cube."""

    views: int
    columns: int
    rows: int
    pitch: float
    arc: float
    size: int = 512
    general: bool = False

    @property
    def voxel(self) -> float:
        return 256 / self.size

    @property
    def angles(self) -> Doubles:
        return np.linspace(0, self.arc, self.views, endpoint=False, dtype=np.float64)

    @property
    def compared_views(self) -> slice:
        return slice(None, None, self.views // 7 + 1)

    def vectors(self, rows_up: bool = False) -> Doubles:
        """Source, detector centre, column step and row step: of shape (views, 4, 3)."""
        beyond = SOURCE_TO_AXIS - SOURCE_TO_DETECTOR
        row_step = [0, 0, self.pitch if rows_up else -self.pitch]
        views = np.array(
            [
                [SOURCE_TO_AXIS * outward, beyond * outward, self.pitch * level, row_step]
                for outward, level in map(axes, self.angles)
            ]
        )
        return perturbed(views) if self.general else views


WORKLOADS = {
    "I512": Workload(720, 512, 512, 0.8, 360),
    "R512": Workload(496, 1248, 960, 0.308, 200),
}


def perturbed(views: Doubles) -> Doubles:
    """Each view tilted by 0.5 degrees and shifted by 1 mm, as in `conecl bench`."""
    raw = np.random.RandomState(496).randint(2**32, size=(len(views), 4), dtype=np.uint32)
    headings, shifts = np.hsplit(raw / 2**31 - 1, [1])
    axis = np.dstack([np.cos(np.pi * headings), np.sin(np.pi * headings), 0 * headings])
    along, tilt = np.sum(views * axis, axis=2, keepdims=True) * axis, np.radians(0.5)
    moved = along + (views - along) * np.cos(tilt) + np.cross(axis, views) * np.sin(tilt)
    moved[:, :2] += (shifts / np.linalg.norm(shifts, axis=1, keepdims=True))[:, None]
    return np.asarray(moved)


def blobs(work: Workload) -> Floats:
    """A Gaussian in place of each ball, with a third of its radius as sigma."""
    along = (np.arange(work.size) - (work.size - 1) / 2) * work.voxel
    volume = np.zeros((work.size,) * 3, np.float32)
    for centre, radius, peak in BALLS:
        x, y, z = np.exp(-4.5 * ((along - np.reshape(centre, (3, 1))) / radius) ** 2).astype("f4")
        volume += (peak * z)[:, None, None] * np.outer(y, x)
    return volume


def exact_projections(work: Workload) -> Doubles:
    """Those of the blobs, in the compared views."""
    source, middle, u, v = work.vectors()[work.compared_views, :, None, None].swapaxes(0, 1)
    row, column = np.indices((work.rows, work.columns))[..., None]
    rays = middle - source + (column - (work.columns - 1) / 2) * u + (row - (work.rows - 1) / 2) * v
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    images = np.zeros(rays.shape[:3])
    for centre, radius, peak in BALLS:
        miss = np.linalg.norm(np.cross(centre - source, rays), axis=-1)
        images += peak * np.sqrt(2 * np.pi) * radius / 3 * np.exp(-4.5 * (miss / radius) ** 2)
    return images


@dataclass(frozen=True)
class Pair:
    """Each direction takes its input and the output to overwrite, and returns when that is done."""

    forward: Callable[[Any, Any], object]
    adjoint: Callable[[Any, Any], object]
    runs_as: str
    # Views of conecl's arrays that are indexed as the tool's are.
    order_volume: Callable[[Floats], Floats] = np.asarray
    order_views: Callable[[Floats], Floats] = np.asarray
    # From a packed array to one that the tool takes, and back.
    upload: Callable[[Floats], Any] = np.asarray
    download: Callable[[Any], Floats] = np.asarray


def on_cuda(pair: Pair) -> Pair:
    import torch

    def waited(direction: Callable[[Any, Any], object]) -> Callable[[Any, Any], object]:
        return lambda given, out: (direction(given, out), torch.cuda.synchronize())

    def upload(array: Floats) -> Any:
        tensor = torch.from_numpy(array).cuda()
        torch.cuda.synchronize()
        return tensor

    return replace(
        pair,
        forward=waited(pair.forward),
        adjoint=waited(pair.adjoint),
        upload=upload,
        download=lambda tensor: tensor.cpu().numpy(),
    )


def conecl_pair(work: Workload, on_device: bool) -> Pair:
    import conecl

    device = conecl.Device()
    geometry = conecl.Geometry(work.vectors(), columns=work.columns, rows=work.rows)
    ours = conecl.Projector(geometry, conecl.Grid.centred(work.size, work.voxel), device=device)
    pair = Pair(
        lambda volume, out: ours.forward(volume, out=out),
        lambda views, out: ours.adjoint(views, out=out),
        device.info.name,
    )
    if not on_device:
        return pair
    return replace(pair, upload=lambda array: conecl.DeviceArray(array, device=device))


def astra_pair(work: Workload, on_device: bool) -> Pair:
    import astra

    vectors = work.vectors(rows_up=True).reshape(-1, 12)
    scan = astra.create_proj_geom("cone_vec", work.rows, work.columns, vectors)
    cube = astra.create_vol_geom(work.size, work.size, work.size, *[-128, 128] * 3)
    projector = astra.create_projector("cuda3d", scan, cube)
    if not astra.use_cuda():
        raise RuntimeError("it found no CUDA device")
    pair = Pair(
        lambda volume, out: astra.projector3d.direct_FP(projector, volume, out=out),
        lambda views, out: astra.projector3d.direct_BP(projector, views, out=out),
        f"CUDA, version {astra.__version__}",
        order_views=lambda views: views[:, ::-1].transpose(1, 0, 2),
    )
    return on_cuda(pair) if on_device else pair


def leap_pair(work: Workload, on_device: bool) -> Pair:
    import leapctype

    leap = leapctype.tomographicModels()
    if leap.libprojectors is None:
        raise RuntimeError("it did not find its own library")
    has_cuda = leap.number_of_gpus() > 0
    if on_device and not has_cuda:
        raise RuntimeError("it found no CUDA device")
    leap.set_gpu(0 if has_cuda else -1)
    panel = work.views, work.rows, work.columns, work.pitch, work.pitch
    if work.general:
        source, centre, u, v = work.vectors(rows_up=True).swapaxes(0, 1).astype(np.float32, "C")
        leap.set_modularbeam(*panel, source, centre, v / work.pitch, u / work.pitch)
    else:
        middle, angles = [(work.rows - 1) / 2, (work.columns - 1) / 2], work.angles.astype("f4")
        leap.set_conebeam(*panel, *middle, angles, SOURCE_TO_AXIS, SOURCE_TO_DETECTOR)
    leap.set_volume(work.size, work.size, work.size, work.voxel, work.voxel)
    runs_as = f"{'CUDA' if has_cuda else 'CPU'}, version {leap.version()}"
    # GUPS counts every voxel, so its mask is lifted. Its CPU kernel for circles needs that mask: it
    # drops the rest of a line of voxels at the first that lies off the detector.
    if has_cuda or work.general:
        leap.set_diameterFOV(1000)
    else:
        runs_as += ", skipping voxels outside the field of view"
    leap.set_projector("SF")  # The matched one.
    pair = Pair(
        lambda volume, out: leap.project(out, volume),
        leap.backproject,
        runs_as,
        order_views=lambda views: views[:, ::-1],
    )
    return on_cuda(pair) if on_device else pair


def rtk_pair(work: Workload, on_device: bool) -> Pair:
    import itk
    from itk import RTK

    geometry = RTK.ThreeDCircularProjectionGeometry.New()
    # RTK's (x, y, z) is conecl's (x, z, -y).
    for source, centre, u, v in work.vectors(rows_up=True)[..., [0, 2, 1]] * [1, 1, -1]:
        points = [itk.Point[itk.D, 3](point.tolist()) for point in (source, centre)]
        steps = [itk.Vector[itk.D, 3]((step / work.pitch).tolist()) for step in (u, v)]
        if not geometry.AddProjection(*points, *steps):
            raise RuntimeError("it refused a view")
    kind = itk.Image[itk.F, 3]

    def direction(joseph: Any, spacing: float, out_spacing: float) -> Callable[[Any, Any], None]:
        def run(given: Floats, out: Floats) -> None:
            stage = joseph[kind, kind].New()
            stage.SetGeometry(geometry)
            stage.SetInput(0, rtk_image(np.zeros_like(out), out_spacing))
            stage.SetInput(1, rtk_image(given, spacing))
            stage.Update()
            out[...] = itk.array_view_from_image(stage.GetOutput())

        return run

    return Pair(
        direction(RTK.JosephForwardProjectionImageFilter, work.voxel, work.pitch),
        direction(RTK.JosephBackProjectionImageFilter, work.pitch, work.voxel),
        "CPU, Joseph's method",
        order_volume=lambda volume: volume.transpose(1, 0, 2)[::-1],
        order_views=lambda views: views[:, ::-1],
    )


TOOLS: dict[str, tuple[Callable[[Workload, bool], Pair], list[str]]] = {
    "conecl": (conecl_pair, ["device", "host"]),
    "astra": (astra_pair, ["device", "host"]),
    "leap": (leap_pair, ["device", "host"]),
    "rtk": (rtk_pair, ["host"]),
}


@dataclass(frozen=True)
class Result:
    forward_seconds: float
    adjoint_seconds: float
    gap: float
    projections: Floats  # Of the blobs, in the compared views.
    runs_as: str


def inner_product(a: Floats, b: Floats) -> float:
    return float(np.einsum("ijk,ijk", a, b, dtype=np.float64))


def measure(pair: Pair, work: Workload, repeats: int) -> Result:
    noise = np.random.default_rng(1).standard_normal((work.size,) * 3, np.float32)
    in_our_order = np.empty((work.views, work.rows, work.columns), np.float32)
    volume, back = pair.upload(noise), pair.upload(np.zeros_like(noise))
    views = pair.upload(np.zeros(pair.order_views(in_our_order).shape, np.float32))
    forward_seconds = warm_seconds(repeats, lambda: pair.forward(volume, views))
    projected = pair.download(views)
    there = inner_product(projected, projected)  # Before the adjoint, which may scale its input.
    adjoint_seconds = warm_seconds(repeats, lambda: pair.adjoint(views, back))
    and_back = inner_product(noise, pair.download(back))
    # Some tools only print their errors.
    if not (there > 0 and and_back > 0):
        raise RuntimeError("a direction gave zeros, or values that are not finite")
    pair.forward(pair.upload(np.ascontiguousarray(pair.order_volume(blobs(work)))), views)
    pair.order_views(in_our_order)[...] = pair.download(views)
    gap, projections = abs(1 - and_back / there), in_our_order[work.compared_views]
    return Result(forward_seconds, adjoint_seconds, gap, projections, pair.runs_as)


def send_row(tool: str, mode: str, work: Workload, repeats: int, pipe: Connection) -> None:
    try:
        pipe.send(measure(TOOLS[tool][0](work, mode == "device"), work, repeats))
    except Exception as error:
        pipe.send(f"{type(error).__name__}: {error}")


def run_row(tool: str, mode: str, work: Workload, repeats: int, timeout: float) -> Result | str:
    """The result, or why there is none."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=send_row, args=(tool, mode, work, repeats, sender))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(timeout) else f"it took over {timeout:g} s"
    except EOFError:
        process.join(5)
        return f"its process ended with status {process.exitcode}"
    finally:
        process.join(1)
        process.kill()
        process.join()


def apart(found: Floats, wanted: NDArray[Any] | None) -> str:
    if wanted is None:
        return "-"
    return f"{100 * np.linalg.norm(found - wanted) / np.linalg.norm(wanted):.3f}%"


def compare(work: Workload, tools: list[str], repeats: int, timeout: float) -> None:
    print(
        f"{work.size}^3 and {work.views} views of {work.columns} x {work.rows}, "
        f"{'general' if work.general else 'upright'}\n"
        f"{'':14}{'forward':>9}{'adjoint':>9}{'both, s':>9}{'gap':>9}{'conecl':>9}{'exact':>9}",
        flush=True,
    )
    updates, exact, ours = work.size**3 * work.views / 1e9, exact_projections(work), None
    for tool, mode in [(name, mode) for name in tools for mode in TOOLS[name][1]]:
        row = run_row(tool, mode, work, repeats, timeout)
        if isinstance(row, str):
            print(f"{tool:7}{mode:7}left out: {row}", flush=True)
            continue
        if tool == "conecl" and ours is None:
            ours = row.projections
        print(
            f"{tool:7}{mode:7}{updates / row.forward_seconds:9.3f}"
            f"{updates / row.adjoint_seconds:9.3f}{row.forward_seconds + row.adjoint_seconds:9.3f}"
            f"{row.gap:9.1e}{apart(row.projections, ours):>9}{apart(row.projections, exact):>9}"
            f"  {row.runs_as}",
            flush=True,
        )


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    peers = [tool for tool in TOOLS if tool != "conecl"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--workload", nargs="+", choices=WORKLOADS, default=["I512"])
    parser.add_argument(
        "--geometry", nargs="+", choices=["upright", "general"], default=["upright"]
    )
    parser.add_argument("--size", type=count, default=512, help="voxels a side")
    parser.add_argument("--views", type=count, help="over the same arc")
    parser.add_argument("--pixels", type=count, help="columns of a detector of the same size")
    parser.add_argument("--repeats", type=count, default=5, help="after one call to warm up")
    parser.add_argument("--only", nargs="*", choices=peers, default=peers, help="beside conecl")
    parser.add_argument("--timeout", type=count, default=300, help="seconds for one row")
    arguments = parser.parse_args()
    for whole in map(WORKLOADS.__getitem__, arguments.workload):
        columns = arguments.pixels or whole.columns
        rows, views = max(1, whole.rows * columns // whole.columns), arguments.views or whole.views
        pitch = whole.pitch * whole.columns / columns
        work = Workload(views, columns, rows, pitch, whole.arc, arguments.size)
        for geometry in arguments.geometry:
            shaped = replace(work, general=geometry == "general")
            compare(shaped, ["conecl", *arguments.only], arguments.repeats, arguments.timeout)


if __name__ == "__main__":
    main()

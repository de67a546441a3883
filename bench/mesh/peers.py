"""Times VTK's Flying Edges and scikit-image, with normals.

The volume comes from `conecl bench mesh --save`. Usage: python peers.py VOLUME.npy LEVEL
"""

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any


def report(name: str, repeats: int, count_triangles: Callable[[], int]) -> None:
    """Prints the median time of some runs, after one that warms up."""
    triangles = count_triangles()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        count_triangles()
        times.append(time.perf_counter() - start)
    print(f"{1e3 * statistics.median(times):10.1f} ms  {name}: {triangles} triangles")


def time_flying_edges(volume: Any, level: float, repeats: int) -> None:
    vtk = importlib.import_module("vtk")
    arrays = importlib.import_module("vtk.util.numpy_support")
    # The wheels start with the sequential backend.
    if not vtk.vtkSMPTools.SetBackend("STDThread"):
        raise SystemExit("this VTK has no threaded backend")
    image = vtk.vtkImageData()
    image.SetDimensions(*reversed(volume.shape))
    image.GetPointData().SetScalars(arrays.numpy_to_vtk(volume.ravel()))

    def run() -> int:
        edges = vtk.vtkFlyingEdges3D()
        edges.SetInputData(image)
        edges.SetValue(0, level)
        edges.ComputeNormalsOn()
        edges.ComputeScalarsOff()
        edges.Update()
        return int(edges.GetOutput().GetNumberOfPolys())

    threads = vtk.vtkSMPTools.GetEstimatedNumberOfThreads()
    report(f"VTK {vtk.__version__} Flying Edges, {threads} threads", repeats, run)


def time_scikit_image(volume: Any, level: float, repeats: int) -> None:
    version = importlib.import_module("skimage").__version__
    measure = importlib.import_module("skimage.measure")
    report(
        f"scikit-image {version}",
        repeats,
        lambda: len(measure.marching_cubes(volume, level)[1]),
    )


def main() -> None:
    peers = {"vtk": time_flying_edges, "scikit-image": time_scikit_image}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volume")
    parser.add_argument("level", type=float)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=peers)
    arguments = parser.parse_args()
    volume = importlib.import_module("numpy").load(arguments.volume)
    for name, time_peer in peers.items():
        if arguments.only in (None, name):
            time_peer(volume, arguments.level, arguments.repeats)


if __name__ == "__main__":
    main()

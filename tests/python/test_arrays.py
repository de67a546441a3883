"""Arrays of every type and layout give the same results, and are not copied."""

import gc
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

import conecl

Array = NDArray[Any]


def unaligned(array: Array) -> Array:
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS: dict[str, Callable[[Array], Array]] = {
    "fortran": np.asfortranarray,
    "sinograms": lambda a: np.ascontiguousarray(a.swapaxes(0, 1)).swapaxes(0, 1),
    "reversed": lambda a: np.ascontiguousarray(np.flip(a))[::-1, ::-1, ::-1],
    "gaps": lambda a: np.repeat(a, 2, axis=2)[:, :, ::2],
    "cropped": lambda a: np.pad(a, 1)[1:-1, 1:-1, 1:-1],
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "float64": lambda a: a.astype(np.float64),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_changes_nothing(layout: str, views: Array, circle: conecl.Circle) -> None:
    volume = conecl.fdk(views, circle).voxels
    assert volume.max() > 0.01
    assert_array_equal(conecl.fdk(LAYOUTS[layout](views), circle), volume)
    mesh, same = (conecl.marching_cubes(v, 0.01) for v in (volume, LAYOUTS[layout](volume)))
    assert_array_equal(same.vertices, mesh.vertices)
    assert_array_equal(same.triangles, mesh.triangles)


@pytest.mark.parametrize(
    ("given", "stored"),
    [(t, t) for t in ("u1", "i1", "u2", "i2", "u4", "i4", "f4")]
    + [("?", "u1"), ("u8", "u4"), ("i8", "i4"), (">i8", "i4"), (">u2", "u2"), ("f8", "f4")],
)
def test_every_type_keeps_its_values(given: str, stored: str, tmp_path: Path) -> None:
    values = np.random.default_rng(1).integers(0, 120, (3, 5, 7))
    array = (values - 60 * ("i" in given)).astype(given)
    conecl.write_volume(tmp_path / "v.npy", array)
    assert_array_equal(np.load(tmp_path / "v.npy"), array.astype(stored), strict=True)


def test_every_half_float(tmp_path: Path) -> None:
    halves = np.arange(65536, dtype=np.uint16).view(np.float16).reshape(4, 128, 128)
    conecl.write_volume(tmp_path / "v.npy", halves)
    assert_array_equal(np.load(tmp_path / "v.npy"), halves.astype(np.float32))


def test_arrays_that_would_be_misread_are_refused(tmp_path: Path) -> None:
    ones = np.ones((2, 3, 4))
    with pytest.raises(conecl.Error, match="does not fit in 32 bits"):
        conecl.write_volume(tmp_path / "v.npy", ones.astype(np.int64) << 40)
    with pytest.raises(TypeError, match="real numbers"):
        conecl.write_volume(tmp_path / "v.npy", ones * 1j)
    with pytest.raises(ValueError, match="masked"):
        conecl.write_volume(tmp_path / "v.npy", np.ma.array(ones, mask=ones > 0))
    with pytest.raises(ValueError, match=r"must be \(z, y, x\)"):
        conecl.marching_cubes(ones[0])
    with pytest.raises(conecl.Error):
        conecl.marching_cubes(ones[:0])
    assert not list(tmp_path.iterdir())


def test_memory_maps_in_and_out(views: Array, circle: conecl.Circle, tmp_path: Path) -> None:
    expected = conecl.fdk(views, circle)
    np.save(tmp_path / "in.npy", views)
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.float32, expected.shape)
    volume = conecl.fdk(np.load(tmp_path / "in.npy", mmap_mode="r"), circle, out=out)
    assert np.shares_memory(np.asarray(volume), out)
    out.flush()
    stored = np.load(tmp_path / "out.npy", mmap_mode="r")
    assert_array_equal(stored, expected)
    assert conecl.marching_cubes(stored, 0.01).measure().closed


def test_out_may_be_strided_and_is_checked(views: Array, circle: conecl.Circle) -> None:
    expected = conecl.fdk(views, circle).voxels
    for inner in (np.s_[:, :, ::2], np.s_[:, :, : expected.shape[2]]):
        wide = np.full((*expected.shape[:2], 2 * expected.shape[2]), 7, np.float32)
        conecl.fdk(views, circle, out=wide[inner])
        assert_array_equal(wide[inner], expected)
        assert np.count_nonzero(wide == 7) == expected.size
    with pytest.raises(ValueError, match="out has shape"):
        conecl.fdk(views, circle, out=expected[1:])
    with pytest.raises(TypeError, match="float32"):
        conecl.fdk(views, circle, out=expected.astype(float))
    with pytest.raises(ValueError, match="read-only"):
        conecl.fdk(views, circle, out=np.broadcast_to(expected, expected.shape))
    own = views.copy()
    with pytest.raises(ValueError, match="overlaps"):
        conecl.fdk(own, circle, size=(47, 41, 60), out=own)


def test_a_large_array_is_not_copied() -> None:
    # 1.2 GB of doubles that take no memory: a copy, even as floats, would show at once.
    script = """
import resource, numpy as np, conecl
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
def run(views):
    circle = conecl.Circle(source_to_axis=300, source_to_detector=600, pixel=1, columns=16,
                           rows=4096, views=views)
    conecl.fdk(np.broadcast_to(0.0, circle.shape), circle, size=(8, 8, 2), voxel=1, memory="64M")
run(8)
before = peak()
run(2300)
print(peak() - before)
"""
    grown = subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE)
    assert float(grown.stdout) < 300


def test_results_outlive_their_owners_and_pickle(views: Array, circle: conecl.Circle) -> None:
    volume = conecl.fdk(views, pickle.loads(pickle.dumps(circle)))
    mesh = conecl.marching_cubes(pickle.loads(pickle.dumps(volume)), 0.01)
    twin = pickle.loads(pickle.dumps(mesh))
    vertices = mesh.vertices
    assert np.shares_memory(vertices, mesh.vertices)
    del mesh
    gc.collect()
    conecl.marching_cubes(volume, 0.005)
    assert_array_equal(vertices, twin.vertices)
    assert twin.level == 0.01

"""Projector and DeviceArray: arrays in and out. The kernels have their own tests."""

import threading
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

import conecl

Floats = NDArray[np.float32]
GRID = conecl.Grid.centred((23, 20, 17), (1.5, 1.7, 1.9), (1, -2, 0.5))


@pytest.fixture(scope="module")
def pair(circle: conecl.Circle) -> conecl.Projector:
    return conecl.Projector(circle, GRID)


@pytest.fixture(scope="module")
def volume() -> Floats:
    return np.random.default_rng(1).integers(0, 100, GRID.shape).astype(np.float32)


def assert_same(found: Any, wanted: Floats) -> None:
    assert wanted.max() > 0
    assert_allclose(found, wanted, rtol=0, atol=1e-5 * wanted.max(), equal_nan=False)


def test_forward_finds_a_blob_where_it_lies(pair: conecl.Projector) -> None:
    centre, sigma = np.array([3, -4, 2]), 3.5
    points = np.moveaxis(np.indices(GRID.shape)[::-1], 0, -1) * GRID.spacing + GRID.origin
    found = pair.forward(np.exp(-np.sum((points - centre) ** 2, axis=-1) / (2 * sigma**2)))
    row, column = np.indices(found.shape[1:])[..., None]
    for image, (s, d, u, v) in zip(found, pair.geometry.vectors.reshape(-1, 4, 3), strict=True):
        rays = d + (column - 23) * u + (row - 20) * v - s
        miss = np.linalg.norm(np.cross(centre - s, rays), axis=-1) / np.linalg.norm(rays, axis=-1)
        exact = np.sqrt(2 * np.pi) * sigma * np.exp(-(miss**2) / (2 * sigma**2))
        # Voxels two pixels wide show as steps, which leave the sum and the centroid alone.
        assert image.sum() == pytest.approx(exact.sum(), rel=0.005)
        for place in (row[..., 0], column[..., 0]):
            centroid = np.average(place, weights=exact)
            assert np.average(place, weights=image) == pytest.approx(centroid, abs=0.03)


def test_adjoint_is_the_transpose(pair: conecl.Projector, volume: Floats, views: Floats) -> None:
    there = np.vdot(pair.forward(volume).astype(float), views)
    assert np.vdot(pair.adjoint(views).astype(float), volume) == pytest.approx(there, rel=1e-5)


def test_any_type_and_layout(pair: conecl.Projector, volume: Floats, views: Floats) -> None:
    wanted = pair.forward(volume)
    assert (wanted.shape, wanted.dtype) == (pair.geometry.shape, np.dtype(np.float32))
    for same in (
        volume.astype(np.int16),
        volume.astype(">f8"),
        np.asfortranarray(volume),
        volume[::-1].copy()[::-1],
        conecl.Volume(volume, GRID),
    ):
        assert_same(pair.forward(same), wanted)
    assert_same(pair.adjoint(np.asfortranarray(views, ">f8")), pair.adjoint(views))
    for order in "CF":
        out = np.full(wanted.shape, np.nan, np.float32, order)  # type: ignore[call-overload]
        assert pair.forward(volume, out=out) is out
        assert_same(out, wanted)


@pytest.mark.parametrize(
    "subset", [[7, -1, 3], range(2, 60, 9), slice(50, None), np.arange(60) < 2]
)
def test_subsets(pair: conecl.Projector, volume: Floats, views: Floats, subset: Any) -> None:
    assert_same(pair.forward(volume, subset=subset), pair.forward(volume)[subset])
    only = np.zeros_like(views)
    only[subset] = views[subset]
    assert_same(pair.adjoint(views[subset], subset=subset), pair.adjoint(only))


def test_device_arrays(pair: conecl.Projector, volume: Floats) -> None:
    there = conecl.DeviceArray(np.asfortranarray(volume, np.uint8))
    assert_array_equal(there, volume)
    some = pair.forward(there, subset=[5, 9])
    assert isinstance(some, conecl.DeviceArray)
    assert_same(some.numpy(), pair.forward(volume)[[5, 9]])
    assert pair.adjoint(some, subset=[5, 9], out=there) is there
    assert_same(there, pair.adjoint(some.numpy(), subset=[5, 9]))
    there.upload(volume)
    assert_array_equal(there.numpy(), volume)
    assert_array_equal(conecl.DeviceArray.zeros((2, 3)), np.zeros((2, 3)))


def test_wrong_arguments_are_named(pair: conecl.Projector, volume: Floats, views: Floats) -> None:
    wrong: list[tuple[Any, dict[str, Any], str]] = [
        (volume.T, {}, r"must be \(z, y, x\) = \(17, 20, 23\)"),
        (conecl.Volume(volume, conecl.Grid.centred(GRID.size)), {}, "the projector on"),
        ("volume.mha", {}, "read_volume"),
        (volume, {"subset": []}, "one or more views"),
        (volume, {"subset": [60]}, "the 60 views"),
        (volume, {"subset": [0.5]}, "the 60 views"),
        (volume, {"out": views}, "read-only"),
        (volume, {"out": views[1:].copy()}, "out has shape"),
        (volume, {"out": views.astype(float)}, "float32"),
        (conecl.DeviceArray(volume), {"out": views.copy()}, "must be a DeviceArray"),
        (conecl.DeviceArray(volume.T), {}, "volume has shape"),
    ]
    for given, keywords, words in wrong:
        with pytest.raises((ValueError, TypeError), match=words):
            pair.forward(given, **keywords)
    with pytest.raises(ValueError, match=r"views has shape \(60, 41, 47\)"):
        pair.adjoint(views, subset=[1, 2])


def test_calls_can_be_cancelled_and_come_from_threads(
    pair: conecl.Projector, volume: Floats, views: Floats
) -> None:
    def cancel(share: float) -> None:
        raise KeyboardInterrupt

    for call, given in ((pair.forward, volume), (pair.adjoint, views)):
        with pytest.raises(KeyboardInterrupt):
            call(given, progress=cancel)
    found: list[Floats] = []
    work = [threading.Thread(target=lambda: found.append(pair.forward(volume))) for _ in range(2)]
    for thread in work:
        thread.start()
    for thread in work:
        thread.join()
    assert_same(found[0], found[1])

"""Filters and comparisons. The kernels have their own tests; these follow the data in and out."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

import conecl

Array = NDArray[Any]


def noise(*shape: int) -> Array:
    return np.random.default_rng(4).integers(0, 256, shape, np.uint8)


def median(array: Array, *axes: int) -> Array:
    padded = np.pad(array, [(int(axis in axes),) * 2 for axis in range(array.ndim)], "edge")
    windows = sliding_window_view(padded, [3] * len(axes), axes)  # type: ignore[call-overload]
    return np.asarray(np.median(windows.reshape(*array.shape, -1), axis=-1), array.dtype)


@pytest.mark.parametrize("shape", [(19, 23), (19, 23, 3)])
def test_pictures_in_any_layout(shape: tuple[int, ...]) -> None:
    picture = noise(*shape)
    for view in (picture, picture[2:-1, 3:-4], picture[::-1, ..., ::-1], picture.swapaxes(0, 1)):
        assert_array_equal(conecl.filter(view, "median:size=3"), median(view, 0, 1), strict=True)


def test_volumes_keep_their_grid() -> None:
    voxels = noise(7, 9, 11)
    assert_array_equal(conecl.filter(voxels, "median:size=3"), median(voxels, 0, 1, 2))
    thin = conecl.Volume(voxels[:, :, :3], conecl.Grid((3, 9, 7), 0.5, (1, 2, 3)))
    filtered = conecl.filter(thin, "median:size=3", by_slice=True)
    assert filtered.grid == thin.grid
    assert_array_equal(filtered, median(thin.voxels, 1, 2))


def test_chains_and_frames() -> None:
    chain = pickle.loads(pickle.dumps(conecl.FilterChain(["median:size=3"] * 2)))
    frames = conecl.FrameFilter(chain)
    for frame in noise(3, 19, 23):
        assert_array_equal(frames(frame), median(median(frame, 0, 1), 0, 1))
    with pytest.raises(conecl.Error):
        frames(noise(5, 5))
    with pytest.raises(conecl.Error, match="gaussian"):
        conecl.FilterChain("gausian")
    assert "median" in [kind.name for kind in conecl.list_filters()]


def test_measuring() -> None:
    picture = noise(19, 23)
    first, second = conecl.measure(picture, "statistics histogram")
    assert first.statistics[0].mean == pytest.approx(picture.mean())
    assert first.statistics[0].deviation == pytest.approx(picture.std())
    assert second.histograms[0].counts == np.bincount(picture.ravel(), minlength=256).tolist()


def test_compare(tmp_path: Path) -> None:
    rng = np.random.default_rng(5)
    y, x = np.indices((200, 220))
    spots = zip(
        rng.uniform(0, 220, 150), rng.uniform(0, 200, 150), rng.uniform(-1, 1, 150), strict=True
    )
    scene = sum(size * np.exp(-((x - cx) ** 2 + (y - cy) ** 2) / 30) for cx, cy, size in spots)
    picture = np.clip(128 + 90 * scene, 0, 255).astype(np.uint8)
    conecl.write_image(tmp_path / "reference.png", picture[8:, 12:])

    comparer = conecl.Comparer(tmp_path / "reference.png", max_bhattacharyya=0.5)
    same = comparer.compare(picture[8:, 12:])
    assert same.bhattacharyya == pytest.approx(0, abs=1e-3) and same.accepted
    assert not comparer.compare(np.zeros((50, 50), np.uint8)).accepted
    assert conecl.compare(picture, picture, keypoints=False).matched_share is None
    with pytest.raises(TypeError, match="bins"):
        conecl.compare(picture, picture, bin=3)  # type: ignore[call-arg]
    if same.matched_share is None:
        pytest.skip("this build has no keypoints")
    moved = comparer.compare(picture)
    assert moved.shift is not None and moved.matches is not None
    assert (moved.shift.x, moved.shift.y) == pytest.approx((12, 8), abs=0.1)
    steps = np.median(moved.matches[:, 2:] - moved.matches[:, :2], axis=0)
    assert steps == pytest.approx([12, 8], abs=0.1)

"""Scans, reconstruction and alignment."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

import conecl

Floats = NDArray[np.float32]


def test_the_volume_is_the_commands(folder: Path, tmp_path: Path) -> None:
    flags = "--size 40 44 21 --voxel 1.25 --centre 1 2 3 --window hann --parker off"
    command = ["conecl", "reconstruct", str(folder), "-o", str(tmp_path / "a.mha"), *flags.split()]
    subprocess.run(command, check=True)
    expected = conecl.read_volume(tmp_path / "a.mha")
    keys = conecl.FdkKeys(
        size=(40, 44, 21), voxel=1.25, centre=np.arange(1, 4), window="hann", parker=False
    )

    volume = conecl.fdk(conecl.open_scan(folder), **keys)
    assert volume.grid == expected.grid == conecl.Grid.centred((40, 44, 21), 1.25, (1, 2, 3))
    assert_array_equal(volume, expected)
    assert volume.report is not None and volume.report.seconds > 0
    assert_array_equal(conecl.fdk(conecl.open_scan(folder, **keys)), expected)
    conecl.reconstruct(folder, tmp_path / "b.nrrd", **keys)
    assert_array_equal(conecl.read_volume(tmp_path / "b.nrrd"), expected)


def test_intensities_with_flat_and_dark(views: Floats, circle: conecl.Circle) -> None:
    rng = np.random.default_rng(2)
    flats = rng.uniform(30000, 40000, (3, *circle.shape[1:]))
    dark = rng.uniform(100, 200, circle.shape[1:])
    counts = dark + (flats.mean(axis=0) - dark) * np.exp(-views)
    expected = conecl.fdk(views, circle).voxels
    scan = conecl.Scan(counts, circle, flat=flats, dark=dark)
    assert_allclose(conecl.fdk(scan), expected, atol=1e-6, equal_nan=False)
    whole_numbers = np.rint(40000 * np.exp(-views)).astype(np.int64)
    assert_allclose(conecl.fdk(whole_numbers, circle, air=40000), expected, atol=2e-5)
    with pytest.raises(ValueError, match="flat has shape"):
        conecl.fdk(counts, circle, flat=flats[0].T)
    with pytest.raises(conecl.Error, match="exclude each other"):
        conecl.fdk(counts, circle, flat=flats, air=1)


def test_two_flats_are_blended(views: Floats, circle: conecl.Circle) -> None:
    before = np.full(circle.shape[1:], 40000.0)
    after = np.random.default_rng(2).uniform(28000, 34000, circle.shape[1:])
    counts = np.linspace(before, after, len(views)) * np.exp(-views)
    scan = conecl.Scan(counts, circle, flat=before, flat_after=after)
    assert_allclose(conecl.fdk(scan), conecl.fdk(views, circle), atol=1e-6, equal_nan=False)
    with pytest.raises(conecl.Error, match="flat_after is given without flat"):
        conecl.fdk(counts, circle, flat_after=after)


def test_slices_are_those_of_the_whole(views: Floats, circle: conecl.Circle) -> None:
    whole = conecl.fdk(views, circle)
    part = conecl.fdk(views, circle, slices=range(11, 18))
    assert_allclose(part, whole[11:18], atol=1e-6, equal_nan=False)
    assert part.grid.origin[2] == pytest.approx(whole.grid.origin[2] + 11 * whole.grid.spacing[2])
    with pytest.raises(ValueError, match="consecutive"):
        conecl.fdk(views, circle, slices=range(0, 1000))


def test_projections_are_indexed_as_an_array(folder: Path) -> None:
    lazy = conecl.open_scan(folder).projections
    array = np.asarray(lazy)
    assert (lazy.shape, lazy.dtype) == (array.shape, np.dtype(np.uint16))
    assert_array_equal(array[7], conecl.read_image(sorted(folder.rglob("*.tif"))[7]))
    for index in (
        -1,
        np.s_[::-7, 3],
        np.s_[5, :, 2],
        np.s_[[4, 2], :, [9, 8]],
        np.s_[..., 1],
        np.s_[:0],
    ):
        assert_array_equal(lazy[index], array[index], strict=True)
    with pytest.raises(IndexError):
        lazy[90]


def test_align_finds_what_was_simulated(folder: Path) -> None:
    scan = conecl.open_scan(folder, centre_offset_px=0)
    found = conecl.align(scan, find_roll=False)
    assert found.centre_offset_px == pytest.approx(1.5, abs=0.1)
    assert found.roll_uncertainty_deg == 0
    automatic = conecl.open_scan(folder, centre_offset_px="auto")
    assert_allclose(found.geometry.vectors, automatic.geometry.vectors, atol=0.01)
    assert_allclose(
        conecl.fdk(scan, found.geometry, size=40), conecl.fdk(automatic, size=40), atol=2e-4
    )


def test_mistakes_name_their_cause(views: Floats, circle: conecl.Circle) -> None:
    with pytest.raises(conecl.Error, match="Did you mean 'hann'"):
        conecl.fdk(views, circle, window="han")  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="Did you mean 'voxel'"):
        conecl.fdk(views, circle, voxels=1)  # type: ignore[call-arg]
    with pytest.raises(TypeError, match="roll_deg does not apply"):
        conecl.fdk(views, circle, roll_deg=1)  # type: ignore[call-arg]
    with pytest.raises(TypeError, match="either grid"):
        conecl.fdk(views, circle, grid=conecl.Grid(8), size=8)
    with pytest.raises(TypeError, match="need a geometry"):
        conecl.fdk(views)
    with pytest.raises(ValueError, match=r"\(views, rows, columns\) = \(60, 41, 47\)"):
        conecl.fdk(views.swapaxes(1, 2), circle)
    with pytest.raises(conecl.Error, match="swapped"):
        circle.replace(source_to_detector=200)
    with pytest.raises(conecl.Error, match="no such file"):
        conecl.open_scan("absent")

"""Meshes, lines, and the files of volumes and pictures."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import conecl

CENTRE = np.array([3.0, -2.0, 1.0])


@pytest.fixture(scope="module")
def ball() -> conecl.Volume:
    """Zero at 8 mm from CENTRE, on a grid that differs along every axis."""
    grid = conecl.Grid.centred((41, 33, 29), (0.5, 0.6, 0.7), CENTRE)
    points = np.moveaxis(np.indices(grid.shape)[::-1], 0, -1) * grid.spacing + grid.origin
    return conecl.Volume(np.float32(8 - np.linalg.norm(points - CENTRE, axis=-1)), grid)


def test_a_ball_is_meshed_in_millimetres(ball: conecl.Volume, tmp_path: Path) -> None:
    mesh = conecl.marching_cubes(ball, 0)
    assert_allclose(np.linalg.norm(mesh.vertices - CENTRE, axis=1), 8, atol=0.01)
    assert_allclose(mesh.normals, (mesh.vertices - CENTRE) / 8, atol=0.01)
    assert mesh.measure().volume == pytest.approx(4 / 3 * np.pi * 8**3, rel=0.01)
    assert conecl.marching_cubes(ball, -2.5, open=True).measure().volume is None

    conecl.write_volume(tmp_path / "ball.nrrd", ball)
    assert_array_equal(conecl.marching_cubes(tmp_path / "ball.nrrd", 0).vertices, mesh.vertices)
    conecl.write_mesh(tmp_path / "ball.ply", mesh)
    assert_array_equal(conecl.read_mesh(tmp_path / "ball.ply").triangles, mesh.triangles)
    with pytest.raises(conecl.Error, match="level"):
        conecl.marching_cubes(ball, 100)


def test_mesh_steps_leave_the_original(ball: conecl.Volume) -> None:
    mesh = conecl.marching_cubes(ball, 0, normals="none")
    before = mesh.measure()
    assert mesh.normals.shape == (0, 3)
    assert mesh.smoothed(method="laplacian").measure().area < before.area
    assert 400 < len(mesh.simplified(500).triangles) <= 500
    assert mesh.measure() == before
    speck = np.vstack([mesh.triangles, np.arange(3) + len(mesh.vertices)])
    dirty = conecl.Mesh(np.vstack([mesh.vertices, np.eye(3)]), speck)
    assert dirty.without_small_components(keep_largest=1).measure() == before
    picture = mesh.render(64)
    assert picture.shape == (64, 64) and picture[32, 32] != picture[0, 0]
    with pytest.raises(conecl.Error):
        conecl.Mesh(np.eye(3), [[0, 1, 3]])


def test_lines(tmp_path: Path) -> None:
    (tmp_path / "lines.txt").write_text("0 0 0 4 4 4\n-5 1 2 50 1 2\n")
    segments = conecl.read_segments(tmp_path / "lines.txt")
    expected = np.zeros((5, 6, 7), np.uint8)
    expected[range(5), range(5), range(5)] = expected[2, 1, :] = 1
    assert_array_equal(conecl.voxelize_lines(segments, (7, 6, 5)).voxels, expected, strict=True)
    diagonal, row = conecl.trace_lines(segments.tolist(), (7, 6, 5))
    assert diagonal.tolist() == [[i] * 3 for i in range(5)]
    assert row.tolist() == [[x, 1, 2] for x in range(7)]
    for wrong in (0.5, 2**32):
        with pytest.raises(ValueError, match="whole numbers"):
            conecl.voxelize_lines([[0, 0, 0, 1, 1, wrong]], 4)


@pytest.mark.parametrize("name", ["v.mha", "v.nii.gz", "v.nrrd"])
def test_a_volume_reads_back_with_its_grid(name: str, ball: conecl.Volume, tmp_path: Path) -> None:
    conecl.write_volume(tmp_path / name, ball)
    back = conecl.read_volume(tmp_path / name)
    assert_array_equal(back, ball)
    assert_allclose(
        back.grid.origin + back.grid.spacing, ball.grid.origin + ball.grid.spacing, 1e-6
    )
    conecl.write_volume(tmp_path / name, ball, output_type="uint16", output_range=(-10, 10))
    assert_allclose(conecl.read_volume(tmp_path / name), ball, atol=2e-4, equal_nan=False)


@pytest.mark.parametrize(("name", "dtype"), [("a.png", "u1"), ("a.png", ">u2"), ("a.tif", "f4")])
def test_a_picture_reads_back(name: str, dtype: str, tmp_path: Path) -> None:
    picture = np.random.default_rng(3).integers(0, 256, (9, 13)).astype(dtype).T
    conecl.write_image(tmp_path / name, picture)
    assert_array_equal(conecl.read_image(tmp_path / name), picture)
    colour = np.dstack([picture, picture[::-1], 255 - picture]).astype(dtype)[..., ::-1]
    conecl.write_image(tmp_path / name, colour)
    assert_array_equal(conecl.read_image(tmp_path / name), colour)

"""Geometry from ASTRA and RTK. Projections are made here, from those tools' documentation alone."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose
from numpy.typing import NDArray

import conecl

Array = NDArray[Any]
ROWS, COLUMNS = 56, 70
ANGLES = np.linspace(0, 2 * np.pi, 90, endpoint=False)
BALL, RADIUS, DENSITY = np.array([7.0, -4.0, 3.0]), 6.0, 0.02


def through_ball(source: Array, rays: Array) -> Array:
    along = np.sum(rays * (BALL - source), axis=-1) / np.linalg.norm(rays, axis=-1)
    inside = RADIUS**2 - np.sum((BALL - source) ** 2, axis=-1) + along**2
    return np.asarray(2 * DENSITY * np.sqrt(np.maximum(inside, 0)))


def check_views(geometry: conecl.Geometry, views: list[Array], centre: Array = BALL) -> None:
    ours = conecl.project([conecl.Ellipsoid(centre, RADIUS, DENSITY)], geometry).read()
    assert ours.max(axis=(1, 2)).min() > RADIUS * DENSITY
    assert_allclose(ours, views, atol=1e-6)


def check_ball(voxels: Array, first: Array, spacing: Array) -> None:
    """`voxels[k, j, i]` lies at `first + (i, j, k) * spacing` in the other tool's axes."""
    points = np.moveaxis(np.indices(voxels.shape)[::-1], 0, -1) * spacing + first
    distance = np.linalg.norm(points - BALL, axis=-1)
    assert voxels[distance < RADIUS - 2].mean() == pytest.approx(DENSITY, rel=0.01)
    near = distance < RADIUS + 2
    assert_allclose(np.average(points[near], axis=0, weights=voxels[near]), BALL, atol=0.03)


def astra_cone_vec() -> dict[str, Any]:
    """Source, detector centre, pixel (0, 0) to (0, 1), and pixel (0, 0) to (1, 0)."""
    sin, cos, zero = np.sin(ANGLES), np.cos(ANGLES), 0 * ANGLES
    vectors = [300 * sin, -300 * cos, zero, -200 * sin, 200 * cos, zero]
    vectors += [1.1 * cos, 1.1 * sin, zero, zero, zero, zero + 0.9]
    counts = {"DetectorRowCount": ROWS, "DetectorColCount": COLUMNS}
    return {"type": "cone_vec", **counts, "Vectors": np.column_stack(vectors)}


@pytest.mark.parametrize("unit", [1, 0.01])
def test_astra_cone_vec(unit: float) -> None:
    proj_geom = astra_cone_vec()
    vectors = proj_geom["Vectors"]
    vectors[:, 3:6] += 1.5 * vectors[:, 6:9] - 4 * vectors[:, 9:12]
    row, column = np.indices((ROWS, COLUMNS))[..., None] + 0.5
    sinograms = np.stack(
        [
            through_ball(s, d + (column - COLUMNS / 2) * u + (row - ROWS / 2) * v - s)
            for s, d, u, v in vectors.reshape(-1, 4, 3)
        ],
        axis=1,
    )
    low, high = np.array([-4, -15, -8]), np.array([18, 6, 13])
    window = {f"WindowMin{axis}": end for axis, end in zip("XYZ", low, strict=True)}
    window |= {f"WindowMax{axis}": end for axis, end in zip("XYZ", high, strict=True)}
    vol_geom = {"GridColCount": 44, "GridRowCount": 35, "GridSliceCount": 30, "option": window}

    geometry = conecl.Geometry.from_astra(proj_geom, unit=unit)
    grid = conecl.Grid.from_astra(vol_geom, unit=unit)
    volume = conecl.fdk(sinograms.transpose(1, 0, 2), geometry, grid=grid)
    spacing = (high - low) / [44, 35, 30]
    assert volume.shape == (30, 35, 44)
    check_ball(volume.voxels * unit, low + spacing / 2, spacing)
    assert_allclose(geometry.to_astra()["Vectors"], vectors * unit)


def test_astra_window_under_each_spelling() -> None:
    counts = {f"Grid{side}Count": 10 for side in ("Col", "Row", "Slice")}
    window = {f"Window{end}{axis}": at for axis in "XYZ" for end, at in (("Min", 1), ("Max", 2))}
    for spelling in ("option", "options", "Option", "Options"):
        grid = conecl.Grid.from_astra({**counts, spelling: window})
        assert_allclose(grid.spacing, 0.1)
        assert_allclose(grid.origin, 1.05)


def test_astra_cone() -> None:
    cone = {
        "type": "cone",
        "DetectorSpacingX": 1.1,
        "DetectorSpacingY": 0.9,
        "DetectorRowCount": ROWS,
        "DetectorColCount": COLUMNS,
        "ProjectionAngles": ANGLES,
        "DistanceOriginSource": 300,
        "DistanceOriginDetector": 200,
    }
    assert_allclose(conecl.Geometry.from_astra(cone).vectors, astra_cone_vec()["Vectors"])
    with pytest.raises(ValueError, match="fanflat"):
        conecl.Geometry.from_astra(cone | {"type": "fanflat"})


def test_astra_parallel() -> None:
    proj_geom = astra_cone_vec() | {"type": "parallel3d_vec"}
    vectors = proj_geom["Vectors"]
    vectors[:, :6] *= [1 / 300] * 3 + [0] * 3
    spacing = {"DetectorSpacingX": 1.1, "DetectorSpacingY": 0.9}
    circle = proj_geom | spacing | {"type": "parallel3d", "ProjectionAngles": ANGLES}
    assert_allclose(conecl.Geometry.from_astra(circle).to_astra()["Vectors"], vectors, atol=1e-12)

    vectors[:, 2:6] += [0.3, 3, -2, 1]
    row, column = np.indices((ROWS, COLUMNS))[..., None] + 0.5
    views = [
        through_ball(d + (column - COLUMNS / 2) * u + (row - ROWS / 2) * v, ray)
        for ray, d, u, v in vectors.reshape(-1, 4, 3)
    ]
    check_views(conecl.Geometry.from_astra(proj_geom), views)


def test_astra_cylinder() -> None:
    flat = astra_cone_vec()
    row, column = np.indices((ROWS, COLUMNS))[..., None] + 0.5
    fan = (column - COLUMNS / 2) * 1.1 / 500
    views = [
        through_ball(s, np.cos(fan) * (d - s) + np.sin(fan) * u * 500 / 1.1 + (row - ROWS / 2) * v)
        for s, d, u, v in flat["Vectors"].reshape(-1, 4, 3)
    ]
    vectors = np.column_stack([flat["Vectors"], np.full(len(ANGLES), 500)])
    proj_geom = flat | {"type": "cyl_cone_vec", "Vectors": vectors}
    geometry = conecl.Geometry.from_astra(proj_geom)
    check_views(geometry, views)
    assert geometry.to_astra()["type"] == "cyl_cone_vec"
    assert_allclose(geometry.to_astra()["Vectors"], vectors)
    vectors[:, 12] = 400
    with pytest.raises(ValueError, match="curve about the source"):
        conecl.Geometry.from_astra(proj_geom)


def turn(axis: int, angle: float) -> Array:
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(4)
    matrix[a, a] = matrix[b, b] = np.cos(angle)
    matrix[b, a], matrix[a, b] = np.sin(angle), -np.sin(angle)
    return matrix


@pytest.mark.parametrize("flipped", [False, True])
def test_rtk_matrices(flipped: bool) -> None:
    to_axis, to_detector, source_offset, offset = 300, 500, np.array([1, 0.5]), np.array([2, -3])
    spacing, direction = np.array([1.1, 0.9]), np.diag([1, -1 if flipped else 1])
    origin = direction @ [-40, -22]
    on_detector = (
        origin + np.moveaxis(np.indices((ROWS, COLUMNS))[::-1], 0, -1) * spacing @ direction
    )
    points = np.dstack([on_detector + offset, np.full((ROWS, COLUMNS), to_axis - to_detector)])
    source = np.array([*source_offset, to_axis])
    shift, to_source = np.eye(3), np.eye(4)
    shift[:2, 2], to_source[:2, 3] = source_offset - offset, -source_offset
    magnify = np.array([[-to_detector, 0, 0, 0], [0, -to_detector, 0, 0], [0, 0, 1, -to_axis]])
    matrices, images = [], []
    for gantry in ANGLES:
        rotation = turn(2, -0.02) @ turn(1, -gantry)
        matrices.append(shift @ magnify @ to_source @ rotation)
        back = rotation[:3, :3]
        images.append(through_ball(source @ back, (points - source) @ back))

    geometry = conecl.Geometry.from_rtk(
        matrices, spacing=spacing, origin=origin, direction=direction, columns=COLUMNS, rows=ROWS
    )
    first, voxel = np.array([-4, -15, -8]), np.array([0.5, 0.6, 0.7])
    grid = conecl.Grid.from_rtk((44, 35, 30), voxel, first)
    theirs = conecl.fdk(images, geometry, grid=grid).to_rtk()
    assert theirs.shape == (30, 35, 44)
    check_ball(theirs, first, voxel)


@pytest.mark.parametrize(
    ("to_detector", "radius"), [(0, 0), (100, 100)], ids=["parallel", "curved"]
)
def test_rtk_beams_and_detectors(to_detector: float, radius: float, tmp_path: Path) -> None:
    to_axis, lift, offset = 60, 1.5, np.array([4, -3])
    spacing, origin = np.array([1.1, 0.9]), np.array([-40, -22])
    places = origin + offset + np.moveaxis(np.indices((ROWS, COLUMNS))[::-1], 0, -1) * spacing
    u, v, shift, to_source = places[..., 0], places[..., 1], np.eye(3), np.eye(4)
    shift[:2, 2], to_source[1, 3] = [0, lift] - offset, -lift
    if radius:
        start = np.array([0, lift, to_axis])
        rays = np.dstack([radius * np.sin(u / radius), v - lift, -radius * np.cos(u / radius)])
        magnify = np.array([[-to_detector, 0, 0, 0], [0, -to_detector, 0, 0], [0, 0, 1, -to_axis]])
    else:
        start, rays, magnify = np.dstack([u, v, 0 * u]), np.array([0, 0, -1]), np.eye(4)[[0, 1, 3]]
    matrices, views, elements = [], [], ""
    for gantry in (0, 70, 200):
        rotation = turn(2, -np.radians(3)) @ turn(0, -np.radians(10)) @ turn(1, -np.radians(gantry))
        matrices.append(shift @ magnify @ to_source @ rotation)
        views.append(through_ball(start @ rotation[:3, :3], rays @ rotation[:3, :3]))
        numbers = " ".join(map(str, matrices[-1].ravel()))
        elements += f"<Projection><GantryAngle>{gantry}</GantryAngle><Matrix>{numbers}</Matrix>"
        elements += "</Projection>"
    common = {
        "SourceToIsocenterDistance": to_axis,
        "SourceToDetectorDistance": to_detector,
        "RadiusCylindricalDetector": radius,
        "SourceOffsetY": lift,
        "ProjectionOffsetX": offset[0],
        "ProjectionOffsetY": offset[1],
        "InPlaneAngle": 3,
        "OutOfPlaneAngle": 10,
    }
    elements += "".join(f"<{name}>{value}</{name}>" for name, value in common.items())
    file, root = tmp_path / "geometry.xml", "RTKThreeDCircularGeometry"
    file.write_text(f'<{root} version="3">{elements}</{root}>')
    grid = conecl.Grid((COLUMNS, ROWS, 3), (*spacing, 1), (*origin, 0))
    conecl.write_volume(tmp_path / "proj.mha", conecl.Volume(views, grid))

    centre = BALL[[0, 2, 1]] * [1, -1, 1]
    check_views(conecl.open_scan(file).geometry, views, centre)
    images: dict[str, Any] = dict(spacing=spacing, origin=origin, columns=COLUMNS, rows=ROWS)
    check_views(conecl.Geometry.from_rtk(matrices, radius=radius, **images), views, centre)
    with pytest.raises(ValueError if radius else conecl.Error, match="about (a|the) source"):
        conecl.Geometry.from_rtk(matrices, radius=90, **images)


def test_rtk_gantry_angle_is_ours_with_rows_from_the_bottom() -> None:
    magnify = np.array([[-500, 0, 0, 0], [0, -500, 0, 0], [0, 0, 1, -300]])
    matrices = [magnify @ turn(1, -gantry) for gantry in ANGLES]
    theirs = conecl.Geometry.from_rtk(matrices, spacing=2, columns=COLUMNS, rows=ROWS)
    ours = conecl.Circle(
        source_to_axis=300, source_to_detector=500, pixel=2, columns=COLUMNS, rows=ROWS, views=90
    )
    assert_allclose(theirs.vectors, ours.vectors * ([1] * 9 + [-1] * 3), atol=1e-9)
    again = conecl.Geometry.from_matrices(ours.matrices, pixel=2, columns=COLUMNS, rows=ROWS)
    assert_allclose(again.vectors, ours.vectors, atol=1e-9)

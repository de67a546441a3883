"""The differentiable FDK beside conecl.fdk, and its transpose, in every geometry."""

from typing import Any

import numpy as np
import pytest
import torch
from numpy.typing import NDArray

import conecl
import conecl.torch

Floats = NDArray[np.float32]
CIRCLE = conecl.Circle(
    source_to_axis=120, source_to_detector=240, pixel=2, columns=64, rows=56, views=90
)
GRID = conecl.Grid.centred((30, 28, 24), 1, (1, -1, 0.5))


def wobbling() -> conecl.Geometry:
    """Each view has its own distance from the axis, and its own lean."""
    vectors = CIRCLE.vectors.reshape(-1, 4, 3).copy()
    angles = np.linspace(0, 2 * np.pi, len(vectors), endpoint=False)[:, None]
    vectors[:, 3] += 0.002 * np.sin(angles) * vectors[:, 0]
    vectors[:, 0] *= 1 + 0.1 * np.cos(2 * angles)
    return conecl.Geometry(vectors, columns=64, rows=56)


PARALLEL = CIRCLE.replace(beam="parallel", pixel=1)
GEOMETRIES = {
    "circle": CIRCLE,
    "clockwise": CIRCLE.replace(angles=-np.arange(0, 360, 4), row_offset_px=2.5),
    "short": CIRCLE.replace(angles=np.arange(0, 220, 3)),
    "half-fan": CIRCLE.replace(centre_offset_px=24),
    "other half-fan": CIRCLE.replace(centre_offset_px=-24),
    "parallel": PARALLEL.replace(angles=np.arange(0, 180, 3)),
    "parallel half-fan": PARALLEL.replace(centre_offset_px=24),
    "parallel laminography": PARALLEL.replace(elevation_deg=30),
    "shifted axis": CIRCLE.replace(axis_offset=22),
    "laminography": CIRCLE.replace(elevation_deg=30),
    "steep laminography": CIRCLE.replace(elevation_deg=60),
    "slightly rolled": CIRCLE.replace(roll_deg=3),
    "rolled": CIRCLE.replace(roll_deg=12),
    "rolled half-fan": CIRCLE.replace(roll_deg=2, centre_offset_px=24),
    "sideways": CIRCLE.replace(roll_deg=90),
    "sideways and rolled": CIRCLE.replace(roll_deg=-80),
    "curved": CIRCLE.replace(detector="curved"),
    "curved and short": CIRCLE.replace(detector="curved", angles=np.arange(0, 220, 3)),
    "wobbling": wobbling(),
}


def views_of_blobs(geometry: conecl.Geometry) -> Floats:
    """Two Gaussians, which are smooth so that the two kinds of interpolation nearly agree."""
    source, middle, across, down = geometry.vectors.reshape(-1, 1, 1, 4, 3).transpose(3, 0, 1, 2, 4)
    _, rows, columns = geometry.shape
    v, u = np.indices((rows, columns))[..., None]
    v, u = v - (rows - 1) / 2, u - (columns - 1) / 2
    ahead = middle - source
    if geometry.detector == "curved":
        turn = np.linalg.norm(across[0]) / np.linalg.norm(ahead[0])
        ahead, u = ahead * np.cos(turn * u), np.sin(turn * u) / turn
    pixels = source + ahead + u * across + v * down
    rays = pixels - source if geometry.beam == "cone" else ahead
    rays = rays / np.linalg.norm(rays, axis=-1, keepdims=True)
    views = np.zeros(geometry.shape, np.float32)
    for centre, sigma in (((5, -3, 2), 4), ((-6, 5, -3), 3)):
        squared_miss = np.sum(np.cross(pixels - centre, rays) ** 2, axis=-1)
        views += 0.05 * sigma * np.exp(-squared_miss / (2 * sigma**2))
    return views


def both_volumes(
    views: Floats, geometry: conecl.Geometry, grid: conecl.Grid, place: torch.device, **keys: Any
) -> tuple[Floats, Floats]:
    found = conecl.torch.Fdk(geometry, grid, **keys)(torch.tensor(views, device=place))
    wanted = conecl.fdk(views, geometry, grid=grid, extend_edges=False, **keys)
    return found.cpu().numpy(), wanted.voxels


def distance(found: Floats, wanted: Floats) -> float:
    return float(np.linalg.norm(found - wanted) / np.linalg.norm(wanted))


@pytest.mark.parametrize("name", GEOMETRIES)
def test_it_agrees_with_fdk(name: str, place: torch.device) -> None:
    found, wanted = both_volumes(views_of_blobs(GEOMETRIES[name]), GEOMETRIES[name], GRID, place)
    assert distance(found, wanted) < 0.012
    # The mean hides the interpolation, and shows a smaller fault in the weights.
    assert found.mean() == pytest.approx(wanted.mean(), rel=0.0015)


def assert_transposed(geometry: conecl.Geometry, place: torch.device) -> None:
    views = torch.randn(geometry.shape, device=place, requires_grad=True)
    volume = conecl.torch.Fdk(geometry, GRID)(views)
    # The volume itself makes the products large, and noise makes them sensitive to every voxel.
    for other in (volume.detach(), torch.randn_like(volume)):
        (back,) = torch.autograd.grad(volume, views, other, retain_graph=True)
        gap = (volume.double() * other).sum() - (views.double() * back).sum()
        assert abs(gap) < 1e-5 * volume.norm() * other.norm()


@pytest.mark.parametrize("name", GEOMETRIES)
def test_its_gradient_is_its_transpose(name: str, place: torch.device) -> None:
    assert_transposed(GEOMETRIES[name], place)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        *(("circle", {"window": name}) for name in ("shepp-logan", "cosine", "hamming", "hann")),
        ("circle", {"cutoff": 0.4}),
        ("short", {"parker": False}),
        ("half-fan", {"half_fan": False}),
        ("uneven", {"angular_weights": False}),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore::conecl.ResultWarning")
def test_keys_do_what_they_do_in_fdk(name: str, keys: dict[str, Any], place: torch.device) -> None:
    uneven = CIRCLE.replace(angles=np.r_[0:180:3, 180:360:9])
    geometry = GEOMETRIES.get(name, uneven)
    views = conecl.project(conecl.sample_phantom(14), geometry).read()
    found, wanted = both_volumes(views, geometry, GRID, place, **keys)
    plain = conecl.fdk(views, geometry, grid=GRID, extend_edges=False).voxels
    assert distance(found, wanted) < 0.3 * distance(plain, wanted)


@pytest.mark.parametrize("unit", [1, 1e-3])
def test_unequal_voxels_in_any_unit(unit: float, place: torch.device) -> None:
    geometry = conecl.Geometry(CIRCLE.vectors * unit, columns=64, rows=56)
    grid = conecl.Grid.centred(24, np.multiply((0.8, 1.2, 0.9), unit))
    assert distance(*both_volumes(views_of_blobs(CIRCLE), geometry, grid, place)) < 0.012


def test_a_subset_is_a_scan_of_its_own(place: torch.device) -> None:
    views = torch.rand(55, 56, 64, device=place)
    short = conecl.torch.Fdk(CIRCLE.replace(angles=np.arange(0, 220, 4)), GRID)
    torch.testing.assert_close(
        conecl.torch.Fdk(CIRCLE, GRID, subset=range(55))(views), short(views)
    )


def test_each_batch_of_views_has_its_own_factors(
    place: torch.device, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("conecl.torch._filtering._PADDED_PIXELS_AT_ONCE", 1 << 16)
    vectors = [CIRCLE.replace(roll_deg=view / 4).vectors[view] for view in range(61)]
    geometry = conecl.Geometry(vectors, columns=64, rows=56)
    assert distance(*both_volumes(views_of_blobs(geometry), geometry, GRID, place)) < 0.012
    assert_transposed(geometry, place)


def test_what_it_cannot_do_is_named() -> None:
    with pytest.raises(conecl.Error, match="follows a helix"):
        conecl.torch.Fdk(CIRCLE.replace(angles=np.arange(0, 720, 4), feed_per_turn=20), GRID)
    with pytest.raises(conecl.Error, match="cutoff"):
        conecl.torch.Fdk(CIRCLE, GRID, cutoff=2)
    with pytest.raises(TypeError, match="extend_edges does not apply"):
        conecl.torch.Fdk(CIRCLE, GRID, extend_edges=True)  # type: ignore[call-arg]
    with pytest.raises(TypeError, match="takes a conecl.Geometry and then a conecl.Grid"):
        conecl.torch.Fdk(GRID, CIRCLE)  # type: ignore[arg-type]


def test_fine_voxels_are_warned_of() -> None:
    with pytest.warns(conecl.ResultWarning, match="a voxel is 0.5 of a pixel"):
        conecl.torch.Fdk(CIRCLE, conecl.Grid.centred(8, 0.5))


def test_fdks_warnings_point_at_the_caller() -> None:
    with pytest.warns(conecl.ResultWarning, match="degrees") as caught:
        conecl.torch.Fdk(CIRCLE, GRID, subset=range(30))
    assert caught[0].filename == __file__

"""The keys of beams, detectors and orbits, against rays made here from the manual's formulas."""

import copy
import json
import pickle
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose
from numpy.typing import NDArray

import conecl

Array = NDArray[Any]
COLUMNS, ROWS, VIEWS = 31, 26, 7
BALL, RADIUS = np.array([5.0, -4.0, 3.0]), 9.0
CONE = {"source_to_axis": 60, "source_to_detector": 100}
SHARED = {"pixel": (2.1, 1.7), "first_angle": 20, "centre_offset_px": 2.5, "row_offset_px": -1.5}
KINDS: dict[str, dict[str, Any]] = {
    "parallel": {"beam": "parallel", "arc": 180, "roll_deg": 7},
    "curved": {**CONE, "detector": "curved", "arc": 360},
    "helix": {**CONE, "feed_per_turn": 8, "arc": -700},
    "curved helix": {**CONE, "detector": "curved", "feed_per_turn": -8, "arc": 700},
    "laminography": {**CONE, "elevation_deg": 35, "arc": 360, "roll_deg": 7},
    "parallel laminography": {"beam": "parallel", "elevation_deg": -25, "arc": 360},
    "shifted axis": {**CONE, "axis_offset": 6, "arc": 360},
    "shifted parallel helix": {
        "beam": "parallel",
        "axis_offset": 6,
        "feed_per_turn": 8,
        "arc": 500,
    },
}
each_kind = pytest.mark.parametrize("keys", [SHARED | k for k in KINDS.values()], ids=list(KINDS))


def expected_views(keys: dict[str, Any]) -> Array:
    """The ball's chords."""
    degrees = keys["first_angle"] + keys["arc"] * np.arange(VIEWS) / VIEWS
    e, r = np.radians([keys.get("elevation_deg", 0), keys.get("roll_deg", 0)])
    row, column = np.indices((ROWS, COLUMNS))[..., None]
    right = (column - (COLUMNS - 1) / 2 - keys["centre_offset_px"]) * keys["pixel"][0]
    down = (row - (ROWS - 1) / 2 - keys["row_offset_px"]) * keys["pixel"][1]
    z, chords = np.array([0, 0, 1]), []
    for angle in degrees:
        sin, cos = np.sin(np.radians(angle)), np.cos(np.radians(angle))
        u0 = np.array([cos, sin, 0])
        forward = -np.array([sin, -cos, 0]) * np.cos(e) - z * np.sin(e)
        v0 = np.cross(forward, u0)
        u, v = u0 * np.cos(r) + v0 * np.sin(r), v0 * np.cos(r) - u0 * np.sin(r)
        rise = keys.get("feed_per_turn", 0) * (angle - (degrees[0] + degrees[-1]) / 2) / 360
        start = keys.get("axis_offset", 0) * u0 + rise * z
        if keys.get("beam") == "parallel":
            start, ray = start + right * u + down * v, forward
        else:
            start, far = start - keys["source_to_axis"] * forward, keys["source_to_detector"]
            ray = far * forward + right * u + down * v
            if keys.get("detector") == "curved":
                ray = far * (np.cos(right / far) * forward + np.sin(right / far) * u) + down * v
        miss = np.linalg.norm(np.cross(BALL - start, ray), axis=-1) / np.linalg.norm(ray, axis=-1)
        chords.append(2 * np.sqrt(np.maximum(RADIUS**2 - miss**2, 0)))
    assert np.min(np.max(chords, axis=(1, 2))) > RADIUS
    return np.array(chords)


def views_in(geometry: conecl.Geometry) -> Array:
    return conecl.project([conecl.Ellipsoid(BALL, RADIUS, 1)], geometry).read()


def circle_of(keys: dict[str, Any]) -> conecl.Circle:
    return conecl.Circle(**keys, columns=COLUMNS, rows=ROWS, views=VIEWS)


@pytest.fixture
def stack(tmp_path: Path) -> Path:
    np.save(tmp_path / "stack.npy", np.zeros((VIEWS, ROWS, COLUMNS), np.float32))
    return tmp_path / "stack.npy"


def run(*words: object, **keys: Any) -> str:
    flags = [f"--{k.replace('_', '-')}={','.join(map(str, np.ravel(v)))}" for k, v in keys.items()]
    command = ["conecl", *map(str, words), *flags]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@each_kind
def test_a_circle_and_its_copies_have_the_manuals_rays(keys: dict[str, Any]) -> None:
    circle = circle_of(keys)
    kinds: dict[str, Any] = {"beam": circle.beam, "detector": circle.detector}
    same = [
        circle,
        circle.replace(),
        copy.deepcopy(circle),
        pickle.loads(pickle.dumps(circle)),
        conecl.Geometry(circle.vectors, columns=COLUMNS, rows=ROWS, **kinds),
        conecl.Geometry.from_astra(circle.to_astra()),
    ]
    if circle.detector == "flat":
        matrices = -3 * circle.matrices
        same.append(conecl.Geometry.from_matrices(matrices, pixel=5, columns=COLUMNS, rows=ROWS))
    for geometry in same:
        assert_allclose(views_in(geometry), expected_views(keys), atol=1e-4)


@each_kind
def test_flags_and_files_give_those_rays(keys: dict[str, Any], stack: Path) -> None:
    file = stack.with_name("scan.toml")
    facts = json.loads(run("inspect", stack, "-o", file, "--json", **keys))
    for key in keys.keys() & facts.keys():
        assert facts[key] == pytest.approx(keys[key])
    assert (facts["source_to_axis"] is None) == (facts["beam"] == "parallel")
    assert_allclose(views_in(conecl.open_scan(file).geometry), expected_views(keys), atol=1e-4)

    some = conecl.open_scan(file, every=2, skip_views=[0]).geometry
    assert isinstance(some, conecl.Circle)
    assert_allclose(views_in(some.replace()), expected_views(keys)[2::2], atol=1e-4)


@each_kind
def test_lists_of_views_give_those_rays(keys: dict[str, Any], stack: Path) -> None:
    circle, file = circle_of(keys), stack.with_name("views.txt")
    np.savetxt(file, circle.vectors)
    scan = conecl.open_scan(stack, vectors=file, beam=circle.beam, detector=circle.detector)
    assert_allclose(views_in(scan.geometry), expected_views(keys), atol=1e-4)
    if circle.detector == "flat":
        np.savetxt(file, circle.matrices.reshape(-1, 12))
        pixel: dict[str, Any] = {"pixel": 2.1} if circle.beam == "cone" else {}
        scan = conecl.open_scan(stack, matrices=file, **pixel)
        assert_allclose(views_in(scan.geometry), expected_views(keys), atol=1e-4)


@each_kind
def test_simulate_writes_the_scan_of_its_flags(keys: dict[str, Any], tmp_path: Path) -> None:
    keys = keys | {"pixel": 2}
    run("simulate", "-o", tmp_path, columns=COLUMNS, rows=ROWS, views=VIEWS, radius=12, **keys)
    scan, circle = conecl.open_scan(tmp_path), circle_of(keys)
    assert (scan.geometry.beam, scan.geometry.detector) == (circle.beam, circle.detector)
    assert_allclose(scan.geometry.vectors, circle.vectors)
    assert_allclose(scan.projections, conecl.project(conecl.sample_phantom(12), circle))


def test_contradictions_are_named(stack: Path) -> None:
    def refuses(match: str, **keys: Any) -> None:
        with pytest.raises(conecl.Error, match=match):
            conecl.open_scan(stack, **keys)

    refuses("beam is parallel, but a curved detector", beam="parallel", detector="curved", pixel=1)
    refuses("Did you mean 'parallel'", beam="paralel")
    refuses("elevation_deg: 90 is impossible", elevation_deg=90)
    refuses("spans 178 degrees", **CONE, detector="curved", pixel=10)
    wrapped = np.arange(VIEWS) * 80 % 360
    refuses("jump from 320 to 40 at view 5", **CONE, pixel=1, feed_per_turn=5, angles=wrapped)
    refuses("views is 6", **CONE, pixel=1, feed_per_turn=5, views=VIEWS - 1)
    with pytest.warns(conecl.ResultWarning, match="magnification of 1.667"):
        conecl.open_scan(
            stack, source_to_axis=60, source_to_detector=100, pixel=1, beam="parallel", arc=180
        )
    with pytest.warns(conecl.ResultWarning, match="most parallel scans cover 180"):
        conecl.open_scan(stack, pixel=1, beam="parallel")
    with pytest.warns(conecl.ResultWarning, match="most helices cover more"):
        conecl.open_scan(stack, source_to_axis=60, source_to_detector=100, pixel=1, feed_per_turn=5)
    with pytest.raises(TypeError, match="needs source_to_axis"):
        circle_of({"pixel": 1})

    file = stack.with_name("views.txt")
    cone, parallel = (circle_of(SHARED | KINDS[kind]) for kind in ("helix", "parallel"))
    np.savetxt(file, cone.vectors)
    for key in ("feed_per_turn", "elevation_deg", "axis_offset"):
        refuses(f"{key} does not apply here.*vectors", vectors=file, **{key: 1})
    refuses("views.txt.*no tangent", vectors=file, detector="curved")
    np.savetxt(file, parallel.to_astra()["Vectors"])
    refuses("start with the rays' direction", vectors=file, beam="parallel")
    np.savetxt(file, cone.matrices.reshape(-1, 12))
    refuses("beam is parallel, but.*a cone beam", matrices=file, pixel=1, beam="parallel")
    refuses("detector is curved, but.*a flat detector", matrices=file, pixel=1, detector="curved")
    np.savetxt(file, parallel.matrices.reshape(-1, 12))
    refuses("beam is cone, but.*a parallel beam", matrices=file, beam="cone")


def test_a_plain_circle_has_only_the_keys_that_a_scan_takes(tmp_path: Path) -> None:
    circle = conecl.Circle(
        source_to_axis=300, source_to_detector=600, pixel=2, columns=9, rows=7, views=5
    )
    assert len(circle.keys) == 7
    assert circle.replace(feed_per_turn=3).keys["feed_per_turn"] == 3
    np.save(tmp_path / "views.npy", np.zeros(circle.shape, np.float32))
    scan = conecl.open_scan(files=tmp_path / "views.npy", **circle.keys)
    assert scan.geometry.shape == circle.shape


def test_another_beam_needs_its_own_pixel() -> None:
    cone = conecl.Circle(
        source_to_axis=60, source_to_detector=120, pixel=2, columns=COLUMNS, rows=ROWS, views=VIEWS
    )
    with pytest.raises(TypeError, match="pitch at the object"):
        cone.replace(beam="parallel")
    assert cone.replace(beam="parallel", pixel=1).keys["pixel"] == (1, 1)
    assert cone.replace(beam="cone").keys == cone.keys

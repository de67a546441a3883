"""What is found from the images: the keys that may be "auto", and --auto."""

import subprocess
import tomllib
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import conecl

KNOWN: dict[str, Any] = dict(source_to_axis=300, source_to_detector=600, pixel=2)
BALLS = [
    conecl.Ellipsoid((4, -2, 3), (13, 9, 11), 0.02, 20),
    conecl.Ellipsoid((9, 1, 7), 3, 0.05),
    conecl.Ellipsoid((-2, -5, -1), 3, 0.04),
]


@pytest.fixture(scope="module")
def sideways(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A backward short scan on its side, with a dark border and a small object."""
    circle = conecl.Circle(**KNOWN, columns=72, rows=60, views=100, arc=-250, centre_offset_px=2.4)
    views = conecl.project(BALLS, circle, air=40000, photons=1e5).read()
    views[:, :, :6] //= 20
    path = tmp_path_factory.mktemp("auto") / "views.npy"
    np.save(path, np.ascontiguousarray(np.rot90(views, axes=(1, 2))))
    return path


def run(scan: Path, command: str) -> subprocess.CompletedProcess[str]:
    known = "--source-to-axis 300 --source-to-detector 600 --pixel 2"
    words = ["conecl", *command.split(), "--files", str(scan), *known.split()]
    return subprocess.run(words, capture_output=True, text=True, cwd=scan.parent, check=False)


def test_auto_finds_the_scan_and_its_record_repeats_it(sideways: Path, tmp_path: Path) -> None:
    conecl.reconstruct(sideways, tmp_path / "a.npy", auto=True, **KNOWN)
    (path,) = tmp_path.glob("*.toml")
    record = tomllib.loads(path.read_text())
    assert record["projections"]["quarter_turns"] == 1
    assert record["corrections"]["crop_px"] == [6, 0, 66, 60]
    assert record["geometry"]["arc"] == pytest.approx(-250, abs=1)
    assert record["geometry"]["centre_offset_px"] == pytest.approx(2.4, abs=0.2)

    volume = np.load(tmp_path / "a.npy")
    assert max(volume.shape) < 40
    assert record["volume"]["centre"] == pytest.approx([4, -2, 3], abs=1.5)
    whole = sum(4 / 3 * np.pi * np.prod(np.full(3, e.radii, float)) * e.attenuation for e in BALLS)
    assert volume.sum() == pytest.approx(whole, rel=0.05)
    conecl.reconstruct(path, tmp_path / "b.npy")
    assert np.array_equal(volume, np.load(tmp_path / "b.npy"))


def test_each_key_is_found_alone(sideways: Path) -> None:
    scan = conecl.open_scan(sideways, quarter_turns="auto", arc="auto", **KNOWN)
    assert scan.geometry.shape == (100, 60, 72)
    assert isinstance(scan.geometry, conecl.Circle)
    assert scan.geometry.keys["angles"][-1] == pytest.approx(-247.5, abs=1)
    assert scan.geometry.keys["centre_offset_px"] == 0
    with pytest.raises(ValueError, match="open_scan"):
        conecl.fdk(scan, crop_px="auto")
    said = run(sideways, "align --quarter-turns 1 --arc -250 --crop-px auto").stderr
    assert "found: crop_px = [6, 0, 66, 60]" in said


def test_a_stated_offset_picks_the_turn(sideways: Path) -> None:
    for offset, turns in ((2.4, 1), (-2.4, 3)):
        said = run(sideways, f"reconstruct --auto --dry-run --centre-offset-px={offset}").stderr
        assert f"found: quarter_turns = {turns}" in said


def test_the_volume_holds_a_pin_that_single_views_lose(tmp_path: Path) -> None:
    circle = conecl.Circle(**KNOWN, columns=80, rows=80, views=240)
    body = [
        conecl.Ellipsoid((0, 0, -14), (16, 10, 12), 0.04),
        conecl.Ellipsoid((6, 2, -12), 3, 0.05),
    ]
    pin = conecl.Ellipsoid((3, 0, 10), (0.7, 0.7, 18), 0.04)
    np.save(tmp_path / "s.npy", conecl.project([*body, pin], circle, air=4e4, photons=1e4).read())
    conecl.reconstruct(tmp_path / "s.npy", tmp_path / "v.mha", auto=True, **KNOWN)
    grid = conecl.read_volume(tmp_path / "v.mha").grid
    assert 22 < grid.origin[2] + (grid.size[2] - 1) * grid.spacing[2] < 36


def test_auto_keeps_stated_values_even_defaults(sideways: Path) -> None:
    flags = "--arc 250 --centre-offset-px 0 --centre 0 0 0"
    said = run(sideways, f"reconstruct --auto --dry-run {flags}").stderr
    assert "found: quarter_turns = 3" in said  # Only upside down does it turn forward.
    assert "angles 0 to 247.5 degrees; centre offset 0 px" in said
    assert "sized from the field of view" in said
    said = run(sideways, "reconstruct --auto --dry-run --quarter-turns 0").stderr
    assert "found: quarter_turns" not in said
    assert "100 views of 60 x 72" in said


@pytest.mark.parametrize("command", ["reconstruct --dry-run", "align"])
def test_a_bad_fit_names_its_cause(sideways: Path, command: str) -> None:
    assert "lie on its side" in run(sideways, f"{command} --arc -250").stderr
    command += " --quarter-turns 1 --crop-px 6 0 66 60"
    assert "do not fit an arc of 360 degrees" in run(sideways, command).stderr
    assert "try --arc -250" in run(sideways, f"{command} --arc 250").stderr
    assert "; try" not in run(sideways, f"{command} --arc -250").stderr


def test_what_cannot_be_told_is_refused_or_warned_of(tmp_path: Path) -> None:
    circle = conecl.Circle(**KNOWN, columns=48, rows=48, views=40)
    ball = conecl.project([conecl.Ellipsoid((0, 0, 0), 15, 0.02)], circle, air=4e4, photons=1e4)
    path = tmp_path / "ball.npy"
    np.save(path, ball.read())
    for key in ("arc", "quarter_turns"):
        with pytest.raises(conecl.Error, match=f'{key} is "auto", but this scan cannot tell'):
            conecl.open_scan(path, **{**KNOWN, key: "auto"})
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        conecl.open_scan(path, auto=True, **KNOWN)
    said = " ".join(str(warning.message) for warning in heard)
    assert "cannot tell arc" in said
    assert "cannot tell quarter_turns" in said

"""`conecl project`, against Projector and the scans that it reads back."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import conecl

GRID = conecl.Grid.centred((40, 36, 30), 0.8, (1, -2, 0.5))
VOXELS = np.random.default_rng(2).uniform(0, 0.04, GRID.shape).astype(np.float32)
SCAN = """[projections]
files = "absent_*.tif"
columns = 41
rows = 47
views = 30
[geometry]
source_to_axis = 300
source_to_detector = 600
pixel = [2, 1.8]
arc = 360
"""


@pytest.fixture(autouse=True)
def inputs(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    conecl.write_volume("v.mha", conecl.Volume(VOXELS, GRID))
    Path("like.toml").write_text(SCAN)


def attempt(words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["conecl", *words.split()], capture_output=True, text=True, check=False)


def project(words: str) -> dict[str, Any]:
    outcome = attempt(f"project {words} --json")
    assert outcome.returncode == 0, outcome.stderr
    return dict(json.loads(outcome.stdout))


def check_scan(path: str) -> conecl.Scan:
    scan = conecl.open_scan(path)
    wanted = conecl.Projector(scan.geometry, GRID).forward(VOXELS)
    assert wanted.max() > 0.5
    assert_allclose(scan.projections, wanted, atol=2e-5, equal_nan=False)
    return scan


@pytest.mark.parametrize("output", ["out", "out.npy", "p_%03d.tif"])
def test_the_stack_is_stored_as_the_scan_is(output: str) -> None:
    keys = "--quarter-turns 1 --mirror true --every 2 --feed-per-turn 9 --centre-offset-px 2"
    result = project(f"v.mha --like like.toml -o {output} {keys}")
    assert [result[key] for key in ("views", "rows", "columns", "warnings")] == [30, 47, 41, []]
    geometry = check_scan(result["scan_file"]).geometry
    whole = conecl.Circle(
        source_to_axis=300,
        source_to_detector=600,
        pixel=(2, 1.8),
        columns=47,
        rows=41,
        views=30,
        feed_per_turn=9,
        centre_offset_px=2,
    )
    assert_allclose(geometry.vectors, whole.vectors[::2])


def test_subsets_change_neither_values_nor_noise() -> None:
    command = "v.mha --like like.toml --views 90 --arc 360"
    assert project(f"{command} -o exact.npy")["subsets"] == 1
    project(f"{command} -o whole.npy --air 40000 --photons 1e4")
    assert project(f"{command} -o parts.npy --air 40000 --photons 1e4 --memory 2M")["subsets"] > 1
    whole, expected = np.load("whole.npy").astype(float), np.exp(-np.load("exact.npy"))
    assert_allclose(np.load("parts.npy"), whole, atol=1)
    scores = (whole / 40000 - expected) / np.sqrt(expected / 1e4)
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.02)


def test_an_offset_is_found_in_the_images_and_those_are_never_replaced(folder: Path) -> None:
    project(f"v.mha --like {folder} -o out --centre-offset-px auto")
    circle = check_scan("out").geometry
    assert isinstance(circle, conecl.Circle)
    assert circle.keys["centre_offset_px"] == pytest.approx(1.5, abs=0.1)
    for words, fault in {
        f"--like {folder} -o {folder}": "did not make",
        "--like out -o out": "would overwrite",
        "--like out -o v.mha": "would overwrite",
        "--like out -o out.jpg": "out.jpg",
        "--like like.toml -o more --roll-deg auto": "no images to find it in",
    }.items():
        outcome = attempt(f"project v.mha {words}")
        assert (outcome.returncode, fault in outcome.stderr) == (1, True), outcome.stderr
    project("v.mha --like like.toml -o out")
    assert len(check_scan("out").projections) == 30


def test_rtk_images_keep_their_origin() -> None:
    common = "<SourceToIsocenterDistance>300</SourceToIsocenterDistance>"
    common += "<SourceToDetectorDistance>600</SourceToDetectorDistance>"
    common += "".join(f"<Projection><GantryAngle>{a}</GantryAngle></Projection>" for a in (0, 70))
    root = "RTKThreeDCircularGeometry"
    Path("g.xml").write_text(f'<{root} version="3">{common}</{root}>')
    images = conecl.Grid((41, 47, 2), (2, 1.8, 1), (-30, -50, 0))
    conecl.write_volume("proj.mha", conecl.Volume(np.zeros(images.shape, np.float32), images))
    vectors = conecl.open_scan("g.xml").geometry.vectors
    for output in ("out", "out.mha"):
        scan = check_scan(project(f"v.mha --like g.xml -o {output}")["scan_file"])
        assert_array_equal(scan.geometry.vectors, vectors)
    assert conecl.read_volume("out.mha").grid == images


def test_units_and_places() -> None:
    def warnings(words: str) -> str:
        return " ".join(project(f"{words} --like like.toml -o out")["warnings"])

    conecl.write_volume("hu.mha", conecl.Volume((VOXELS / 0.02 - 1) * 1000, GRID))
    assert "Hounsfield" in warnings("hu.mha")
    assert warnings("hu.mha --water 0.02") == ""
    check_scan("out")
    conecl.write_volume("grey.mha", conecl.Volume((VOXELS * 5000).astype(np.uint8), GRID))
    assert "does not seem to be in 1/mm" in warnings("grey.mha")
    assert "outside the beam" in warnings("v.mha --centre 0,0,200")
    conecl.write_volume("corner.mha", conecl.Volume(VOXELS, conecl.Grid(GRID.size, 0.8)))
    assert "beside the axis" in warnings("corner.mha")

    np.save("v.npy", VOXELS)
    assert "no voxel size" in warnings("v.npy")
    assert warnings("v.npy --voxel 0.8 --centre 1,-2,0.5") == ""
    check_scan("out")
    conecl.reconstruct("out", "made.npy", size=(9, 8, 7), voxel=2, centre=(1, 0, 0))
    placed = project("made.npy --like like.toml -o out")["volume"]
    assert (placed["voxel"], placed["origin"]) == ([2, 2, 2], [-7, -7, -6])

    np.save("v.npy", np.where(VOXELS > 0.039, np.nan, VOXELS))
    assert "not finite" in attempt("project v.npy --like like.toml -o nan.mha").stderr
    assert not Path("nan.mha").exists()


def test_the_benchmark_gives_its_figures() -> None:
    outcome = attempt("bench projector --size 24 --pixels 20 --views 5 --json")
    assert outcome.returncode == 0, outcome.stderr
    figures = json.loads(outcome.stdout)
    assert min(figures["forward_gups"], figures["adjoint_gups"]) > 0
    assert figures["adjoint_gap"] < 1e-5
    assert "cannot run" in attempt("bench projector --size 8 --views 1 --forward gpu").stderr

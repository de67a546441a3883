"""The solvers, from Python and from the command."""

import json
import subprocess
import time
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

import conecl

Floats = NDArray[np.float32]
FEW = conecl.ScanKeys(every=4, size=(24, 24, 10), voxel=2.6)


def command(*words: object) -> dict[str, Any]:
    done = subprocess.run(["conecl", *map(str, words), "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {**json.loads(done.stdout), "log": done.stderr}


def test_the_callback_sees_each_iteration_and_can_stop(
    views: Floats, circle: conecl.Circle
) -> None:
    seen: list[tuple[conecl.Iteration, conecl.Volume]] = []

    def watch(iteration: conecl.Iteration) -> None:
        seen.append((iteration, iteration.volume))
        if iteration.number == 3:
            raise StopIteration

    volume = conecl.solve(views, circle, size=24, method="cgls", iterations=9, callback=watch)
    assert [(one.number, one.count) for one, _ in seen] == [(1, 9), (2, 9), (3, 9)]
    assert seen[0][0].residual > seen[1][0].residual > seen[2][0].residual > 0
    assert_array_equal(seen[2][1], volume)
    assert volume.report is not None
    assert (volume.report.method, volume.report.iterations) == ("cgls", 3)
    with pytest.raises(ValueError, match="only during the callback"):
        _ = seen[0][0].volume
    with pytest.raises(ZeroDivisionError):
        conecl.solve(views, circle, size=24, method="sirt", callback=lambda _: 1 / 0)


def test_a_first_guess_goes_on_where_a_run_ended(views: Floats, circle: conecl.Circle) -> None:
    keys = conecl.SolveKeys(size=30, voxel=4, method="sirt", water=0.02, extend_edges=False)
    keys["iterations"] = 2
    half = conecl.solve(views, circle, **keys)
    again = conecl.solve(views, circle, start=half, **keys)
    keys["iterations"] = 4
    assert_allclose(again, conecl.solve(views, circle, **keys), atol=0.1, equal_nan=False)
    with pytest.raises(ValueError, match="start has shape"):
        conecl.solve(views, circle, start=np.zeros((2, 2, 2)), **keys)


def test_fdk_is_the_default_and_takes_no_other_method(folder: Path) -> None:
    assert_array_equal(conecl.solve(folder, size=20), conecl.fdk(folder, size=20))
    with pytest.raises(ValueError, match=r"conecl\.solve"):
        conecl.fdk(conecl.open_scan(folder, method="tv"))


def test_the_command_filters_meshes_and_records(folder: Path, tmp_path: Path) -> None:
    flags = ["--method", "tv", "--every", 4, "--size", 24, "--water", 0.02]
    assert not command("reconstruct", folder, *flags, "--dry-run")["output"]
    plain = command("reconstruct", folder, *flags, "-o", tmp_path / "a.nrrd")
    assert "residual" in plain["log"] and 0 < plain["residual"] < 0.2 and plain["penalty"] > 0
    volume = conecl.read_volume(tmp_path / "a.nrrd")
    assert volume.voxels.min() == -1000 and volume.voxels.max() > 0

    record = tomllib.loads(Path(plain["record"]).read_text())["reconstruction"]
    assert (record["method"], record["iterations"]) == ("tv", plain["iterations"])
    command("reconstruct", plain["record"], "-o", tmp_path / "b.mha")
    assert_allclose(conecl.read_volume(tmp_path / "b.mha"), volume, atol=1e-2, equal_nan=False)

    more = ["--filter", "gaussian:sigma=1", "--mesh", tmp_path / "c.ply", "--level", -500]
    meshed = command("reconstruct", folder, *flags, *more, "-o", tmp_path / "c.npy")
    smooth = conecl.filter(volume, "gaussian:sigma=1")
    assert_allclose(np.load(tmp_path / "c.npy"), smooth, atol=1e-2, equal_nan=False)
    triangles = len(conecl.marching_cubes(smooth, level=-500).triangles)
    assert meshed["mesh"]["triangles"] == triangles > 0


def test_a_sweep_shows_other_strengths(folder: Path, tmp_path: Path) -> None:
    def picture(strengths: str) -> NDArray[Any]:
        flags = ["--method", "tv", "--every", 4, "--size", 24, "--sweep", f"strength={strengths}"]
        words = ["conecl", "preview", folder, *flags, "-o", tmp_path / "s.png"]
        subprocess.run([*map(str, words)], check=True)
        return conecl.read_image(tmp_path / "s.png")

    assert not np.array_equal(picture("0.2:1:0.8"), picture("4:5:1"))


@pytest.mark.parametrize("method", ["cgls", "tv"])
def test_a_stopped_run_goes_on_from_its_checkpoint(
    folder: Path, tmp_path: Path, method: Any
) -> None:
    keys = conecl.ScanKeys(**FEW, method=method, iterations=10)
    output = tmp_path / "v.mha"
    waited: list[float] = []

    def stop_after_a_checkpoint(share: float) -> None:
        if 0.25 < share < 0.35 and not waited:
            waited.append(share)
            time.sleep(1.1)  # Then one is due.
        if share > 0.55:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        conecl.reconstruct(folder, output, progress=stop_after_a_checkpoint, **keys)
    assert not output.exists()
    flags = ["--every", 4, "--size", 24, 24, 10, "--voxel", 2.6, "--method", method, "--resume"]
    with pytest.raises(AssertionError, match="iterations was 10"):
        command("reconstruct", folder, *flags, "--iterations", 11, "-o", output)

    (checkpoint,) = tmp_path.glob(".v.mha.draft/*/solver.bin")
    whole = checkpoint.read_bytes()
    checkpoint.write_bytes(whole[:-4])
    with pytest.raises(AssertionError, match="wrong length"):
        command("reconstruct", folder, *flags, "--iterations", 10, "-o", output)
    checkpoint.write_bytes(whole)

    resumed = command("reconstruct", folder, *flags, "--iterations", 10, "-o", output)
    assert 4 <= resumed["resumed_iterations"] <= 6
    conecl.reconstruct(folder, tmp_path / "whole.mha", **keys)
    assert_array_equal(conecl.read_volume(output), conecl.read_volume(tmp_path / "whole.mha"))
    assert not list(tmp_path.glob(".*"))

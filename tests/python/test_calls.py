"""Progress, cancelling, threads, errors, and the package itself."""

import ast
import logging
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

import conecl
from conecl import _core

Floats = NDArray[np.float32]


def test_progress_rises_to_one_on_the_calling_thread(views: Floats, circle: conecl.Circle) -> None:
    seen: list[tuple[float, int]] = []
    conecl.fdk(views, circle, progress=lambda share: seen.append((share, threading.get_ident())))
    shares, threads = zip(*seen, strict=True)
    assert list(shares) == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert set(threads) == {threading.get_ident()}


def test_raising_in_progress_cancels(folder: Path, tmp_path: Path) -> None:
    def refuse(share: float) -> None:
        raise LookupError("enough")

    volume = conecl.fdk(folder)
    for call in (
        lambda: conecl.fdk(folder, progress=refuse),
        lambda: conecl.align(folder, progress=refuse),
        lambda: conecl.reconstruct(folder, tmp_path / "v.mha", progress=refuse),
        lambda: conecl.marching_cubes(volume, progress=refuse),
        lambda: conecl.write_volume(tmp_path / "v.mha", volume, progress=refuse),
    ):
        with pytest.raises(LookupError, match="enough"):
            call()
    assert not (tmp_path / "v.mha").exists()
    assert_array_equal(conecl.fdk(folder), volume)


def test_another_thread_runs_and_ctrl_c_stops_the_call() -> None:
    circle = conecl.Circle(
        source_to_axis=300, source_to_detector=600, pixel=2, columns=47, rows=41, views=20000
    )
    views = np.broadcast_to(
        np.pad(np.ones((1, 1, 17), np.float32), [(0, 0), (0, 0), (15, 15)]), circle.shape
    )
    out = np.full((512, 256, 256), np.nan, np.float32)
    started = threading.Event()

    def interrupt() -> None:
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    # With this interval, the thread can only run when the call gives up the lock of its own accord.
    interval = sys.getswitchinterval()
    thread = threading.Thread(target=interrupt)
    thread.start()
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(KeyboardInterrupt):
            conecl.fdk(
                views,
                circle,
                size=out.shape[::-1],
                voxel=0.05,
                out=out,
                progress=lambda _: started.set(),
            )
    finally:
        sys.setswitchinterval(interval)
        thread.join()
    assert np.isnan(out[-1]).all()


def test_ctrl_c_stops_calls_that_take_no_progress() -> None:
    noise = np.random.default_rng(0).random((1024, 1024), np.float32)
    mesh = conecl.marching_cubes(noise[:8, :64].reshape(8, 8, 8), 0.5)
    # Each would run for many minutes.
    for call in (
        lambda: mesh.smoothed(2_000_000_000),
        lambda: conecl.filter(noise, "median:size=255"),
    ):
        interrupt = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            interrupt.start()
            call()
        interrupt.join()


def test_threads_share_a_device(views: Floats, circle: conecl.Circle) -> None:
    expected = conecl.fdk(views, circle).voxels
    with ThreadPoolExecutor(3) as pool:
        volumes = list(pool.map(lambda scale: conecl.fdk(views * scale, circle), (1, 2, 4)))
    for scale, volume in zip((1, 2, 4), volumes, strict=True):
        np.testing.assert_allclose(volume, expected * scale, atol=1e-6, equal_nan=False)


def test_a_forked_child_is_refused_instead_of_hanging() -> None:
    script = """
import os, conecl
conecl.devices()
if os.fork() == 0:
    try:
        conecl.voxelize_lines([], 4)
    except conecl.Error as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert b"spawn" in subprocess.check_output([sys.executable, "-W", "ignore", "-c", script])


def test_notes_are_logged_and_warnings_point_at_the_caller(
    views: Floats, circle: conecl.Circle, caplog: pytest.LogCaptureFixture
) -> None:
    too_short = circle.replace(angles=circle.keys["angles"][:20])
    with caplog.at_level(logging.INFO, "conecl"), pytest.warns(conecl.ResultWarning) as caught:
        conecl.fdk(views[:20], too_short)
    assert "plan:" in caplog.text
    assert caught[0].filename == __file__


def test_devices() -> None:
    chosen = conecl.Device()
    assert chosen.info in conecl.devices()
    assert conecl.Device(chosen.info.index).info == chosen.info
    with pytest.raises(conecl.Error, match="no such device") as error:
        conecl.voxelize_lines([], 4, device="no such device")
    assert chosen.info.name in str(error.value)


def test_several_devices_share_the_work(views: Floats, circle: conecl.Circle) -> None:
    twice = [conecl.Device()] * 2
    volume = conecl.fdk(views, circle)
    np.testing.assert_allclose(conecl.fdk(views, circle, device=twice), volume, atol=1e-6)
    mesh, shared = (conecl.marching_cubes(volume, 0.01, device=d) for d in (None, twice))
    assert_array_equal(shared.vertices, mesh.vertices)


def test_a_message_survives_a_name_that_is_not_text() -> None:
    with pytest.raises(conecl.Error, match="caf"):
        conecl.read_volume(os.fsdecode(b"caf\xe9.mha"))


def test_the_command_comes_with_the_same_version() -> None:
    said = subprocess.check_output(["conecl", "--version"], text=True)
    assert said == f"conecl {conecl.__version__}\n"


def test_the_stub_is_that_of_the_module(tmp_path: Path) -> None:
    """To renew it: python -m nanobind.stubgen -m conecl._core -o engine/python/conecl/_core.pyi"""
    made = tmp_path / "_core.pyi"
    subprocess.run(
        [sys.executable, "-m", "nanobind.stubgen", "-m", "conecl._core", "-o", made], check=True
    )
    package = Path(conecl.__file__).parent
    assert (package / "py.typed").exists()

    def declarations(stub: Path) -> list[str]:
        nodes = ast.parse(stub.read_text()).body
        return [ast.unparse(n) for n in nodes if not isinstance(n, ast.Import | ast.ImportFrom)]

    assert declarations(package / "_core.pyi") == declarations(made)


def test_every_scan_key_is_typed() -> None:
    assert conecl.ScanKeys.__optional_keys__ == set(_core.scan_keys())

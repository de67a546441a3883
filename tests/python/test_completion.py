"""The completion scripts, run by the shells themselves."""

import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

import pytest

CASES = [
    ("conecl recon", "reconstruct"),
    ("conecl bench rab", "rabbit"),
    ("conecl reconstruct scan.toml --source-to-a", "--source-to-axis"),
    ("conecl reconstruct --window shep", "shepp-logan"),
    ("conecl mesh some", "some_volume.mha"),
    ("conecl reconstruct -o some", "some_volume.mha"),
]


def read_until(terminal: int, wanted: str) -> None:
    screen = b""
    while wanted.encode() not in screen:
        assert select.select([terminal], [], [], 60)[0], f"no {wanted!r} in {screen!r}"
        screen += os.read(terminal, 4096)


@pytest.fixture(autouse=True)
def in_a_folder_with_a_file(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "some_volume.mha").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TERM", "dumb")


def require(shell: str) -> None:
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        ("bash --norc", "source <(conecl completion bash)"),
        (
            "zsh -f",
            "conecl completion zsh >_conecl; fpath=($PWD $fpath); autoload compinit; compinit -uD",
        ),
    ],
)
def test_tab_completes(shell: str, setup: str) -> None:
    require(shell.split()[0])
    terminal, inner = pty.openpty()
    command = ["setsid", "--ctty", *shell.split()]
    with subprocess.Popen(command, stdin=inner, stdout=inner, stderr=inner) as process:
        try:
            # The function stands in for the command, and shows the line as it was completed.
            os.write(
                terminal, f'{setup}; conecl() {{ echo "<${{@: -1}}>"; }}; conecl ready\n'.encode()
            )
            read_until(terminal, "<ready>")
            for typed, word in CASES:
                os.write(terminal, f"{typed}\t\n".encode())
                read_until(terminal, f"<{word}>")
        finally:
            process.kill()
            os.close(terminal)
            os.close(inner)


def test_fish_offers_the_same() -> None:
    require("fish")
    script = "conecl completion fish | source" + "".join(f"; complete -C '{t}'" for t, _ in CASES)
    offered = subprocess.check_output(["fish", "--no-config", "-c", script], text=True)
    assert [line.split("\t")[0] for line in offered.splitlines()] == [word for _, word in CASES]

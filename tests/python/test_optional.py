"""SciPy and PyTorch stay optional. tests/adapters has the tests that need them."""

import importlib
import subprocess
import sys

import pytest

import conecl


def test_the_package_imports_neither() -> None:
    code = "import sys; sys.modules.update(scipy=None, torch=None); from conecl import *"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_missing_one_is_named(circle: conecl.Circle, monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("scipy.sparse.linalg", "torch"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "conecl.torch", raising=False)
    with pytest.raises(ModuleNotFoundError, match="conecl.torch needs PyTorch: pip install torch"):
        importlib.import_module("conecl.torch")
    with pytest.raises(ModuleNotFoundError, match="needs SciPy: pip install scipy"):
        conecl.linear_operator(conecl.Projector(circle, conecl.Grid.centred(8)))

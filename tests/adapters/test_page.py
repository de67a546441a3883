"""The examples of docs/pytorch.md, which tests/manual leaves to an interpreter that has PyTorch."""

import re
from pathlib import Path
from typing import Any

import torch


def test_the_examples_run_and_plug_and_play_beats_fdk() -> None:
    page = (Path(__file__).parents[2] / "docs/pytorch.md").read_text()
    names: dict[str, Any] = {}
    for code in re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        exec(code, names)
    errors = {name: torch.dist(names[name], names["truth"]) for name in ("start", "estimate")}
    assert errors["estimate"] < 0.5 * errors["start"]

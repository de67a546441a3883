import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray

import conecl


@pytest.fixture(scope="session")
def circle() -> conecl.Circle:
    return conecl.Circle(
        source_to_axis=300, source_to_detector=600, pixel=2, columns=47, rows=41, views=60
    )


@pytest.fixture(scope="session")
def views(circle: conecl.Circle) -> NDArray[np.float32]:
    """Line integrals of the sample phantom, which no test may change."""
    array = conecl.project(conecl.sample_phantom(18), circle).read()
    array.flags.writeable = False
    return array


@pytest.fixture(scope="session")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A scan of intensities from the command, with the axis 1.5 pixels off the middle."""
    path = tmp_path_factory.mktemp("scan")
    flags = "--size 63 --views 90 --radius 28 --air 40000 --centre-offset-px 1.5"
    subprocess.run(["conecl", "simulate", "-o", path, *flags.split()], check=True)
    return path

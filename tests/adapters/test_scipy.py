"""The projector as SciPy's LinearOperator."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.linalg import lsqr

import conecl

CIRCLE = conecl.Circle(
    source_to_axis=100, source_to_detector=200, pixel=2, columns=13, rows=9, views=12
)
GRID = conecl.Grid.centred((5, 4, 3), 1.5)


@pytest.fixture(scope="module")
def pair() -> conecl.Projector:
    return conecl.Projector(CIRCLE, GRID)


@pytest.mark.parametrize("subset", [None, [7, 2], slice(1, None, 5)])
def test_it_is_the_pair_on_flat_arrays(pair: conecl.Projector, subset: Any) -> None:
    volume = np.random.default_rng(1).random(GRID.shape)
    views = pair.forward(volume, subset=subset)
    matrix = conecl.linear_operator(pair, subset=subset)
    assert (matrix.shape, matrix.dtype) == ((views.size, volume.size), np.float32)
    assert_array_equal(matrix @ volume.ravel(), views.ravel())
    assert_array_equal(matrix.T @ views.ravel(), pair.adjoint(views, subset=subset).ravel())


def test_lsqr_equals_dense_least_squares(pair: conecl.Projector) -> None:
    matrix = conecl.linear_operator(pair)
    noise = np.random.default_rng(2).normal(size=matrix.shape[0])
    wanted = np.linalg.lstsq((matrix @ np.eye(matrix.shape[1])).astype(float), noise, rcond=None)[0]
    assert_allclose(lsqr(matrix, noise)[0], wanted, rtol=0, atol=1e-3 * abs(wanted).max())


def test_bad_input_is_named(pair: conecl.Projector) -> None:
    with pytest.raises(TypeError, match="must be a conecl.Projector"):
        conecl.linear_operator(CIRCLE)  # type: ignore[arg-type]
    with pytest.raises(ValueError, match="does not pick from the 12 views"):
        conecl.linear_operator(pair, subset=[12])
    matrix = conecl.linear_operator(pair)
    with pytest.raises(ValueError, match="[Dd]imension mismatch"):
        matrix @ np.ones(59)
    with pytest.raises(TypeError, match="real numbers, not complex"):
        matrix @ np.ones(60, complex)

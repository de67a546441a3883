import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from conecl._projector import Floats, Projector, Subset, pick_views

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator


def linear_operator(projector: Projector, *, subset: Subset = None) -> "LinearOperator":
    """The projector as a float32 matrix for SciPy's solvers, which takes `volume.ravel()`.

    It has a row for each pixel of every view, or of those in `subset`.
    """
    try:
        from scipy.sparse.linalg import LinearOperator
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "conecl.linear_operator needs SciPy: pip install scipy", name="scipy"
        ) from error
    if not isinstance(projector, Projector):
        raise TypeError(f"projector must be a conecl.Projector, not {type(projector)}")
    picked, views_shape = pick_views(projector.geometry, subset)
    volume_shape = projector.grid.shape

    def forward(volume: NDArray[Any]) -> Floats:
        return projector.forward(np.asarray(volume).reshape(volume_shape), subset=picked or None)

    def adjoint(views: NDArray[Any]) -> Floats:
        return projector.adjoint(np.asarray(views).reshape(views_shape), subset=picked or None)

    return LinearOperator(
        (math.prod(views_shape), math.prod(volume_shape)),
        matvec=lambda volume: forward(volume).ravel(),
        rmatvec=lambda views: adjoint(views).ravel(),
        dtype=np.float32,
    )

import os
from collections.abc import Callable
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conecl import _core
from conecl._calls import Listener, Progress, as_array, memory_bytes
from conecl._device import DevicesChoice, choose_devices, open_device
from conecl._device_array import DeviceArray, as_floats
from conecl._geometry import Geometry
from conecl._volume import Grid, Volume

Floats: TypeAlias = NDArray[np.float32]
Subset: TypeAlias = ArrayLike | slice | None
"""Picks views as it would from an array of them: numbers, a range, a slice or a mask."""


def _require_shape(name: str, found: tuple[int, ...], wanted: tuple[int, ...]) -> None:
    if found != wanted:
        axes = {"volume": "(z, y, x) = ", "views": "(views, rows, columns) = "}.get(name, "")
        raise ValueError(f"{name} has shape {found}, but must be {axes}{wanted}")


def pick_views(geometry: Geometry, subset: Subset) -> tuple[list[int], tuple[int, ...]]:
    """Their numbers, or none for all of them, and the shape of their array."""
    count, *image = geometry.shape
    if subset is None:
        return [], geometry.shape
    index = subset if isinstance(subset, slice) else np.atleast_1d(subset)
    if isinstance(index, np.ndarray) and index.size == 0:
        index = slice(0)  # An empty list is of floats, which are no indices.
    try:
        views = np.arange(count)[index]
    except IndexError as error:
        raise ValueError(f"subset does not pick from the {count} views: {error}") from None
    if views.ndim != 1 or views.size == 0:
        raise ValueError("subset must pick a list of one or more views")
    return views.tolist(), (len(views), *image)


def _into(
    out: object, shape: tuple[int, ...], given: NDArray[Any], fill: Callable[[Floats], None]
) -> Floats:
    """Has `fill` write to `out`, through a packed array if that has other strides."""
    if out is None:
        out = np.empty(shape, np.float32)
    if not isinstance(out, np.ndarray) or out.dtype != np.float32:
        raise TypeError("for an input on the host, out must be a NumPy array of float32")
    _require_shape("out", out.shape, shape)
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if np.may_share_memory(out, given):
        raise ValueError("out overlaps the input")
    if out.flags.c_contiguous and out.flags.aligned:
        fill(out)
    else:
        packed = np.empty(shape, np.float32)
        fill(packed)
        out[...] = packed
    return out


def _out_on_device(out: object, shape: tuple[int, ...], given: DeviceArray) -> DeviceArray:
    if out is None:
        return DeviceArray.zeros(shape, device=given.device)
    if not isinstance(out, DeviceArray):
        raise TypeError("for an input on the device, out must be a DeviceArray")
    _require_shape("out", out.shape, shape)
    if out is given:
        raise ValueError("out overlaps the input")
    return out


class Projector:
    """A matched pair: `forward` makes line integrals of a volume, and `adjoint` is its transpose.

    Volumes are indexed [z, y, x] and hold 1/mm; views are indexed [view, row, column]. Arrays of
    any real type and layout give float32 arrays, and are cut into parts that fit `memory` and
    shared among the devices. A DeviceArray gives a DeviceArray on the same device.
    """

    def __init__(
        self,
        geometry: Geometry,
        grid: Grid,
        *,
        device: DevicesChoice = None,
        memory: int | str | None = None,
    ) -> None:
        if not isinstance(geometry, Geometry) or not isinstance(grid, Grid):
            raise TypeError("a Projector takes a conecl.Geometry and then a conecl.Grid")
        self._geometry, self._grid = geometry, grid
        self._devices = choose_devices(device)
        opened = [*map(open_device, self._devices)]
        self._projector = _core.Projector.of(
            opened, geometry._native(), grid, memory_bytes(memory), Listener()
        )

    @property
    def geometry(self) -> Geometry:
        return self._geometry

    @property
    def grid(self) -> Grid:
        return self._grid

    def __repr__(self) -> str:
        size = " x ".join(map(str, self._grid.size))
        return f"<conecl.Projector: {size} voxels, {self._geometry!r}>"

    def _native(self) -> _core.Projector:
        open_device(self._devices[0])  # It refuses a forked process.
        return self._projector

    def _require_own_grid(self, grid: Grid) -> None:
        if grid == Grid(grid.size):
            return  # A Volume that was given none.
        own, tolerance = self._grid, 1e-3 * min(self._grid.spacing)
        extents = np.multiply(np.subtract(grid.spacing, own.spacing), own.size)
        shift = np.subtract(grid.origin, own.origin)
        if np.abs([extents, shift]).max() > tolerance or not np.allclose(
            grid.axes, own.axes, 0, 1e-5
        ):
            raise ValueError(
                f"the volume lies on {grid}, but the projector on {own}. "
                "To ignore its place, give its voxels"
            )

    @overload
    def forward(
        self,
        volume: DeviceArray,
        *,
        subset: Subset = None,
        out: DeviceArray | None = None,
        progress: Progress | None = None,
    ) -> DeviceArray: ...
    @overload
    def forward(
        self,
        volume: ArrayLike,
        *,
        subset: Subset = None,
        out: Floats | None = None,
        progress: Progress | None = None,
    ) -> Floats: ...
    def forward(
        self,
        volume: DeviceArray | ArrayLike,
        *,
        subset: Subset = None,
        out: DeviceArray | Floats | None = None,
        progress: Progress | None = None,
    ) -> DeviceArray | Floats:
        """The line integrals in every view, or in those of `subset`. They overwrite `out`.

        An array is read in place, so a memory map may be larger than memory.
        """
        picked, shape = pick_views(self._geometry, subset)
        native, listener = self._native(), Listener(progress)
        if isinstance(volume, DeviceArray):
            _require_shape("volume", volume.shape, self._grid.shape)
            views = _out_on_device(out, shape, volume)
            native.forward_on_device(volume._native(), views._native(), picked, listener)
            return views
        if isinstance(volume, str | os.PathLike):
            raise TypeError("volume must be an array; conecl.read_volume reads a file")
        array = as_array(volume, "volume")
        _require_shape("volume", array.shape, self._grid.shape)
        if isinstance(volume, Volume):
            self._require_own_grid(volume.grid)
        voxels = _core.Voxels.of_array(array, self._grid)
        return _into(out, shape, array, lambda to: native.forward(voxels, to, picked, listener))

    @overload
    def adjoint(
        self,
        views: DeviceArray,
        *,
        subset: Subset = None,
        out: DeviceArray | None = None,
        progress: Progress | None = None,
    ) -> DeviceArray: ...
    @overload
    def adjoint(
        self,
        views: ArrayLike,
        *,
        subset: Subset = None,
        out: Floats | None = None,
        progress: Progress | None = None,
    ) -> Floats: ...
    def adjoint(
        self,
        views: DeviceArray | ArrayLike,
        *,
        subset: Subset = None,
        out: DeviceArray | Floats | None = None,
        progress: Progress | None = None,
    ) -> DeviceArray | Floats:
        """The transpose of `forward`, which is no reconstruction. It overwrites `out`.

        With `subset`, `views` holds only those. They are copied unless they are packed float32.
        """
        picked, shape = pick_views(self._geometry, subset)
        native, listener = self._native(), Listener(progress)
        if isinstance(views, DeviceArray):
            _require_shape("views", views.shape, shape)
            volume = _out_on_device(out, self._grid.shape, views)
            native.adjoint_on_device(views._native(), volume._native(), picked, listener)
            return volume
        floats = as_floats(views, "views")
        _require_shape("views", floats.shape, shape)
        return _into(
            out, self._grid.shape, floats, lambda to: native.adjoint(floats, to, picked, listener)
        )

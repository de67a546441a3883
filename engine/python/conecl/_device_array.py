import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from conecl import _core
from conecl._calls import as_array
from conecl._device import Device, DeviceChoice, open_device


def as_floats(data: ArrayLike, name: str) -> NDArray[np.float32]:
    """Packed float32, which is a copy only if need be."""
    return np.require(as_array(data, name), np.float32, ["C", "A"])


class DeviceArray:
    """Floats that stay on a device between calls. `numpy()` or `numpy.asarray` fetches them."""

    def __init__(self, values: ArrayLike, *, device: DeviceChoice = None) -> None:
        floats = as_floats(values, "values")
        self._shape: tuple[int, ...] = floats.shape
        self._device = device if isinstance(device, Device) else Device(device)
        self._array = _core.DeviceArray.of(open_device(self._device), floats)

    @staticmethod
    def zeros(shape: int | Sequence[int], *, device: DeviceChoice = None) -> "DeviceArray":
        made = DeviceArray.__new__(DeviceArray)
        made._shape = np.broadcast_shapes(shape)
        made._device = device if isinstance(device, Device) else Device(device)
        made._array = _core.DeviceArray.zeros(open_device(made._device), math.prod(made._shape))
        return made

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[np.float32]:
        return np.dtype(np.float32)

    @property
    def device(self) -> Device:
        return self._device

    def _native(self) -> _core.DeviceArray:
        open_device(self._device)  # It refuses a forked process.
        return self._array

    def upload(self, values: ArrayLike) -> None:
        """Replaces its values by these, of the same shape."""
        floats = as_floats(values, "values")
        if floats.shape != self._shape:
            raise ValueError(f"values has shape {floats.shape}, but must be {self._shape}")
        self._native().upload(floats)

    def numpy(self) -> NDArray[np.float32]:
        """A copy in the host's memory."""
        values = np.empty(self._shape, np.float32)
        self._native().download(values)
        return values

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a DeviceArray reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<conecl.DeviceArray: {self._shape} float32 on {self._device.info.name}>"

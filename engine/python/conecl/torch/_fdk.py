from collections.abc import Mapping
from functools import partial
from typing import Literal, TypedDict, Unpack

import torch
from torch import Tensor

import conecl
from conecl import _core
from conecl._calls import Listener
from conecl._device import DevicesChoice, choose_devices, open_device
from conecl._keys import _Choice, with_keys
from conecl._projector import Subset
from conecl.torch._filtering import Filtering
from conecl.torch._linear import LinearMap, Space
from conecl.torch._projector import picked_views, projection
from conecl.torch._shared import Shared


class FdkKeys(TypedDict, total=False):
    """The keys of conecl.fdk that shape its weights and its ramp."""

    window: Literal["ram-lak", "shepp-logan", "cosine", "hamming", "hann"]
    cutoff: float
    angular_weights: _Choice
    parker: _Choice
    half_fan: _Choice


class _Steps:
    """Filtering, and then the matched adjoint, whose transpose is the forward projection."""

    def __init__(
        self,
        geometry: conecl.Geometry,
        grid: conecl.Grid,
        device: DevicesChoice,
        memory: int | str | None,
        keys: Mapping[str, object],
    ) -> None:
        settings = with_keys(_core.Settings(), keys, FdkKeys.__optional_keys__)
        options = _core.FdkOptions.of(settings, None, None, None)
        devices = choose_devices(device)
        factors = _core.factor_fdk(
            open_device(devices[0]), geometry._native(), options, grid, Listener()
        )
        filtered = conecl.Geometry._of(
            factors.pop("filtered"), factors["filtered_columns"], factors["weights"].shape[1]
        )
        self._factors = factors
        self._pair = projection(conecl.Projector(filtered, grid, device=devices, memory=memory))
        self._filterings: dict[torch.device, Filtering] = {}
        self._views = Space.of_views(geometry.shape)

    def as_map(self) -> LinearMap:
        return LinearMap(self._views, self._pair.source, self._step, self._transposed_step)

    def _filtering_on(self, device: torch.device) -> Filtering:
        if device not in self._filterings:
            self._filterings[device] = Filtering(self._factors, device)
        return self._filterings[device]

    def _step(self, views: Tensor, out: Tensor) -> None:
        self._pair.transposed_step(self._filtering_on(views.device).apply(views), out)

    def _transposed_step(self, volume: Tensor, out: Tensor) -> None:
        filtering = self._filtering_on(volume.device)
        filtered = volume.new_empty(filtering.shape, dtype=torch.float32)
        self._pair.step(volume, filtered)
        filtering.apply_transposed(filtered, out)


class Fdk(torch.nn.Module):
    """FDK of line integrals, with an exact gradient.

    It has the weights and the ramp of conecl.fdk, but backprojects with the matched adjoint, and
    never extends edges or corrects pixels. With `subset` it reconstructs from those views alone.
    `device` is the OpenCL device that backprojects, wherever the tensors are.
    """

    def __init__(
        self,
        geometry: conecl.Geometry,
        grid: conecl.Grid,
        *,
        subset: Subset | Tensor = None,
        device: DevicesChoice = None,
        memory: int | str | None = None,
        **keys: Unpack[FdkKeys],
    ) -> None:
        super().__init__()
        if not isinstance(geometry, conecl.Geometry) or not isinstance(grid, conecl.Grid):
            raise TypeError("an Fdk takes a conecl.Geometry and then a conecl.Grid")
        picked, (_, rows, columns) = picked_views(geometry, subset)
        if picked:
            geometry = conecl.Geometry(
                geometry.vectors[picked],
                columns=columns,
                rows=rows,
                beam=geometry.beam,
                detector=geometry.detector,
            )
        self._steps = Shared(partial(_Steps, geometry, grid, device, memory, keys))

    def forward(self, views: Tensor) -> Tensor:
        """From (..., views, rows, columns) to (..., z, y, x), in 1/mm."""
        return self._steps.value.as_map()(views)

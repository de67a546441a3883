from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

import conecl
from conecl._device import DevicesChoice
from conecl._projector import Subset, pick_views
from conecl.torch._linear import LinearMap, Space
from conecl.torch._shared import Shared


def _host_floats(like: Tensor) -> Tensor:
    """The tensor itself if the library can use it, and otherwise room for its values."""
    if like.device.type == "cpu" and like.dtype == torch.float32:
        return like
    # PyTorch keeps pinned memory for the next call, and a GPU reaches it without a second copy.
    return torch.empty(like.shape, dtype=torch.float32, device="cpu", pin_memory=like.is_cuda)


def _on_host(call: Callable[..., object], given: Tensor, out: Tensor) -> None:
    source, target = _host_floats(given), _host_floats(out)
    if source is not given:
        source.copy_(given)
    call(source.numpy(force=True), out=target.numpy())
    if target is not out:
        out.copy_(target)


def picked_views(
    geometry: conecl.Geometry, subset: Subset | Tensor
) -> tuple[list[int] | None, tuple[int, ...]]:
    """Their numbers, or None for all, and their shape. The numbers are a copy, for `backward`."""
    picked, shape = pick_views(geometry, subset.tolist() if isinstance(subset, Tensor) else subset)
    return picked or None, shape


@torch.compiler.disable
def projection(pair: conecl.Projector, subset: Subset | Tensor = None) -> LinearMap:
    picked, shape = picked_views(pair.geometry, subset)
    return LinearMap(
        Space.of_volumes(pair.grid.shape),
        Space.of_views(shape),
        partial(_on_host, partial(pair.forward, subset=picked)),
        partial(_on_host, partial(pair.adjoint, subset=picked)),
    )


class Projector(torch.nn.Module):
    """A conecl.Projector for tensors. The gradient of each direction is the other one.

    `device` is the OpenCL device that does the work, wherever the tensors are.
    """

    def __init__(
        self,
        geometry: conecl.Geometry,
        grid: conecl.Grid,
        *,
        device: DevicesChoice = None,
        memory: int | str | None = None,
    ) -> None:
        super().__init__()
        self._pair = Shared(partial(conecl.Projector, geometry, grid, device=device, memory=memory))

    @property
    def geometry(self) -> conecl.Geometry:
        return self._pair.value.geometry

    @property
    def grid(self) -> conecl.Grid:
        return self._pair.value.grid

    def forward(self, volume: Tensor, *, subset: Subset | Tensor = None) -> Tensor:
        """From (..., z, y, x) to line integrals of (..., views, rows, columns)."""
        return projection(self._pair.value, subset)(volume)

    def adjoint(self, views: Tensor, *, subset: Subset | Tensor = None) -> Tensor:
        """The transpose of `forward`. With `subset`, `views` holds only those."""
        return projection(self._pair.value, subset).transposed()(views)

"""The steps of FDK before its backprojection, and their transpose, on the tensors' own device."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

from conecl.torch._resampling import resample, resample_transposed

_PADDED_PIXELS_AT_ONCE = 1 << 22


class Filtering:
    """`factors` are the FdkFactors of fdk_factors.hpp. Its tables are copied to `device`."""

    def __init__(self, factors: Mapping[str, Any], device: torch.device) -> None:
        def table(name: str) -> Tensor:
            return torch.as_tensor(factors[name], dtype=torch.float32, device=device)

        self._turns = -1 if factors["is_turned"] else 0
        self._maps = table("maps") if "maps" in factors else None
        self._weights = table("weights")
        self._ramp = table("ramp")
        self._divisors = table("divisors").view(-1, 3, 3)
        self._length = 2 * (len(self._ramp) - 1)
        views, rows, columns = self._weights.shape
        self._measured = slice(factors["first_column"], factors["first_column"] + columns)
        self.shape: tuple[int, int, int] = views, rows, factors["filtered_columns"]

    def _batches(self) -> Iterator[slice]:
        views, rows, _ = self.shape
        count = max(1, _PADDED_PIXELS_AT_ONCE // (rows * self._length))
        return (slice(first, first + count) for first in range(0, views, count))

    def _convolved(self, images: Tensor, first_column: int) -> Tensor:
        """The ramp is even, so this is its own transpose."""
        after = self._length - first_column - images.shape[-1]
        spectra = torch.fft.rfft(torch.nn.functional.pad(images, (first_column, after)))
        torch.view_as_real(spectra).mul_(self._ramp[:, None])
        rows: Tensor = torch.fft.irfft(spectra, self._length)
        return rows

    def _gains(self, batch: slice) -> Tensor:
        """What makes the adjoint's weights those of FDK."""
        v, u = (torch.arange(count, device=self._ramp.device).float() for count in self.shape[1:])
        a, b, c = self._divisors[batch, :, :, None, None].permute(1, 2, 0, 3, 4)
        x, y, z = map(torch.add, a + u * b, v[:, None] * c)
        gains: Tensor = x.square_().addcmul_(y, y).addcmul_(z, z).rsqrt_()
        return gains

    def apply(self, views: Tensor) -> Tensor:
        filtered = self._ramp.new_empty(self.shape)
        for batch in self._batches():
            images = views[batch].float()
            if self._turns:
                images = images.rot90(self._turns, (1, 2))
            if self._maps is not None:
                images = resample(images, self._maps[batch], self._weights.shape[1:])
            rows = self._convolved(images * self._weights[batch], self._measured.start)
            torch.mul(rows[..., : self.shape[2]], self._gains(batch), out=filtered[batch])
        return filtered

    def apply_transposed(self, filtered: Tensor, out: Tensor) -> None:
        level = out.mT if self._turns else out
        for batch in self._batches():
            rows = self._convolved(filtered[batch] * self._gains(batch), 0)
            images = rows[..., self._measured] * self._weights[batch]
            if self._maps is not None:
                images = resample_transposed(images, self._maps[batch], level.shape[1:])
            out[batch] = images.rot90(-self._turns, (1, 2)) if self._turns else images

"""Changes that turn a random tensor into part of a witness."""

from __future__ import annotations

import torch
from torch import Tensor

from .description import Edit


def times(factor: float) -> Edit:
    return lambda x: x * factor


def plus(term: float) -> Edit:
    return lambda x: x + term


def filled(value: float) -> Edit:
    return lambda x: torch.full_like(x, value)


def with_cells(index: object, value: float, start: Edit = torch.clone) -> Edit:
    def edit(x: Tensor) -> Tensor:
        x = start(x)
        x[index] = value
        return x

    return edit


def absorbed(dim: int, width: int = 1) -> Edit:
    """`width` ones along `dim`, then terms that each vanish when added to 1 in that type."""

    def edit(x: Tensor) -> Tensor:
        x = torch.full_like(x, 0.45 * torch.finfo(x.dtype).eps)
        x.narrow(dim, 0, width).fill_(1)
        return x

    return edit


def padded(x: Tensor) -> Tensor:
    """The same values, as a slice of rows twice as long."""
    return torch.cat([x, torch.zeros_like(x)], -1)[..., : x.shape[-1]]


def transposed(x: Tensor) -> Tensor:
    return x.mT.contiguous().mT


def channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)


def offset(x: Tensor) -> Tensor:
    """The same values, one cell into their storage."""
    return torch.cat([x.new_zeros(1), x.flatten()])[1:].view(x.shape)

"""What GPU kernels do with blocks and pointers, in whole-tensor ops."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor


def cdiv(n: int, block: int) -> int:
    return -(-n // block)


def steps(n: int, block: int, most: int = 8) -> list[slice]:
    """A loop over n cells. Its step is a multiple of `block`, and it takes at most `most` turns."""
    step = block * cdiv(n, block * most)
    return [slice(start, start + step) for start in range(0, n, step)]


def whole_blocks(n: int, block: int) -> int:
    """The cells that a loop of max(1, n // block) turns reaches."""
    return n if n < block else n - n % block


def tiles(x: Tensor, block: int, other: float = 0.0) -> Tensor:
    """Masked loads of the last axis, as f32[..., blocks, lanes]. Lanes past the end hold `other`.

    A short row gets the next power of two for its block, as in Triton.
    """
    n = x.shape[-1]
    block = min(block, 1 << (n - 1).bit_length())
    return F.pad(x.float(), (0, -n % block), value=other).unflatten(-1, (-1, block))


def row_sum(x: Tensor, block: int = 1024) -> Tensor:
    """One f32 accumulator for each lane, then a sum of the lanes. It keeps the axis."""
    return tiles(x, block).sum(-2).sum(-1, keepdim=True)


def column_sum(x: Tensor, block: int = 32) -> Tensor:
    """An f32 partial sum for each block of rows, then a second kernel that adds them."""
    return tiles(x.T, block).sum(-1).sum(-1)


def atomic_column_sum(x: Tensor, dtype: torch.dtype) -> Tensor:
    """Up to 64 programs, each of which adds its rows to a buffer of `dtype`."""
    total = torch.zeros(x.shape[1:], dtype=dtype)
    for rows in steps(len(x), 1, 64):
        total += x[rows].sum(0).to(dtype)
    return total


def product(a: Tensor, b: Tensor) -> Tensor:
    """a @ b, by blocks of the inner axis, into an f32 accumulator."""
    total = torch.zeros(*a.shape[:-1], b.shape[-1])
    for inner in steps(a.shape[-1], 64, 4):
        total += a[..., inner].float() @ b[..., inner, :].float()
    return total


def memory(x: Tensor) -> Tensor:
    """All of x's storage. Autograd does not see writes to it, as it does not see a kernel's."""
    return torch.empty(0, dtype=x.dtype).set_(x.untyped_storage())


def addresses(x: Tensor, strides: Sequence[int], start: int) -> Tensor:
    index = torch.tensor(start)
    for size, stride in zip(x.shape, strides):
        index = index[..., None] + torch.arange(size) * stride
    return index


def load(x: Tensor, strides: Sequence[int] | None = None, shift: int = 0) -> Tensor:
    """Reads x with other strides, or from a shifted pointer. Stray reads wrap round the storage."""
    cells = memory(x)
    return cells[addresses(x, strides or x.stride(), x.storage_offset() + shift) % len(cells)]


def load_as_contiguous(x: Tensor) -> Tensor:
    return load(x, [math.prod(x.shape[axis + 1 :]) for axis in range(x.ndim)])


def store(x: Tensor, values: Tensor) -> None:
    memory(x)[addresses(x, x.stride(), x.storage_offset())] = values.to(x.dtype)


def new_output(values: Tensor, dtype: torch.dtype, written: int) -> Tensor:
    """A buffer from torch.empty, of which only the first `written` cells are stored."""
    y = torch.empty(values.shape, dtype=dtype)
    y.view(-1)[:written] = values.flatten()[:written]
    return y

"""Random inputs for a kernel, and everything that one call of it gives."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import torch
from kernels.description import TYPES, Kernel, Sizes
from torch import Tensor

INTEGERS = {"i8": torch.int8, "u8": torch.uint8, "i64": torch.int64}


def number(text: str, sizes: Sizes) -> float:
    """The value of "64", "0.5", "d", "2*h" or "classes-1"."""
    named = re.fullmatch(r"(?:(\d+)\*)?([a-z]+)(-\d+)?", text)
    if named is None:
        return float(text)
    return int(named[1] or 1) * sizes[named[2]] + int(named[3] or 0)


def random_input(spec: str, sizes: Sizes) -> Tensor:
    """Normal floats, and uniform values for an integer, a bool or a range."""
    name = spec.partition("[")[0]
    extents, *limits = (
        [number(text, sizes) for text in inside.split(", ")]
        for inside in re.findall(r"\[(.*?)\]", spec)
    )
    shape = [int(extent) for extent in extents]
    if name == "bool":
        return torch.rand(shape) < 0.5
    if name in INTEGERS:
        dtype = INTEGERS[name]
        low, high = limits[0] if limits else (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
        return torch.randint(int(low), int(high) + 1, shape, dtype=dtype)
    values = torch.empty(shape).uniform_(*limits[0]) if limits else torch.randn(shape)
    return values.to(TYPES[name])


def random_inputs(kernel: Kernel, float_type: str, sizes: Sizes) -> list[Tensor]:
    return [random_input(spec, sizes) for spec in kernel.specs(float_type)]


def copies(inputs: Sequence[Tensor]) -> list[Tensor]:
    return [x.clone() for x in inputs]


def random_dy(kernel: Kernel, inputs: Sequence[Tensor]) -> Tensor | None:
    """A gradient for the output, if the kernel has a backward pass."""
    if not kernel.gradients:
        return None
    y = kernel.reference(*copies(inputs))
    return torch.randn(y.shape).to(y.dtype)


def results(
    function: Callable[..., Tensor], inputs: Sequence[Tensor], dy: Tensor | None
) -> list[Tensor]:
    """The output, and then, given dy, the gradient of each float input."""
    if dy is None:
        return [function(*inputs)]
    leaves = [x.detach().requires_grad_(x.is_floating_point()) for x in inputs]
    y = function(*leaves)
    return [y.detach(), *torch.autograd.grad(y, [x for x in leaves if x.requires_grad], dy)]

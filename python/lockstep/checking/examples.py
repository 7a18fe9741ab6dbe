"""The arguments of one call, as the harness draws them."""

from __future__ import annotations

from enum import IntFlag
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lockstep import Array
from lockstep.dtypes import dtype_of

if TYPE_CHECKING:
    from lockstep._native import RawExample


class Hazard(IntFlag):
    """What a kernel need not support, by its name in `exclude`. The bits are the harness's."""

    nan = 1
    inf = 2
    huge = 4
    strides = 8
    offsets = 16


class Layout(NamedTuple):
    order: tuple[int, ...] = ()
    """The axes from the outermost in memory to the innermost, unless they are in order."""
    pad: int = 0
    gap: int = 0
    offset: int = 0
    expanded: int = 0
    """Bit k is set if axis k has a stride of 0."""


class Input(NamedTuple):
    type: str
    shape: tuple[int, ...]
    cells: bytes
    layout: Layout

    def array(self) -> Array:
        """A read-only, row-major array of the cells."""
        return np.frombuffer(self.cells, dtype_of(self.type)).reshape(self.shape)

    def stored_shape(self) -> tuple[int, ...]:
        expanded = self.layout.expanded
        return tuple(min(n, 1) if expanded >> axis & 1 else n for axis, n in enumerate(self.shape))

    def strides(self) -> tuple[tuple[int, ...], int]:
        """The strides in cells, and how many cells the input spans with its offset."""
        layout = self.layout
        stored = self.stored_shape() if layout.expanded else self.shape
        strides = [0] * len(stored)
        stride = 1 + layout.gap
        pad = layout.pad
        for axis in reversed(layout.order or range(len(stored))):
            strides[axis] = stride if stored[axis] == self.shape[axis] else 0
            stride = stride * max(stored[axis], 1) + pad
            pad = 0
        return tuple(strides), layout.offset + stride


class Example(NamedTuple):
    sizes: tuple[int, ...]
    has_gradients: bool
    """If so, the last inputs are cotangents."""
    seed: int
    inputs: tuple[Input, ...]


def example_of(raw: RawExample) -> Example:
    sizes, has_gradients, seed, inputs = raw
    made = tuple(Input(kind, shape, cells, Layout(*laid)) for kind, shape, cells, laid in inputs)
    return Example(sizes, has_gradients, seed, made)

"""The memory of an input, with margins and gaps that show a stray read or write."""

from __future__ import annotations

import numpy as np

from lockstep import Array
from lockstep.checking.examples import Input
from lockstep.dtypes import bits_of, dtype_of

_MARGIN = 256
_ALIGNMENT = 64
_NAN_BYTE = 0xFF


class Memory:
    """The candidate may keep it, so it belongs to Python."""

    def __init__(self, given: Input) -> None:
        self.given = given
        self.dtype = dtype_of(given.type)
        self.strides, span = given.strides()
        self.block = np.full(span * self.dtype.itemsize + 2 * _MARGIN, _NAN_BYTE, np.uint8)
        self._start = _MARGIN - self.block.__array_interface__["data"][0] % _ALIGNMENT
        bits_of(self._view(self.block))[...] = bits_of(given.array())
        self._before = self.block.tobytes()

    def _view(self, block: Array) -> Array:
        size = self.dtype.itemsize
        start = self._start + self.given.layout.offset * size
        steps = [stride * size for stride in self.strides]
        return np.ndarray(self.given.shape, self.dtype, block.data, start, steps)

    def array(self) -> Array:
        return self._view(self.block)

    def storage(self) -> Array:
        """The bytes from an aligned address, which lies the layout's offset before the cells."""
        return self.block[self._start : self._start + len(self.block) - _MARGIN]

    def is_untouched(self) -> bool:
        return self.block.tobytes() == self._before

    def has_stray_write(self) -> bool:
        """Whether a byte that belongs to no cell has changed."""
        changes = self.block ^ np.frombuffer(self._before, np.uint8)
        bits_of(self._view(changes))[...] = 0
        return bool(changes.any())

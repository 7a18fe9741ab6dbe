"""Finds the cells that a runtime never wrote, in the types for which one word cannot tell.

glibc fills new memory with the byte 0x5a. The oracle knows four of them as an unwritten cell, but
one or two are an ordinary value, such as 90. So a call with such a cell is made again with another
byte, and the cell is unwritten if it follows.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable

import numpy as np
import numpy.typing as npt

from lockstep import Array
from lockstep.dtypes import bits_of

_M_PERTURB = -6
FRESH_BYTE = 0x5A
_OTHER_BYTE = 0x3C
# NumPy keeps a few freed blocks of each small size, and hands them out again without malloc.
_CACHED_BLOCKS = 7
_LEAST_UNCACHED_BYTES = 1024


def fill_cached_blocks(sizes: set[int], byte: int) -> None:
    """Makes NumPy's next arrays of these sizes in bytes start out as new memory does."""
    for size in sizes:
        if 0 < size < _LEAST_UNCACHED_BYTES:
            blocks = [np.empty(size, np.uint8) for _ in range(_CACHED_BLOCKS)]
            for block in blocks:
                block.fill(byte)


def _holds(result: Array, byte: int) -> npt.NDArray[np.bool_]:
    word = int.from_bytes(bytes([byte]) * result.itemsize, "little")
    return np.ravel(bits_of(result) == np.array(word, f"u{result.itemsize}"))


def _with_other_byte(call: Callable[[int], list[Array]]) -> list[Array]:
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_PERTURB, _OTHER_BYTE ^ 0xFF)
    try:
        return call(_OTHER_BYTE)
    finally:
        mallopt(_M_PERTURB, FRESH_BYTE ^ 0xFF)


def unwritten_cells(results: list[Array], call: Callable[[int], list[Array]]) -> bytes:
    """Their places as int64, counted through all the results.

    `call` computes the results anew, and is told the byte that new memory holds.
    """
    suspects = {
        i: _holds(x, FRESH_BYTE)
        for i, x in enumerate(results)
        if x.itemsize != 4 and bytes([FRESH_BYTE]) * x.itemsize in x.tobytes()  # a quick first look
    }
    is_filled = os.environ.get("MALLOC_PERTURB_") == str(FRESH_BYTE ^ 0xFF)
    if not is_filled or not any(cells.any() for cells in suspects.values()):
        return b""
    again = _with_other_byte(call)
    starts = np.cumsum([0, *(result.size for result in results)])
    places = [
        starts[i] + np.flatnonzero(cells & _holds(again[i], _OTHER_BYTE))
        for i, cells in suspects.items()
    ]
    return np.concatenate(places).astype(np.int64).tobytes()

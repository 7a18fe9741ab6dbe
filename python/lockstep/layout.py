"""How an input lies in memory, as Python source, so that a reproducer can say the same."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from lockstep import Array

# By the number of the arrangement, as in oracle/backends/buffer.h.
_ARRANGEMENTS = (
    "x.copy()",
    'x.copy(order="F")',
    "np.repeat(x, 2, axis=-1)[..., ::2]",
    "np.flip(np.flip(x).copy())",
    "np.pad(x, [(0, 1)] * x.ndim)[(slice(-1),) * x.ndim]",
)


def placing(arrangement: int, offset: int, order: list[int], pad: int) -> str:
    """An expression for a copy of the array `x`. An order of axes goes before the rest."""
    if order:
        stored = f"x.transpose({order}).copy()"
        if pad > 0:
            widths = [(0, 0)] * (len(order) - 1) + [(0, pad)]
            stored = f"np.pad({stored}, {widths})[..., :-{pad}]"
        return f"{stored}.transpose({[order.index(axis) for axis in range(len(order))]})"
    if arrangement > 0:
        return f"{_ARRANGEMENTS[arrangement]} if x.ndim else x.copy()"
    if offset > 0:
        return f"np.append(np.zeros({offset}, x.dtype), x)[{offset}:].reshape(x.shape)"
    return _ARRANGEMENTS[0]


@lru_cache(maxsize=1024)
def placer(expression: str) -> Callable[[Array], Array]:
    place: Callable[[Array], Array] = eval(f"lambda x: {expression}", {"np": np})
    return place

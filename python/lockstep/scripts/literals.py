"""Arrays as short statements that give the very same words."""

from __future__ import annotations

import re
import textwrap

import numpy as np

from lockstep import Array
from lockstep.dtypes import DTYPE_SOURCES, FLOATS, ML_TYPES, bits_of, type_of
from lockstep.layout import placing
from lockstep.source import array_literal

_ALWAYS_LISTED = 8
_MOST_LISTED = 512
_MOST_ODD_CELLS = 4
_LONGEST_PERIOD = 16
_MOST_NESTED_AXES = 3
_WIDTH = 100


def number_text(cell: np.generic) -> str:
    """The shortest Python number that rounds to it, or nan, inf or -inf."""
    if type_of(cell.dtype) not in FLOATS:
        return str(cell)
    short = float(str(cell))
    return repr(short if np.array(short, cell.dtype) == cell else float(cell.item()))


def has_odd_nan(array: Array) -> bool:
    """Whether some NaN has a payload or a sign, which only its bits can say."""
    if type_of(array.dtype) not in FLOATS:
        return False
    flat = array.ravel()
    return bool((bits_of(flat)[np.isnan(flat)] != bits_of(np.array([np.nan], array.dtype))).any())


def _period(words: Array) -> int | None:
    periods = range(2, min(_LONGEST_PERIOD, words.size // 2) + 1)
    return next((p for p in periods if (words[p:] == words[:-p]).all()), None)


def _counts_up(flat: Array) -> bool:
    first = float(flat[0])
    if not first.is_integer() or abs(first) > 2**24 or flat.dtype == bool:
        return False
    counted = np.arange(int(first), int(first) + flat.size)
    is_exact = (counted == flat.astype(np.float64)).all()
    return bool(is_exact and counted.astype(flat.dtype).tobytes() == flat.tobytes())


class Library:
    """How NumPy makes an array. PyTorch is much the same."""

    module = "np"
    listed_form = "np.array({}, {})"
    full_form = "np.full({}, {}, {})"
    counted_form = "np.arange({}, {}).astype({})"
    cell_form = "{}.flat[{}]"

    def dtype(self, array: Array) -> str:
        return DTYPE_SOURCES[type_of(array.dtype)]

    def number(self, cell: np.generic) -> str:
        return re.sub("nan|inf", rf"{self.module}.\g<0>", number_text(cell))

    def nested(self, array: Array) -> str:
        if array.ndim:
            return f"[{', '.join(self.nested(np.asarray(part)) for part in array)}]"
        return self.number(array.flat[0])

    def listed(self, array: Array) -> str:
        is_nested = array.ndim <= _MOST_NESTED_AXES
        cells = self.nested(array if is_nested else array.ravel())
        made = self.listed_form.format(cells, self.dtype(array))
        return made if is_nested else f"{made}.reshape{array.shape}"

    def repeated(self, period: Array, array: Array) -> str:
        return f"np.resize({self.listed(period)}, {array.shape})"

    def patterned(self, name: str, array: Array) -> list[str] | None:
        flat, dtype = array.ravel(), self.dtype(array)
        _, firsts, counts = np.unique(bits_of(flat), return_index=True, return_counts=True)
        usual = firsts[counts.argmax()]
        odd = np.flatnonzero(bits_of(flat) != bits_of(flat)[usual])
        if odd.size <= _MOST_ODD_CELLS:
            full = self.full_form.format(array.shape, self.number(flat[usual]), dtype)
            cells = [f"{self.cell_form.format(name, i)} = {self.number(flat[i])}" for i in odd]
            return [f"{name} = {full}", *cells]
        if period := _period(bits_of(flat)):
            return [_wrapped(f"{name} = {self.repeated(flat[:period], array)}")]
        if not _counts_up(flat):
            return None
        counted = self.counted_form.format(int(flat[0]), int(flat[-1]) + 1, dtype)
        return [f"{name} = {counted}" + (f".reshape{array.shape}" if array.ndim > 1 else "")]

    def plain(self, name: str, array: Array) -> list[str] | None:
        """Returns None unless a few plain numbers say it all."""
        if array.size == 0:
            return [f"{name} = {self.full_form.format(array.shape, 0, self.dtype(array))}"]
        if has_odd_nan(array):
            return None
        if array.size > _ALWAYS_LISTED and (lines := self.patterned(name, array)):
            return lines
        return [_wrapped(f"{name} = {self.listed(array)}")] if array.size <= _MOST_LISTED else None


def _wrapped(statement: str) -> str:
    """Its only spaces after the `=` must be within brackets."""
    return textwrap.fill(
        statement, _WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


class Literals:
    """Arrays stand in the script, but for large ones without a pattern: those are in `DATA`."""

    def __init__(self) -> None:
        self.large: dict[str, Array] = {}

    def expression(self, array: Array) -> str:
        flat = array.ravel()
        if array.size > _ALWAYS_LISTED and (period := _period(bits_of(flat))):
            return f"np.resize({array_literal(flat[:period])}, {array.shape})"
        if array.size <= _MOST_LISTED:
            return array_literal(array)
        name = f"a{len(self.large)}"
        if type_of(array.dtype) in ML_TYPES:  # NumPy's files cannot name these dtypes
            self.large[name] = bits_of(array)
            return f'DATA["{name}"].view({DTYPE_SOURCES[type_of(array.dtype)]})'
        self.large[name] = array
        return f'DATA["{name}"]'

    def assign(self, name: str, array: Array) -> list[str]:
        return Library().plain(name, array) or [_wrapped(f"{name} = {self.expression(array)}")]

    def assign_placed(self, name: str, array: Array, how: str) -> list[str]:
        """`how` is an expression from lockstep.layout."""
        if is_dense(array, how):
            return self.assign(name, array)
        how = re.sub(r"\bx\b", name, how.partition(" if x.ndim")[0])
        return [*self.assign(name, array), f"{name} = {how}"]


def is_dense(array: Array, how: str) -> bool:
    """Whether the expression for a layout leaves this array as a new one is."""
    return how == placing(0, 0, [], 0) or (" if x.ndim" in how and array.ndim == 0)

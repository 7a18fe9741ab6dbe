"""The statements that hold `got` to the words that the contract allows, and no more of them than
these words need."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from lockstep import Array, Node
from lockstep.dtypes import FLOATS, bits_of, type_of
from lockstep.scripts.literals import Literals
from lockstep.wire import Payload

_ANY_NAN = 1
_PAST_32_BITS = -(2**31)
_EQUAL = "got == expected"


@dataclass
class Allowed:
    """For each cell of an output. -0 is less than +0, and a range may be empty."""

    expected: Array
    low: Array
    high: Array
    nans: Array
    """1 where any NaN will do, or else the bits of the one that will, or else 0."""

    @classmethod
    def read(cls, node: Node, payload: Payload) -> Allowed:
        expected, low, high = (payload.array(node.shape, node.dtype) for _ in range(3))
        return cls(expected, low, high, payload.array(node.shape, np.dtype(np.int32)))

    def widened(self) -> Allowed:
        """bf16 as f32."""
        expected, low, high = (x.astype(np.float32) for x in (self.expected, self.low, self.high))
        nans = np.where(self.nans == _ANY_NAN, self.nans, self.nans << 16)
        return replace(self, expected=expected, low=low, high=high, nans=nans)


def _in_order(x: Array) -> Array:
    if type_of(x.dtype) not in FLOATS:
        return x
    bits = x.view(f"i{x.itemsize}").astype(np.int64)
    return np.where(bits < 0, bits ^ (2 ** (8 * x.itemsize - 1) - 1), bits)


class _Judge:
    """Gathers the alternatives, of which a right cell meets one, and the arrays that they name."""

    def __init__(self, allowed: Allowed) -> None:
        self.allowed = allowed
        self.arrays: dict[str, Array] = {}
        self.alternatives: list[str] = []
        self.zero_rule = ""
        self.is_nan = allowed.expected != allowed.expected
        self.bits = f".view(np.uint{8 * allowed.expected.itemsize})"
        self.add_numbers()
        if type_of(allowed.expected.dtype) in FLOATS:
            self.add_zeros()
            self.add_nans()

    def add_numbers(self) -> None:
        expected, low, high = self.allowed.expected, self.allowed.low, self.allowed.high
        has_range = _in_order(low) <= _in_order(high)
        if (~has_range | ((low == expected) & (high == expected))).all():
            self.alternatives += [_EQUAL] if (~self.is_nan).any() or not expected.size else []
            return
        low, high = np.where(has_range, low, expected), np.where(has_range, high, expected)
        self.arrays.update(low=low, high=high)
        self.alternatives.append("(low <= got) & (got <= high)")
        if (~self.is_nan & ((expected < low) | (high < expected))).any():
            self.alternatives.append(_EQUAL)

    def add_zeros(self) -> None:
        """The comparisons above take one zero for the other."""
        allowed = self.allowed
        expected, low, high = map(_in_order, (allowed.expected, allowed.low, allowed.high))
        minus, plus = (((low <= zero) & (zero <= high)) | (expected == zero) for zero in (-1, 0))
        has_sign = minus != plus
        if not has_sign.any():
            return
        if not (minus & plus).any() and (np.signbit(allowed.expected) == minus)[has_sign].all():
            self.zero_rule = "np.signbit(got) == np.signbit(expected)"
        else:
            self.arrays["wrong_zero"] = np.asarray(minus.astype(np.int8) - plus.astype(np.int8))
            self.zero_rule = "np.where(np.signbit(got), -1, 1) != wrong_zero"

    def add_nans(self) -> None:
        expected, nans = self.allowed.expected, self.allowed.nans
        is_free = nans == _ANY_NAN
        if is_free.any() and (is_free == self.is_nan).all():
            self.alternatives.append("np.isnan(got) & np.isnan(expected)")
        elif is_free.any():
            self.arrays["may_be_nan"] = np.asarray(is_free)
            self.alternatives.append("np.isnan(got) & may_be_nan")
        if (self.is_nan & ~is_free).any():
            self.alternatives.append(f"got{self.bits} == expected{self.bits}")
        words = np.asarray(np.where(is_free, 0, nans)).astype(bits_of(expected).dtype)
        if ((words != 0) & (words != bits_of(expected))).any():
            self.arrays["nan"] = words.view(expected.dtype)
            self.alternatives.append(f"np.isnan(got) & (got{self.bits} == nan{self.bits})")

    def statements(self) -> list[str]:
        same_bits = f"got{self.bits} == expected{self.bits}"
        has_one_word = not self.arrays and {*self.alternatives} <= {_EQUAL, same_bits}
        has_free_zero = not self.zero_rule and (self.allowed.expected == 0).any()
        if has_one_word and not has_free_zero and (self.zero_rule or self.is_nan.any()):
            return [f"right = {same_bits}"]
        first, *others = self.alternatives
        lines = [f"right = {first}", *(f"right |= {other}" for other in others)]
        return lines + ([f"right &= (got != 0) | ({self.zero_rule})"] if self.zero_rule else [])


def _named(name: str, rest: str) -> str:
    """An expression for the name, and then for `rest` as an f-string."""
    return f'f"{name}{rest}"' if re.fullmatch(r"[\w./:]+", name) else f'{name!a} + f"{rest}"'


def judging(name: str, allowed: Allowed, literals: Literals) -> list[str]:
    """These set `right` to the cells that are, and print the first few others."""
    judge = _Judge(allowed)
    lines = literals.assign("expected", allowed.expected)
    for variable, array in judge.arrays.items():
        lines += literals.assign(variable, array)
    kind = _named(name, " is {got.dtype} {got.shape}")
    lines.append(f"assert (got.dtype, got.shape) == (expected.dtype, expected.shape), {kind}")
    if allowed.expected.dtype == np.bool_:
        lines.append("got = got.view(np.uint8)  # A byte above 1 is no bool.")
    if allowed.expected.dtype == np.int64 and any(
        (x == _PAST_32_BITS).any() for x in (allowed.expected, allowed.low)
    ):
        lines.append("got = np.where(got == got.astype(np.int32), got, -(2**31))  # past 32 bits")
    cell = _named(name, "{list(cell)}: expected {expected[cell]!s}, got {got[cell]!s}")
    listing = ["for cell in map(tuple, np.argwhere(~right)[:8].tolist()):", f"    print({cell})"]
    return [*lines, *judge.statements(), *listing]

"""Integer quotients, shifts and masks. Lockstep has none of these ops, so floats estimate them."""

from __future__ import annotations

import re
from typing import Any

import torch
from torch.utils._mode_utils import no_dispatch

from lockstep.references.aten.table import Out, lowers
from lockstep.references.graph import (
    Inexpressible,
    Node,
    Operand,
    apply,
    cast,
    scalar,
    take,
    where,
)

with no_dispatch():
    _POWERS_OF_TWO = torch.tensor([2**n for n in range(31)], dtype=torch.int32, device="cpu")


def _estimate(a: Node, b: Node) -> Node:
    """floor(a / b) for a positive `b`. The half keeps a quotient clear of the floor's steps."""
    return cast(apply("floor", (cast(a, "f32") + 0.5) / cast(b, "f32")), a.type)


def _floor_by_positive(a: Node, b: Node) -> Node:
    if a.type in ("i8", "u8"):
        return _estimate(a, b)
    rough = _estimate(a, b)
    near = rough + _estimate(a - rough * b, b)
    rest = a - near * b
    return near + cast(apply("less_equal", b, rest), a.type) - cast(apply("less", rest, 0), a.type)


def quotient(a: Node, b: Node, rounds_down: bool) -> Node:
    """The exact quotient, rounded down or else towards zero."""
    type = a.type
    if type == "i8":
        a, b = cast(a, "i32"), cast(b, "i32")
    size = apply("abs", b)
    signed = where(apply("less", b, 0), -a, a)
    floor = _floor_by_positive(signed, size)
    if not rounds_down:
        was_lowered = where(apply("less", signed, 0), apply("less", floor * size, signed), False)
        floor = floor + cast(was_lowered, floor.type)
    return cast(floor, type)


def _power_of_two(exponent: Operand, type: str) -> Node:
    if isinstance(exponent, Node):
        table = Node("const", (), "i32", (31,), data=_POWERS_OF_TWO)
        return cast(take(table, cast(exponent, "i32"), 0), type)
    if not 0 <= exponent <= 30:
        raise Inexpressible(f"it shifts by {exponent} bits, and only 0 to 30 are traced")
    return scalar(2 ** int(exponent), type)


def power(x: Operand, exponent: Operand, out: Out) -> Any:
    return (
        _power_of_two(exponent, out.type) if not isinstance(x, Node) and x == 2 else NotImplemented
    )


@lowers("bitwise_left_shift", "__lshift__")
def _shift_left(x: Operand, other: Operand, out: Out) -> Node:
    return cast(x, out.type) * _power_of_two(other, out.type)


@lowers("bitwise_right_shift", "__rshift__")
def _shift_right(x: Operand, other: Operand, out: Out) -> Node:
    divisor = _power_of_two(other, "i32")
    if out.type in ("i8", "u8"):
        return _estimate(cast(cast(x, out.type), "i32"), divisor)
    return _floor_by_positive(cast(x, out.type), cast(divisor, out.type))


def masked(x: Node, mask: int) -> Node:
    """`x & mask`, as a sum over the mask's runs of ones."""
    if mask < 0:
        return x - masked(x, ~mask)

    def above(bit: int) -> Node:
        out = Out(x.type, x.shape)
        return _shift_left(_shift_right(x, bit, out), bit, out) if bit else x

    runs = [above(run.start()) - above(run.end()) for run in re.finditer("1+", f"{mask:b}"[::-1])]
    return sum(runs[1:], runs[0]) if runs else x * 0

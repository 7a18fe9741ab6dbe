"""Comparisons, truth values and selections."""

from __future__ import annotations

import math

from lockstep.references.aten.integers import masked
from lockstep.references.aten.table import Out, lowers
from lockstep.references.graph import (
    Inexpressible,
    Node,
    Operand,
    along,
    apply,
    cast,
    iota,
    negation,
    where,
)


def _compare(op: str, a: Operand, b: Operand, type: str) -> Node:
    ordered = "u8" if type == "bool" else type
    return apply(op, cast(cast(a, type), ordered), cast(cast(b, type), ordered))


@lowers("eq")
def _eq(x: Node, other: Operand, common: str) -> Node:
    return _compare("equal", x, other, common)


@lowers("ne")
def _ne(x: Node, other: Operand, common: str) -> Node:
    return negation(_eq(x, other, common))


@lowers("lt")
def _lt(x: Node, other: Operand, common: str) -> Node:
    return _compare("less", x, other, common)


@lowers("le")
def _le(x: Node, other: Operand, common: str) -> Node:
    return _compare("less_equal", x, other, common)


@lowers("gt")
def _gt(x: Node, other: Operand, common: str) -> Node:
    return _compare("less", other, x, common)


@lowers("ge")
def _ge(x: Node, other: Operand, common: str) -> Node:
    return _compare("less_equal", other, x, common)


@lowers("isnan")
def _isnan(x: Node) -> Node:
    """An order, unlike an equality, is certain for a number that is only known within bounds."""
    return negation(apply("less_equal", cast(x, "f32"), math.inf))


@lowers("isinf")
def _isinf(x: Node) -> Node:
    return apply("equal", apply("abs", cast(x, "f32")), math.inf)


@lowers("isfinite")
def _isfinite(x: Node) -> Node:
    return apply("less", apply("abs", cast(x, "f32")), math.inf)


@lowers("logical_not")
def _not(x: Node) -> Node:
    return negation(cast(x, "bool"))


@lowers("logical_and")
def _and(x: Node, other: Operand) -> Node:
    return where(cast(x, "bool"), cast(other, "bool"), False)


@lowers("logical_or")
def _or(x: Node, other: Operand) -> Node:
    return where(cast(x, "bool"), True, cast(other, "bool"))


@lowers("logical_xor")
def _xor(x: Node, other: Operand) -> Node:
    return negation(apply("equal", cast(x, "bool"), cast(other, "bool")))


@lowers("bitwise_not")
def _bitwise_not(x: Node) -> Node:
    return _not(x) if x.type == "bool" else -1 - x


def _shared_bits(x: Operand, other: Operand, type: str) -> Node:
    """`x & other`. Between two tensors it goes bit by bit."""
    if not isinstance(x, Node):
        x, other = other, x
    if not isinstance(other, Node):
        return masked(cast(x, type), int(other))
    a, b = cast(x, type), cast(other, type)
    if type not in ("i8", "u8"):
        raise Inexpressible("between two tensors it is traced only for 8-bit integers and bools")
    parts = [where(cast(masked(b, 1 << n), "bool"), masked(a, 1 << n), 0) for n in range(8)]
    return sum(parts[1:], parts[0])


@lowers("bitwise_and")
def _bitwise_and(x: Operand, other: Operand, out: Out) -> Node:
    return _and(x, other) if out.type == "bool" else _shared_bits(x, other, out.type)


@lowers("bitwise_or")
def _bitwise_or(x: Operand, other: Operand, out: Out) -> Node:
    if out.type == "bool":
        return _or(x, other)
    return cast(x, out.type) - _shared_bits(x, other, out.type) + other


@lowers("bitwise_xor")
def _bitwise_xor(x: Operand, other: Operand, out: Out) -> Node:
    if out.type == "bool":
        return _xor(x, other)
    shared = _shared_bits(x, other, out.type)
    return (cast(x, out.type) - shared) + (cast(other, out.type) - shared)


@lowers("where")
def _where(condition: Node, x: Operand, other: Operand, out: Out) -> Node:
    return where(cast(condition, "bool"), cast(x, out.type), cast(other, out.type))


@lowers("masked_fill")
def _masked_fill(x: Node, mask: Node, value: Operand) -> Node:
    return where(mask, cast(value, x.type), x)


def _diagonals(x: Node) -> Node:
    """How far each cell of a matrix lies to the right of the main diagonal."""
    return iota(x.shape[-1]) - along(iota(x.shape[-2]), 0, 2)


@lowers("tril")
def _tril(x: Node, diagonal: int) -> Node:
    return where(apply("less_equal", _diagonals(x), diagonal), x, 0)


@lowers("triu")
def _triu(x: Node, diagonal: int) -> Node:
    return where(apply("less_equal", diagonal, _diagonals(x)), x, 0)

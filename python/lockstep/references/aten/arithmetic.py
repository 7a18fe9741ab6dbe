"""Casts and elementwise arithmetic, which promotes tensors and Python numbers as PyTorch does."""

from __future__ import annotations

import math
from typing import Any

from lockstep.dtypes import FLOATS, HALVES
from lockstep.references.aten import integers
from lockstep.references.aten.table import Out, lowers
from lockstep.references.graph import (
    Inexpressible,
    Node,
    Number,
    Operand,
    apply,
    broadcast_to,
    cast,
    is_exact,
    is_symbolic,
    surely_equal,
    where,
    widened,
)


@lowers("to", "_to_copy", "type_as", "clone", "contiguous", "alias", "positive", "resolve_conj")
def _convert(x: Node, other: Any = None) -> Node:
    return x


@lowers("prims.convert_element_type", "prims.clone", "prims.view_of")
def _convert_prim(a: Node) -> Node:
    return a


@lowers("copy")
def _copy(x: Node, src: Operand, out: Out) -> Node:
    return broadcast_to(cast(src, out.type), out.shape)


@lowers("detach")
def _detach(x: Node) -> Node:
    return apply("detach", x)


def _operands(type: str, *values: Operand) -> list[Node]:
    return [cast(cast(x, type), "u8" if type == "bool" else type) for x in values]


def _factors(type: str, x: Operand, other: Operand) -> list[Node]:
    """A narrow `mul` or `div` takes a number or a tensor of rank 0 on its right as an F32.

    Other ops round it first, as they do on PyTorch's CPU.
    """
    if type not in HALVES:
        return _operands(type, x, other)
    if other.rank or other.type == type if isinstance(other, Node) else is_exact(other, type):
        return _operands(type, x, other)
    return _operands("f32", cast(x, type), other)


def _scaled_sum(op: str, x: Operand, other: Operand, alpha: Number, type: str) -> Node:
    left, right = _operands(type, x, other)
    return apply(op, left, right if surely_equal([alpha], [1]) else right * alpha)


@lowers("add")
def _add(x: Operand, other: Operand, out: Out, alpha: Number = 1) -> Node:
    return _scaled_sum("add", x, other, alpha, out.type)


@lowers("sub")
def _sub(x: Operand, other: Operand, out: Out, alpha: Number = 1) -> Node:
    return _scaled_sum("sub", x, other, alpha, out.type)


@lowers("rsub")
def _rsub(x: Operand, other: Operand, out: Out, alpha: Number = 1) -> Node:
    return _scaled_sum("sub", other, x, alpha, out.type)


@lowers("mul")
def _mul(x: Operand, other: Operand, out: Out) -> Node:
    return apply("mul", *_factors(out.type, x, other))


@lowers("div")
def _div(x: Operand, other: Operand, out: Out, rounding_mode: str | None = None) -> Node:
    if out.type not in FLOATS:
        return integers.quotient(cast(x, out.type), cast(other, out.type), rounding_mode == "floor")
    if rounding_mode == "floor":
        return _whole_quotient(cast(x, out.type), other, rounds_down=True)
    quotient = apply("div", *_factors(out.type, x, other))
    return _trunc(quotient) if rounding_mode else quotient


@lowers("floor_divide")
def _floor_divide(x: Operand, other: Operand, out: Out) -> Node:
    return _div(x, other, out, "floor")


def _whole_quotient(x: Node, divisor: Operand, rounds_down: bool) -> Node:
    """PyTorch takes it from the exact remainder, which a rounded quotient does not give."""
    if isinstance(divisor, Node) or divisor < 1 or math.frexp(divisor)[0] != 0.5:
        raise Inexpressible(
            "on floats it is traced only for a divisor of 1, 2, 4 and so on. Use torch.floor(a / b)"
        )
    x = widened(x)
    whole = (_floor if rounds_down else _trunc)(x / divisor)
    return where(apply("equal", apply("abs", x), math.inf), math.nan, whole)


@lowers("remainder")
def _remainder(x: Operand, other: Operand, out: Out) -> Any:
    return _rest(x, other, out.type, rounds_down=True)


@lowers("fmod")
def _fmod(x: Operand, other: Operand, out: Out) -> Any:
    return _rest(x, other, out.type, rounds_down=False)


def _rest(x: Operand, other: Operand, type: str, rounds_down: bool) -> Node:
    a, b = cast(x, type), cast(other, type)
    if type in FLOATS:
        return widened(a) - _whole_quotient(a, other, rounds_down) * other
    return a - integers.quotient(a, b, rounds_down) * b


@lowers("neg")
def _neg(x: Node) -> Node:
    return -x


@lowers("abs")
def _abs(x: Node) -> Node:
    return apply("abs", x)


@lowers("sign", "sgn")
def _sign(x: Node) -> Node:
    """It is 0 for a NaN."""
    if x.type == "bool":
        return x
    return cast(apply("less", 0, x), x.type) - cast(apply("less", x, 0), x.type)


@lowers("signbit")
def _signbit(x: Operand) -> Node:
    """The reciprocal tells the zeros apart. No op sees the sign of a NaN."""
    x = apply("detach", cast(x, "f32"))
    return apply("less", where(apply("equal", x, 0), 1 / x, x), 0)


@lowers("copysign")
def _copysign(x: Node, other: Operand, out: Out) -> Node:
    size = apply("abs", cast(x, out.type))
    return where(_signbit(other), -size, size)


@lowers("floor")
def _floor(x: Node) -> Node:
    return apply("floor", x) if x.type in FLOATS else x


@lowers("ceil")
def _ceil(x: Node) -> Node:
    return -_floor(-x) if x.type in FLOATS else x


@lowers("trunc")
def _trunc(x: Node) -> Node:
    return where(apply("less", x, 0), _ceil(x), _floor(x)) if x.type in FLOATS else x


@lowers("frac")
def _frac(x: Node) -> Node:
    return x - _trunc(x)


@lowers("round")
def _round(x: Node, decimals: int = 0) -> Node:
    if x.type not in FLOATS:
        return x
    scale = 10.0 ** abs(decimals)
    if decimals > 0:
        return apply("round", widened(x) * scale) / scale
    if decimals < 0:
        return apply("round", widened(x) / scale) * scale
    return apply("round", x)


@lowers("maximum", "max")
def _maximum(x: Node, other: Node, out: Out) -> Node:
    return apply("max", *_operands(out.type, x, other))


@lowers("minimum", "min")
def _minimum(x: Node, other: Node, out: Out) -> Node:
    return apply("min", *_operands(out.type, x, other))


@lowers("clamp", "clamp_min", "clamp_max")
def _clamp(x: Node, out: Out, min: Operand = None, max: Operand = None) -> Node:
    x = broadcast_to(_operands(out.type, x)[0], out.shape)
    if min is None:
        return apply("min", x, max)
    return apply("max", x, min) if max is None else apply("clip", x, min, max)


@lowers("hardtanh")
def _hardtanh(x: Node, min_val: Number, max_val: Number) -> Node:
    return apply("clip", x, min_val, max_val)


@lowers("pow")
def _pow(x: Operand, exponent: Operand, out: Out) -> Any:
    """PyTorch takes a few exponents as products and roots, which differ at -0 and -inf."""
    if isinstance(x, Node) and not isinstance(exponent, Node) and not is_symbolic(exponent):
        base = cast(x, "f32" if out.type == "f16" else out.type)
        if exponent in (1, 2, 3) or (out.type not in FLOATS and exponent > 0):
            return _whole_power(base, int(exponent))
        if exponent in (-1, -2):
            return 1 / _whole_power(base, -int(exponent))
        if abs(exponent) == 0.5 and out.type != "f16":
            return apply("sqrt" if exponent > 0 else "rsqrt", base)
    if out.type not in FLOATS:
        return integers.power(x, exponent, out)
    return apply("pow", *_operands(out.type, x, exponent))


def _whole_power(x: Node, exponent: int) -> Node:
    if exponent == 1:
        return x
    half = _whole_power(x, exponent // 2)
    return half * half * x if exponent % 2 else half * half

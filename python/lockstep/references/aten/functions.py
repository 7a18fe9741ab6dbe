"""Elementary functions and activations. One of several steps computes in F32, and rounds once."""

from __future__ import annotations

import math
from functools import partial

from lockstep.references.aten.table import Out, lowers
from lockstep.references.graph import (
    Node,
    Number,
    Word,
    along,
    apply,
    cast,
    reshape,
    where,
    widened,
)


def _function(op: str, x: Node, out: Out) -> Node:
    return apply(op, cast(x, out.type))


for _name in (
    "sqrt",
    "rsqrt",
    "exp",
    "log",
    "tanh",
    "sigmoid",
    "erf",
    "sin",
    "cos",
    "relu",
    "silu",
):
    lowers(_name)(partial(_function, _name))
lowers("hardsigmoid")(partial(_function, "hard_sigmoid"))
lowers("hardswish")(partial(_function, "hard_swish"))


@lowers("reciprocal")
def _reciprocal(x: Node, out: Out) -> Node:
    return 1 / cast(x, out.type)


@lowers("exp2")
def _exp2(x: Node, out: Out) -> Node:
    return apply("pow", 2, cast(x, out.type))


@lowers("expm1")
def _expm1(x: Node) -> Node:
    """tanh(x / 2) * (exp(x) + 1), in which nothing cancels."""
    x = cast(x, "f32")
    return apply("tanh", x * 0.5) * (apply("exp", x) + 1)


@lowers("log1p")
def _log1p(x: Node) -> Node:
    """log(1 + x), less what the rounding of that sum adds to it."""
    x = cast(x, "f32")
    small = apply("detach", apply("clip", x, -0.5, 1))
    excess = ((small + 1) - 1 - small) / (small + 1)
    return where(apply("less", apply("abs", x), 2**-24), x, apply("log", x + 1) - excess)


@lowers("log2")
def _log2(x: Node) -> Node:
    """It is exact at a power of two, whose exponent a quantiser may take by `floor`."""
    x = cast(x, "f32")
    estimate = apply("log", x) * math.log2(math.e)
    whole = apply("round", apply("clip", apply("detach", estimate), -149, 127))
    is_power = apply("equal", apply("pow", 2, whole), x)
    return estimate + where(is_power, apply("detach", whole - estimate), 0)


@lowers("log10")
def _log10(x: Node) -> Node:
    return apply("log", cast(x, "f32")) / math.log(10)


@lowers("tan")
def _tan(x: Node) -> Node:
    x = cast(x, "f32")
    return apply("sin", x) / apply("cos", x)


@lowers("cosh")
def _cosh(x: Node) -> Node:
    """By way of exp(|x| / 2), since exp(|x|) overflows before the result does."""
    root = apply("exp", apply("abs", cast(x, "f32")) * 0.5)
    return root * 0.5 * root + 0.5 / root / root


@lowers("sinh")
def _sinh(x: Node) -> Node:
    return apply("tanh", cast(x, "f32")) * _cosh(x)


@lowers("gelu")
def _gelu(x: Node, approximate: str) -> Node:
    return apply("gelu", x, approximate=int(approximate == "tanh"))


@lowers("leaky_relu")
def _leaky_relu(x: Node, negative_slope: Number) -> Node:
    return apply("prelu", widened(x), negative_slope)


@lowers("prelu")
def _prelu(x: Node, weight: Node) -> Node:
    slope = along(weight, 1, x.rank) if weight.rank and x.rank > 1 else reshape(weight, ())
    return apply("prelu", x, slope)


@lowers("elu")
def _elu(x: Node, alpha: Number, scale: Number, input_scale: Number) -> Node:
    if scale == 1 and input_scale == 1:
        return apply("elu", x, alpha=Word(alpha))
    x = widened(x)
    below = _expm1(apply("min", x, 0) * input_scale) * (alpha * scale)
    return where(apply("less", 0, x), x * scale, below)


@lowers("softplus")
def _softplus(x: Node, beta: Number, threshold: Number) -> Node:
    """From PyTorch's own threshold of 20 on, softplus(x) rounds to x anyway."""
    if beta == 1 and threshold >= 20:
        return apply("softplus", x)
    scaled = widened(x) * beta
    return where(apply("less", threshold, scaled), widened(x), apply("softplus", scaled) / beta)


@lowers("log_sigmoid")
def _log_sigmoid(x: Node) -> Node:
    return -apply("softplus", -x)


@lowers("mish")
def _mish(x: Node) -> Node:
    return widened(x) * apply("tanh", apply("softplus", widened(x)))

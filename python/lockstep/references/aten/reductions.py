"""Sums, extremes, moments and norms over axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Union

import torch

from lockstep.references.aten.table import Out, axis_of, lowers
from lockstep.references.graph import (
    Node,
    Number,
    apply,
    cast,
    count_of,
    fold,
    reshape,
    where,
    widened,
)

Dims = Union[int, Sequence[int], None]


def _axes(x: Node, dim: Dims) -> list[int]:
    """No axes stand for all of them."""
    dims = [dim] if isinstance(dim, int) else dim
    return sorted(axis_of(d, x.rank) for d in dims) if dims and x.rank else list(range(x.rank))


def _ordered(x: Node) -> Node:
    return cast(x, "u8") if x.type == "bool" else x


@lowers("sum")
def _sum(x: Node, out: Out, dim: Dims = None, keepdim: bool = False) -> Node:
    if out.type == "bool":
        return _any(x, dim or None, keepdim)
    return fold("reduce_sum", cast(x, out.type), _axes(x, dim), keepdim)


@lowers("mean")
def _mean(x: Node, out: Out, dim: Dims = None, keepdim: bool = False) -> Node:
    return fold("reduce_mean", x if x.type == out.type else cast(x, "f32"), _axes(x, dim), keepdim)


@lowers("amax")
def _amax(x: Node, dim: Dims = None, keepdim: bool = False) -> Node:
    return fold("reduce_max", _ordered(x), _axes(x, dim), keepdim)


@lowers("amin")
def _amin(x: Node, dim: Dims = None, keepdim: bool = False) -> Node:
    return fold("reduce_min", _ordered(x), _axes(x, dim), keepdim)


@lowers("aminmax")
def _aminmax(x: Node, dim: Dims, keepdim: bool) -> list[Node]:
    return [_amin(x, dim, keepdim), _amax(x, dim, keepdim)]


@lowers("any")
def _any(x: Node, dim: Dims = None, keepdim: bool = False) -> Node:
    truth = cast(x, "bool")
    return truth if dim == [] else cast(_amax(truth, dim, keepdim), "bool")


@lowers("all")
def _all(x: Node, dim: Dims = None, keepdim: bool = False) -> Node:
    truth = cast(x, "bool")
    return truth if dim == [] else cast(_amin(truth, dim, keepdim), "bool")


def _place(op: str, x: Node, dim: int | None, out: Out) -> Node:
    if dim is None or not x.rank:
        x, dim = reshape(x, (count_of(x.shape),)), 0
    axis = axis_of(dim, x.rank)
    shape = x.shape[:axis] + x.shape[axis + 1 :]
    return reshape(Node(op, (_ordered(x),), "i64", shape, axis=axis), out.shape)


@lowers("argmax")
def _argmax(x: Node, dim: int | None, keepdim: bool, out: Out) -> Node:
    return _place("argmax", x, dim, out)


@lowers("argmin")
def _argmin(x: Node, dim: int | None, keepdim: bool, out: Out) -> Node:
    return _place("argmin", x, dim, out)


@lowers("max")
def _max(x: Node, out: Out, dim: int | None = None, keepdim: bool = False) -> Any:
    return _amax(x) if dim is None else [_amax(x, dim, keepdim), _place("argmax", x, dim, out)]


@lowers("min")
def _min(x: Node, out: Out, dim: int | None = None, keepdim: bool = False) -> Any:
    return _amin(x) if dim is None else [_amin(x, dim, keepdim), _place("argmin", x, dim, out)]


def _along_axis(op: str, x: Node, dim: int) -> Node:
    line = x if x.rank else reshape(x, (1,))
    return reshape(apply(op, line, axis=axis_of(dim, x.rank)), x.shape)


@lowers("cumsum")
def _cumsum(x: Node, dim: int, out: Out) -> Node:
    return _along_axis("cumsum", cast(x, out.type), dim)


@lowers("softmax", "_softmax")
def _softmax(x: Node, dim: int, out: Out, half_to_float: bool = False) -> Node:
    return _along_axis("softmax", cast(x, out.type), dim)


@lowers("log_softmax", "_log_softmax")
def _log_softmax(x: Node, dim: int, out: Out, half_to_float: bool = False) -> Node:
    return _along_axis("log_softmax", cast(x, out.type), dim)


@lowers("logsumexp")
def _logsumexp(x: Node, dim: Dims, keepdim: bool, out: Out) -> Node:
    """In PyTorch's own steps, each of which rounds to the result's type."""
    x = cast(x, out.type)
    top = apply("detach", _amax(x, dim, keepdim=True))
    shift = where(apply("equal", apply("abs", top), math.inf), 0, top)
    total = fold("reduce_sum", apply("exp", x - shift), _axes(x, dim), keepdim)
    return apply("log", total) + reshape(shift, out.shape)


def _stopped_at_zero(x: Node) -> Node:
    """`x`, without a gradient where it is 0. So a norm or a deviation of 0 has a gradient of 0."""
    return where(apply("equal", x, 0), apply("detach", x), x)


@lowers("var_mean")
def _var_mean(
    x: Node,
    dim: Dims = None,
    correction: Number = None,
    unbiased: bool = True,
    keepdim: bool = False,
) -> list[Node]:
    x, axes = widened(x), _axes(x, dim)
    mean = fold("reduce_mean", x, axes, keep=True)
    deviations = x - mean
    squares = fold("reduce_sum", deviations * deviations, axes, keepdim)
    terms = count_of([x.shape[axis] for axis in axes])
    freedom = torch.sym_max(terms - (int(unbiased) if correction is None else correction), 0)
    return [squares / freedom, reshape(mean, squares.shape)]


@lowers("std_mean")
def _std_mean(
    x: Node,
    dim: Dims = None,
    correction: Number = None,
    unbiased: bool = True,
    keepdim: bool = False,
) -> list[Node]:
    variance, mean = _var_mean(x, dim, correction, unbiased, keepdim)
    return [apply("sqrt", _stopped_at_zero(variance)), mean]


@lowers("var")
def _var(
    x: Node,
    dim: Dims = None,
    correction: Number = None,
    unbiased: bool = True,
    keepdim: bool = False,
) -> Node:
    return _var_mean(x, dim, correction, unbiased, keepdim)[0]


@lowers("std")
def _std(
    x: Node,
    dim: Dims = None,
    correction: Number = None,
    unbiased: bool = True,
    keepdim: bool = False,
) -> Node:
    return _std_mean(x, dim, correction, unbiased, keepdim)[0]


@lowers("linalg_vector_norm")
def _vector_norm(x: Node, ord: Number, dim: Dims, keepdim: bool) -> Node:
    x, axes = widened(x), _axes(x, dim)
    sizes = apply("abs", x)
    if abs(ord) == math.inf:
        return fold("reduce_max" if ord > 0 else "reduce_min", sizes, axes, keepdim)
    if ord in (0, 1):
        return fold("reduce_sum", sizes if ord else cast(cast(x, "bool"), "f32"), axes, keepdim)
    if ord == 2:
        return apply("sqrt", _stopped_at_zero(fold("reduce_sum", x * x, axes, keepdim)))
    total = fold("reduce_sum", apply("pow", _stopped_at_zero(sizes), ord), axes, keepdim)
    return apply("pow", _stopped_at_zero(total), 1 / ord)


@lowers("norm")
def _norm(x: Node, p: Number, dim: Dims = None, keepdim: bool = False) -> Node:
    return _vector_norm(x, 2 if p is None else p, dim, keepdim)

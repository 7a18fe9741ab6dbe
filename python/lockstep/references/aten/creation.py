"""Tensors that are made from their shapes alone."""

from __future__ import annotations

from typing import Any

from lockstep.dtypes import FLOATS
from lockstep.references.aten.table import Out, lowers
from lockstep.references.graph import (
    Node,
    Number,
    Operand,
    along,
    apply,
    broadcast_to,
    cast,
    iota,
    surely_equal,
)


@lowers("full", "full_like", "new_full")
def _full(fill_value: Operand, out: Out, x: Any = None) -> Node:
    return broadcast_to(cast(fill_value, out.type), out.shape)


@lowers("fill")
def _fill(x: Node, value: Operand, out: Out) -> Node:
    return _full(value, out)


@lowers("scalar_tensor")
def _scalar_tensor(s: Number, out: Out) -> Node:
    return _full(s, out)


@lowers("zeros", "zeros_like", "new_zeros", "zero")
@lowers("empty", "empty_like", "new_empty", "empty_strided", "new_empty_strided", "empty_permuted")
def _zeros(out: Out, x: Any = None, stride: Any = None, physical_layout: Any = None) -> Node:
    return _full(0, out)


@lowers("ones", "ones_like", "new_ones")
def _ones(out: Out, x: Any = None) -> Node:
    return _full(1, out)


@lowers("arange", "prims.iota")
def _arange(
    out: Out, start: Number = 0, step: Number = 1, end: Any = None, length: Any = None
) -> Node:
    cells = iota(out.shape[0], "f32" if out.type in FLOATS else out.type)
    if not surely_equal([step], [1]):
        cells = cells * step
    return cells if surely_equal([start], [0]) else cells + start


@lowers("eye")
def _eye(out: Out, n: Any, m: Any = None) -> Node:
    return apply("equal", along(iota(out.shape[0]), 0, 2), iota(out.shape[1]))

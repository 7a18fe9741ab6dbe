"""Matrix products."""

from __future__ import annotations

from typing import Any

from lockstep.dtypes import FLOATS
from lockstep.references.aten.table import Out, lowers
from lockstep.references.graph import Node, Number, Word, cast, surely_equal, widened


def composite(op: str, out: Out, *parents: Node | None, **attrs: Any) -> Node:
    """An op on the parents that are given. It is in F32 unless all have the result's type."""
    given = [parent for parent in parents if parent is not None]
    type = out.type if all(parent.type == out.type for parent in given) else "f32"
    return Node(op, [cast(parent, type) for parent in given], type, out.shape, **attrs)


@lowers("matmul", "dot")
def _matmul(x: Node, out: Out, other: Any = None, tensor: Any = None) -> Node:
    right = other or tensor
    if x.type in FLOATS:
        return composite("matmul", out, x, right)
    return Node("matmul", (x, right), "i32" if x.type in ("i8", "u8") else x.type, out.shape)


@lowers("mm", "bmm", "_int_mm", "mv")
def _mm(x: Node, out: Out, mat2: Any = None, vec: Any = None, out_dtype: Any = None) -> Node:
    return _matmul(x, out, mat2 or vec)


@lowers("linear")
def _linear(x: Node, weight: Node, bias: Node | None, out: Out) -> Any:
    if x.type not in FLOATS or weight.rank != 2:
        return NotImplemented
    return composite("linear", out, x, weight, bias)


@lowers("addmm")
def _addmm(x: Node, mat1: Node, mat2: Node, beta: Number, alpha: Number, out: Out) -> Node:
    if x.type not in FLOATS:
        return _baddbmm(x, mat1, mat2, beta, alpha, out)
    scales = {"alpha": alpha, "beta": beta}
    words = {key: Word(scale) for key, scale in scales.items() if not surely_equal([scale], [1])}
    return composite("linear", out, mat1, mat2, x, trans_w=1, **words)


@lowers("baddbmm")
def _baddbmm(x: Node, batch1: Node, batch2: Node, beta: Number, alpha: Number, out: Out) -> Node:
    """A `beta` of 0 leaves `x` unread."""
    wide = Out(widened(x).type, out.shape)
    product: Node = cast(_matmul(batch1, wide, batch2), wide.type) * alpha
    return product if beta == 0 else product + widened(x) * beta


@lowers("_scaled_mm")
def _scaled_mm(
    x: Node,
    mat2: Node,
    scale_a: Node,
    scale_b: Node,
    bias: Node | None,
    out_dtype: Any,
    use_fast_accum: bool,
    out: Out,
) -> Any:
    if scale_a.type != "f32":
        return NotImplemented
    product = composite("matmul", Out("f32", out.shape), x, mat2) * scale_a * scale_b
    return product + widened(bias) if bias else product

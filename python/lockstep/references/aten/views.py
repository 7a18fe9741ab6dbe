"""Ops that only move cells. A write can undo a view's reshapes, permutations and slices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lockstep.references.aten.table import Out, axis_of, lowers
from lockstep.references.graph import (
    Extent,
    Inexpressible,
    Node,
    Number,
    broadcast_to,
    cast,
    concat,
    count_of,
    narrow,
    permute,
    replaced,
    reshape,
    scalar,
)


@lowers("view", "reshape", "_unsafe_view", "_reshape_alias", "view_as", "reshape_as")
@lowers("squeeze", "unsqueeze", "flatten", "unflatten")
def _reshape(
    x: Node,
    out: Out,
    dtype: Any = None,
    other: Any = None,
    stride: Any = None,
    dim: Any = None,
    sizes: Any = None,
    start_dim: Any = None,
    end_dim: Any = None,
) -> Node:
    if dtype is not None:
        raise Inexpressible("it reads the bits of one type as another")
    return reshape(x, out.shape)


@lowers("expand", "expand_as", "broadcast_to")
def _expand(x: Node, out: Out, other: Any = None) -> Node:
    return broadcast_to(x, out.shape)


@lowers("prims.broadcast_in_dim")
def _broadcast_in_dim(a: Node, broadcast_dimensions: Sequence[int], out: Out) -> Node:
    extents = dict(zip(broadcast_dimensions, a.shape))
    return broadcast_to(reshape(a, [extents.get(i, 1) for i in range(len(out.shape))]), out.shape)


@lowers("permute")
def _permute(x: Node, dims: Sequence[int]) -> Node:
    return permute(x, [axis_of(dim, x.rank) for dim in dims])


@lowers("transpose", "t")
def transpose(x: Node, dim0: int = 0, dim1: int = -1) -> Node:
    a, b = axis_of(dim0, x.rank), axis_of(dim1, x.rank)
    return permute(x, [{a: b, b: a}.get(axis, axis) for axis in range(x.rank)])


@lowers("slice")
def _slice(x: Node, dim: int, start: Extent, end: Extent, step: Extent, out: Out) -> Node:
    axis = axis_of(dim, x.rank)
    first = 0 if start is None else start if start >= 0 else max(start + x.shape[axis], 0)
    return narrow(x, axis, first, out.shape[axis], step)


@lowers("select")
def _select(x: Node, dim: int, index: Extent) -> Node:
    axis = axis_of(dim, x.rank)
    first = index if index >= 0 else index + x.shape[axis]
    return reshape(narrow(x, axis, first, 1), replaced(x.shape, axis))


@lowers("split_with_sizes", "unsafe_split_with_sizes")
def _split_with_sizes(x: Node, split_sizes: Sequence[Extent], dim: int) -> list[Node]:
    parts, start = [], 0
    for size in split_sizes:
        parts.append(narrow(x, axis_of(dim, x.rank), start, size))
        start = start + size
    return parts


@lowers("unbind")
def _unbind(x: Node, dim: int) -> list[Node]:
    return [_select(x, dim, i) for i in range(x.shape[dim])]


@lowers("diagonal")
def _diagonal(x: Node, offset: int, dim1: int, dim2: int, out: Out) -> Node:
    pair = [axis_of(dim1, x.rank), axis_of(dim2, x.rank)]
    matrices = permute(x, [axis for axis in range(x.rank) if axis not in pair] + pair)
    *batch, rows, columns = matrices.shape
    flat = reshape(matrices, (*batch, rows * columns))
    first = offset if offset >= 0 else -offset * columns
    return narrow(flat, len(batch), first, out.shape[-1], columns + 1)


@lowers("unfold")
def _unfold(x: Node, dimension: int, size: Extent, step: Extent, out: Out) -> Node:
    if not x.rank:
        return narrow(reshape(x, (1,)), 0, 0, size)
    axis = axis_of(dimension, x.rank)
    last = transpose(x, axis, -1)
    shape = (*last.shape[:-1], out.shape[axis], size)
    return transpose(
        Node("windows", (last,), x.type, shape, window=[size], stride=[step]), axis, -2
    )


@lowers("cat")
def _cat(tensors: Sequence[Node], dim: int, out: Out) -> Node:
    """PyTorch skips an empty vector among tensors of a higher rank."""
    rank = len(out.shape)
    return concat([cast(x, out.type) for x in tensors if x.rank == rank], axis_of(dim, rank))


@lowers("stack")
def _stack(tensors: Sequence[Node], dim: int, out: Out) -> Node:
    axis = axis_of(dim, len(out.shape))
    return _cat([reshape(x, replaced(out.shape, axis, 1)) for x in tensors], axis, out)


@lowers("flip")
def _flip(x: Node, dims: Sequence[int]) -> Node:
    for dim in dims if x.rank else ():
        x = Node("slice", (x,), x.type, x.shape, axis=axis_of(dim, x.rank), step=-1)
    return x


def _repeated(x: Node, axis: int, outer: Extent, inner: Extent) -> Node:
    """The whole axis `outer` times, and each of its cells `inner` times."""
    before, n, after = count_of(x.shape[:axis]), x.shape[axis], count_of(x.shape[axis + 1 :])
    copies = broadcast_to(reshape(x, (before, 1, n, 1, after)), (before, outer, n, inner, after))
    return reshape(copies, replaced(x.shape, axis, outer * n * inner))


@lowers("repeat")
def _repeat(x: Node, repeats: Sequence[Extent]) -> Node:
    x = reshape(x, (*[1] * (len(repeats) - x.rank), *x.shape))
    for axis, times in enumerate(repeats):
        if not isinstance(times, int) or times != 1:
            x = _repeated(x, axis, times, 1)
    return x


@lowers("repeat_interleave")
def _repeat_interleave(x: Node, repeats: Any, dim: int | None, output_size: Any) -> Any:
    if isinstance(repeats, Node):
        return NotImplemented
    if dim is None:
        return _repeated(reshape(x, (count_of(x.shape),)), 0, 1, repeats)
    return _repeated(x, axis_of(dim, x.rank), 1, repeats)


@lowers("pad", "constant_pad_nd")
def _pad(x: Node, pad: Sequence[Extent], value: Number, out: Out, mode: str = "constant") -> Any:
    """PyTorch lists a pair for each axis, from the last."""
    unpadded = [0] * (x.rank - len(pad) // 2)
    pads = [*unpadded, *pad[-2::-2], *unpadded, *pad[::-2]]
    if mode == "constant":
        return Node("pad", (x, scalar(value or 0, x.type)), x.type, out.shape, pads=pads)
    if any(n < 0 for n in pad):
        return NotImplemented
    ours = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}[mode]
    return Node("pad", (x,), x.type, out.shape, pads=pads, mode=ours)

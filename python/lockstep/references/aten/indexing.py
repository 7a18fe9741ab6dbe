"""Reading and writing cells at indices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lockstep.references.aten.table import Out, axis_of, lowers
from lockstep.references.graph import (
    Inexpressible,
    Node,
    Number,
    Operand,
    along,
    apply,
    broadcast_to,
    cast,
    count_of,
    example,
    iota,
    narrow,
    permute,
    reshape,
    take,
    unpermute,
    where,
)

_MASKS = ("bool", "u8")


@lowers("embedding")
def _embedding(weight: Node, indices: Node, padding_idx: int, sparse: bool) -> Node:
    rows = take(weight, indices, 0)
    if padding_idx < 0:
        return rows
    is_padding = reshape(apply("equal", indices, padding_idx), (*indices.shape, 1))
    return where(is_padding, apply("detach", rows), rows)


@lowers("index_select")
def _index_select(x: Node, dim: int, index: Node, out: Out) -> Node:
    return reshape(take(_as_array(x), index, axis_of(dim, x.rank)), out.shape)


def _as_array(x: Node) -> Node:
    return x if x.rank else reshape(x, (1,))


@lowers("gather")
def gather(x: Node, dim: int, index: Node) -> Node:
    if any(example(n) == 0 for n in index.shape):
        return cast(index, x.type)  # PyTorch lets an empty index have any shape.
    parents = (_as_array(x), _as_array(index))
    cells = Node("gather", parents, x.type, parents[1].shape, axis=axis_of(dim, x.rank), elements=1)
    return reshape(cells, index.shape)


@lowers("one_hot")
def _one_hot(x: Node, num_classes: int, out: Out) -> Node:
    if num_classes < 0:
        raise Inexpressible("the shape of its result depends on the cells. Give it num_classes")
    return apply("equal", reshape(x, (*x.shape, 1)), iota(out.shape[-1]))


def _scattered(x: Node, axis: int, index: Node, updates: Node, add: bool) -> Node:
    if add and x.type == "bool":
        return cast(_scattered(cast(x, "i32"), axis, index, cast(updates, "i32"), add), "bool")
    return Node("scatter", (x, index, updates), x.type, x.shape, axis=axis, add=int(add))


@lowers("scatter")
def _scatter(
    x: Node, dim: int, index: Node, src: Any = None, value: Number = None, reduce: str | None = None
) -> Any:
    if reduce not in (None, "add", "sum") or not x.rank:
        return NotImplemented
    updates = broadcast_to(cast(value, x.type), index.shape) if src is None else src
    for axis, count in enumerate(index.shape):
        updates = narrow(updates, axis, 0, count)
    return _scattered(x, axis_of(dim, x.rank), index, updates, add=reduce is not None)


@lowers("scatter_add")
def _scatter_add(x: Node, dim: int, index: Node, src: Node) -> Any:
    return _scatter(x, dim, index, src, reduce="add")


@lowers("scatter_reduce")
def _scatter_reduce(x: Node, dim: int, index: Node, src: Node, reduce: str) -> Any:
    return _scatter(x, dim, index, src, reduce=reduce)


def _flattened(x: Node, indices: Sequence[Node | None]) -> tuple[list[int], Node, Node, int]:
    """Advanced indexing as one index into one axis.

    Gives the order that puts the indexed axes first, `x` in that order with them merged, the index,
    and the place that PyTorch gives to the index's axes in the result.
    """
    used = {axis: index for axis, index in enumerate(indices) if index is not None}
    order = [*used, *(axis for axis in range(x.rank) if axis not in used)]
    moved = permute(x, order)
    merged = reshape(moved, (count_of(moved.shape[: len(used)]), *moved.shape[len(used) :]))
    flat = None
    for axis, index in used.items():
        if len(used) > 1:
            index = cast(index, "i64")
            index = where(apply("less", index, 0), index + x.shape[axis], index)
        flat = index if flat is None else flat * x.shape[axis] + index
    assert flat
    are_adjacent = max(used) - min(used) == len(used) - 1
    return order, merged, flat, min(used) if are_adjacent else 0


def _index_axes_at(place: int, index_rank: int, rank: int) -> list[int]:
    """The permutation that moves the first `index_rank` axes to `place`."""
    others = list(range(index_rank, rank))
    return [*others[:place], *range(index_rank), *others[place:]]


@lowers("index", "_unsafe_index")
def _index(x: Node, indices: Sequence[Node | None]) -> Any:
    if any(index and index.type in _MASKS for index in indices):
        return NotImplemented
    used = [(axis, index) for axis, index in enumerate(indices) if index is not None]
    if len(used) == 1:
        return take(x, used[0][1], used[0][0])
    _, merged, flat, place = _flattened(x, indices)
    cells = take(merged, flat, 0)
    return permute(cells, _index_axes_at(place, flat.rank, cells.rank))


@lowers("index_put", "_unsafe_index_put")
def _index_put(x: Node, indices: Sequence[Node | None], values: Node, accumulate: bool) -> Any:
    values = cast(values, x.type)
    if any(index and index.type in _MASKS for index in indices):
        return _masked_put(x, indices, values, accumulate)
    order, merged, flat, place = _flattened(x, indices)
    shape = (*flat.shape, *merged.shape[1:])
    axes = _index_axes_at(place, flat.rank, len(shape))
    updates = unpermute(_assigned(values, [shape[axis] for axis in axes]), axes)
    rows = (count_of(flat.shape), *merged.shape[1:])
    index = broadcast_to(along(reshape(flat, rows[:1]), 0, len(rows)), rows)
    written = _scattered(merged, 0, index, reshape(updates, rows), accumulate)
    return unpermute(reshape(written, [x.shape[axis] for axis in order]), order)


def _assigned(values: Node, shape: Sequence[Any]) -> Node:
    """As an assignment broadcasts: it also drops leading axes of 1."""
    return broadcast_to(reshape(values, values.shape[max(values.rank - len(shape), 0) :]), shape)


def _masked_put(x: Node, indices: Sequence[Node | None], values: Node, accumulate: bool) -> Any:
    """`x[mask] = number`, where the number of cells that are written does not matter."""
    *skipped, mask = indices
    if any(skipped) or not mask or count_of(values.shape) != 1:
        return NotImplemented
    chosen = reshape(cast(mask, "bool"), (*mask.shape, *[1] * (x.rank - len(skipped) - mask.rank)))
    value: Operand = reshape(values, ())
    return where(chosen, x + value if accumulate else value, x)

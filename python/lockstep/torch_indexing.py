"""The ops that pick or place cells, as PyTorch source."""

from __future__ import annotations

import math
from collections.abc import Iterable

from lockstep import Node
from lockstep.dtypes import FLOATS
from lockstep.indexing import axis_of, keeps_no_cell, pad_pairs
from lockstep.sliding import Sliding
from lockstep.source import RESULT, Speller, python_number, slice_text

_MODES = {"reflect": "reflect", "edge": "replicate", "wrap": "circular"}
_MOST_PADDED_AXES = 3


def from_the_front(indices: str, node: Node, extent: int) -> str:
    """PyTorch's kernels take only int64 indices, and none that counts from the end."""
    wide = indices if node.type == "i64" else f"{indices}.long()"
    return wide if node.value is not None and (node.value >= 0).all() else f"{wide} % {extent}"


def gather(node: Node, x: str, indices: str) -> str:
    axis = axis_of(node)
    shape = node.parents[0].shape
    if 0 in node.shape:
        return f"{x}.new_zeros({node.shape})"
    counted = from_the_front(indices, node.parents[1], shape[axis])
    if node.attrs.get("elements"):
        return f"torch.gather({x}, {axis}, {counted})"
    if len(node.parents[1].shape) == 1:
        return f"torch.index_select({x}, {axis}, {counted})"
    if axis == 0 and len(shape) == 2:
        return f"F.embedding({counted}, {x})"
    if not node.parents[1].shape:  # as a subscript, it would become a Python number
        return f"torch.index_select({x}, {axis}, {counted}).squeeze({axis})"
    return f"{x}[{':, ' * axis}{indices}]"


def scatter(node: Node, x: str, indices: str, updates: str) -> str:
    axis = axis_of(node)
    if 0 in node.shape:
        return x
    counted = from_the_front(indices, node.parents[1], node.shape[axis])
    function = "scatter_add" if node.attrs.get("add") else "scatter"
    return f"torch.{function}({x}, {axis}, {counted}, {updates})"


def assignment(node: Node, cells: str, operator: str = "") -> str:
    """PyTorch has no negative step, and multiplies a stride by any other."""
    axis = axis_of(node)
    bounds = (node.attrs.get(key) for key in ("start", "stop", "step"))
    taken = range(node.shape[axis])[slice(*bounds)]
    if taken.step < 0:
        part = (*node.shape[:axis], len(taken), *node.shape[axis + 1 :])
        cells += f".expand({part}).flip({axis})"
    rising = taken[:: 1 if taken.step > 0 else -1] or range(0)
    step = rising.step if len(rising) > 1 else 1
    index = slice_text(node, rising.start, rising.start + len(rising) * step, step)
    return f"{RESULT}[{index}] {operator}= {cells}"


def update(node: Node, x: str, cells: str) -> str:
    return f"{x}.clone()\n{assignment(node, cells)}"


def last_axis_first(pairs: Iterable[tuple[int, int]]) -> tuple[int, ...]:
    """The cells before and after each axis, in the order of F.pad."""
    return tuple(count for pair in reversed(list(pairs)) for count in pair)


def _pad_with_value(node: Node, x: str, value: str | None) -> str:
    pads = last_axis_first(pad_pairs(node))
    if keeps_no_cell(node):
        return f"{value}.expand({node.shape})" if value else f"{x}.new_zeros({node.shape})"
    if not value:
        return f"F.pad({x}, {pads})"
    if written := python_number(node.parents[1]):
        return f"F.pad({x}, {pads}, value={written})"
    is_inside = f"F.pad(torch.ones_like({x}, dtype=torch.bool), {pads})"
    return f"torch.where({is_inside}, F.pad({x}, {pads}), {value})"


def _pad_by_index(node: Node, x: str) -> str:
    padded = x
    for axis, (n, (before, after)) in enumerate(zip(node.parents[0].shape, pad_pairs(node))):
        places = f"torch.arange({-before}, {n + after}, device={x}.device)"
        if node.attrs["mode"] == "wrap":
            places += f" % {n}"
        elif node.attrs["mode"] == "edge" or n == 1:
            places += f".clamp(0, {n - 1})"
        else:
            places = f"{n - 1} - ({places} % {2 * n - 2} - {n - 1}).abs()"
        padded += f".index_select({axis}, {places})" if before or after else ""
    return padded


def pad(node: Node, x: str, value: str | None = None) -> str:
    """F.pad copies cells only on the last three axes of a batch, and goes round at most once."""
    mode = node.attrs.get("mode", "constant")
    pairs = pad_pairs(node)
    if not any(node.attrs["pads"]):
        return x
    if mode == "constant" or 0 in node.shape:
        return _pad_with_value(node, x, value)
    first = next(axis for axis, pair in enumerate(pairs) if any(pair))
    extents, pairs = node.parents[0].shape[first:], pairs[first:]
    reach = {"reflect": -1, "wrap": 0, "edge": math.inf}[mode]
    is_in_reach = all(max(pair) <= extent + reach for extent, pair in zip(extents, pairs))
    if len(pairs) > _MOST_PADDED_AXES or not is_in_reach or node.type not in FLOATS:
        return _pad_by_index(node, x)
    arguments = f'{last_axis_first(pairs)}, "{_MODES[mode]}"'
    if first in (1, 2):
        return f"F.pad({x}, {arguments})"
    return f"F.pad({x}.reshape({(-1, *extents)}), {arguments}).reshape({node.shape})"


def windows(node: Node, x: str) -> str:
    sliding = Sliding.of(node)
    first = len(node.parents[0].shape) - len(sliding.window)
    for axis, (span, stride) in enumerate(zip(sliding.spans, sliding.stride), first):
        x += f".unfold({axis}, {span}, {stride})"
    steps = ", ".join(f"::{gap}" for gap in sliding.dilation)
    return f"{x}[..., {steps}]" if any(gap > 1 for gap in sliding.dilation) else x


INDEXING_SPELLERS: dict[str, Speller] = {
    speller.__name__: speller for speller in (gather, scatter, update, pad, windows)
}

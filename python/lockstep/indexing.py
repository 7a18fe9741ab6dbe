"""The ops that pick or place cells, as source for NumPy or for a module that copies it.

Each function takes that module's name first.
"""

from __future__ import annotations

from functools import partial

from lockstep import Node
from lockstep.source import Speller


def axis_of(node: Node) -> int:
    """The node's `axis` in its first parent, counted from the front. By default it is the last."""
    return int(node.attrs.get("axis", -1)) % len(node.parents[0].shape)


def element_index(np: str, node: Node, indices: str) -> str:
    """The index by which each cell of `indices` replaces its own coordinate on the axis."""
    shape = node.parents[1].shape
    coordinates = [
        f"{np}.arange({extent}){'[:' + ', None' * later + ']' if later else ''}"
        for extent, later in zip(shape, reversed(range(len(shape))))
    ]
    coordinates[axis_of(node)] = indices
    return ", ".join(coordinates)


def gather(np: str, node: Node, x: str, indices: str) -> str:
    axis = axis_of(node)
    if 0 in node.shape:  # NumPy would check the indices, which then need not be in range
        return f"{np}.zeros({node.shape}, {x}.dtype)"
    if not node.attrs.get("elements"):
        return f"{np}.take({x}, {indices}, axis={axis})"
    shape = node.parents[0].shape
    if all(shape[each] == n for each, n in enumerate(node.shape) if each != axis):
        return f"{np}.take_along_axis({x}, {indices}, axis={axis})"
    return f"{x}[{element_index(np, node, indices)}]"


def pad_pairs(node: Node) -> list[tuple[int, int]]:
    """The cells before and after each axis."""
    pads = node.attrs["pads"]
    return list(zip(pads[: len(node.shape)], pads[len(node.shape) :]))


def keeps_no_cell(node: Node) -> bool:
    """Whether the result of a `pad` is nothing but padding."""
    pairs = zip(node.parents[0].shape, pad_pairs(node))
    return any(extent + min(before, 0) + min(after, 0) <= 0 for extent, (before, after) in pairs)


def pad(np: str, node: Node, x: str, value: str | None = None) -> str:
    pairs = pad_pairs(node)
    if not pairs:
        return x
    if keeps_no_cell(node):
        return f"{np}.full({node.shape}, {value or 0}, {x}.dtype)"
    if min(node.attrs["pads"]) < 0:
        kept = (f"{-min(before, 0)}:{min(after, 0) or ''}" for before, after in pairs)
        x += f"[{', '.join(kept)}]"
    widths = [(max(before, 0), max(after, 0)) for before, after in pairs]
    keyword = f"constant_values={value}" if value else f'"{node.attrs.get("mode", "constant")}"'
    return f"{np}.pad({x}, {widths}, {keyword})"


def indexing_spellers(np: str) -> dict[str, Speller]:
    return {"gather": partial(gather, np), "pad": partial(pad, np)}

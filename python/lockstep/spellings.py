"""What the front ends share about spellings: which nodes a spelling fits, and what it takes in."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Optional, Union

import numpy as np

from lockstep import Graph, Node
from lockstep.gradients import ancestry

Respeller = Union[str, Callable[..., Optional[str]]]
"""A form, in which {plain} is the plain expression. Or a function of a node and the names of its
operands, which returns an expression, or None if the spelling does not fit."""

Spellings = dict[str, dict[str, Respeller]]
"""By word, and then by op."""

NUMBER_WORDS = ("float", "int")
TENSOR_WORDS = ("tensor", "inline", "full")
ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
WIDE_FLOATS = ("f32", "f16", "bf16")
WHOLE_FOLDS = {"reduce_sum": "sum", "reduce_mean": "mean", "reduce_max": "max", "reduce_min": "min"}
WHOLE_FOLDS |= {"argmax": "argmax", "argmin": "argmin"}

_MOST_INLINE = 16
_LETTERS = "abcdefgh"


def declaration(spellings: Spellings) -> dict[str, list[str]]:
    """An adapter's `_SPELLINGS`: the ops that have each word."""
    of_consts = {word: ["const"] for word in NUMBER_WORDS + TENSOR_WORDS}
    return {**of_consts, **{word: list(ops) for word, ops in spellings.items()}}


def is_tensor(operand: str) -> bool:
    """Whether an operand is a tensor's name, and no Python number."""
    return operand.startswith("v")


def is_local(node: Node) -> bool:
    """Whether the node is a const that the function makes itself, from Python numbers."""
    if node.value is None or node.spelling not in ("inline", "full") or node.type.startswith("f8"):
        return False
    if node.value.size == 0 or np.isnan(node.value).any():
        return False
    if node.spelling == "inline":
        return node.value.size <= _MOST_INLINE
    return bool(node.value.tobytes() == node.value.flat[0].tobytes() * node.value.size)


def is_plain_exponent(node: Node) -> bool:
    """Libraries turn other powers of a Python number into several products, or into a root."""
    exponent = float(np.float32(node.value))
    is_fraction = math.isfinite(exponent) and not exponent.is_integer()
    return exponent in (-1, 0, 1, 2) or (is_fraction and abs(exponent) != 0.5)


def takes_number(node: Node, side: int) -> bool:
    """Whether the op means the same with a Python number for this parent."""
    if node.op == "pow":
        return side == 0 or is_plain_exponent(node.parents[1])
    if node.op == "update":
        return side == 1 and taken_range(node).step > 0
    if node.op in ("less", "less_equal", "where"):
        return side > 0
    return node.op in (*ARITHMETIC, "max", "min", "equal")


def is_reciprocal(node: Node) -> bool:
    one, x = node.parents
    return one.value is not None and x.shape == node.shape and bool((one.value == 1).all())


def is_whole_fold(node: Node) -> bool:
    return not node.shape and 0 not in node.parents[0].shape


def reduced_axes(node: Node) -> tuple[int, ...]:
    rank = len(node.parents[0].shape)
    written = [node.attrs["axis"]] if "axis" in node.attrs else node.attrs.get("axes", range(rank))
    return tuple(axis % rank for axis in written)


def order_of(node: Node) -> tuple[int, ...]:
    """The axes of a permute, or of the permute that a swap is."""
    rank = len(node.shape)
    if node.op == "permute":
        return tuple(axis % rank for axis in node.attrs["axes"])
    depth = node.attrs["depth"]
    return (*range(depth), depth + 1, depth, *range(depth + 2, rank))


def exchanged_axes(node: Node) -> tuple[int, ...] | None:
    moved = tuple(place for place, axis in enumerate(order_of(node)) if place != axis)
    return moved if len(moved) == 2 else None


def transposed(node: Node, x: str) -> str | None:
    rank = len(node.shape)
    if exchanged_axes(node) != (rank - 2, rank - 1):
        return None
    return f"{x}.T" if rank == 2 else f"{x}.mT"


def taken_range(node: Node) -> range:
    """The places on its axis that a slice takes or an update replaces, with no far bounds."""
    bounds = (node.attrs.get(key) for key in ("start", "stop", "step"))
    taken = range(node.parents[0].shape[node.attrs["axis"]])[slice(*bounds)]
    step = taken.step if len(taken) > 1 else 1
    return range(taken[0], taken[-1] + (1 if step > 0 else -1), step) if taken else range(0)


def part_shape(node: Node) -> tuple[int, ...]:
    """That of the cells which an update replaces."""
    axis = reduced_axes(node)[0]
    return (*node.shape[:axis], len(taken_range(node)), *node.shape[axis + 1 :])


def inferred_shape(node: Node) -> tuple[int, ...] | None:
    """The result's shape, with -1 for its longest extent."""
    if not node.shape or 0 in node.shape:
        return None
    longest = node.shape.index(max(node.shape))
    return (*node.shape[:longest], -1, *node.shape[longest + 1 :])


def unit_axes(longer: tuple[int, ...], shorter: tuple[int, ...]) -> tuple[int, ...]:
    """The axes of extent 1 that make the only difference between two shapes, if there are any."""
    rest, axes = list(shorter), []
    for axis, extent in enumerate(longer):
        if rest[:1] == [extent]:
            rest.pop(0)
        else:
            axes.append(axis)
    return tuple(axes) if not rest and all(longer[axis] == 1 for axis in axes) else ()


def repeat_counts(node: Node) -> tuple[int, ...] | None:
    """How often a broadcast_to repeats its parent along each axis."""
    if not node.shape or 0 in node.shape:
        return None
    old = (1,) * len(node.shape) + node.parents[0].shape
    return tuple(new // n for new, n in zip(node.shape, old[-len(node.shape) :]))


def subscripts(node: Node) -> str | None:
    """Those of an einsum. Where it would sum a single term, it copies, and so keeps a -0."""
    shape = node.parents[0].shape
    letters = _LETTERS[: len(shape)]
    if node.op in ("permute", "swap"):
        return f"{letters}->{''.join(letters[axis] for axis in order_of(node))}"
    summed = (len(shape) - 1,) if node.op == "matmul" else reduced_axes(node)
    if node.type not in WIDE_FLOATS or not summed or any(shape[axis] < 2 for axis in summed):
        return None
    if node.op == "reduce_sum":
        kept = "".join(letter for axis, letter in enumerate(letters) if axis not in summed)
        return None if node.attrs.get("keep") else f"{letters}->{kept}"
    ranks = [len(parent.shape) for parent in node.parents]
    row, column = (letter * (rank > 1) for letter, rank in zip("ik", ranks))
    left, right = ("..." * (rank > 2) for rank in ranks)
    return f"{left}{row}j,{right}j{column}->{left or right}{row}{column}"


def _take_in(node: Node) -> None:
    """Lets a spelling that stands for several nodes read what the first of them read."""
    if node.spelling == "no_axis" and node.op in WHOLE_FOLDS and is_whole_fold(node):
        if node.parents[0].op == "flatten":
            node.parents = list(node.parents[0].parents)
            node.attrs = {"axis": 0} if "axis" in node.attrs else {}
    elif node.spelling == "augmented" and node.op == "update":
        x, value = node.parents
        part = value.parents[0] if value.op in ARITHMETIC else value
        is_of_x = part is not value and part.op == "slice" and part.parents[0] is x
        is_in_place = is_of_x and part.attrs == node.attrs and part.shape == value.shape
        if is_in_place and taken_range(node).step > 0:
            node.parents, node.attrs = [x, value.parents[1]], {**node.attrs, "by": value.op}


def _read_names(nodes: Iterable[Node]) -> set[str]:
    return {parent.name for node in nodes for parent in node.parents}


def differentiated(graph: Graph) -> list[Node]:
    """What the gradients are computed from."""
    return ancestry(graph, (p for n in graph.nodes if n.op == "gradient" for p in n.parents))


def respelled(graph: Graph, spellings: Spellings) -> Graph:
    """A copy with only the spellings that a front end has, and without the nodes they take in.

    What a gradient is computed from stays plain, since another spelling has another derivative.
    """
    if not any(node.spelling for node in graph.nodes):
        return graph
    plain = {node.name for node in differentiated(graph)}
    copies: dict[str, Node] = {}
    for node in graph.nodes:
        copy = copies[node.name] = Node(**vars(node))
        copy.parents = [copies[parent.name] for parent in node.parents]
        is_known = node.op == "const" or node.op in spellings.get(node.spelling, ())
        copy.spelling = node.spelling if spellings and is_known and node.name not in plain else ""
        _take_in(copy)
    outputs = [copies[node.name] for node in graph.outputs]
    was_read = _read_names(graph.nodes)
    ends = [node for node in copies.values() if node.name not in was_read or not node.parents]
    needed = {node.name for node in ends + outputs}
    for node in reversed(copies.values()):
        if node.name in needed:
            needed.update([parent.name for parent in node.parents])
    nodes = [node for node in copies.values() if node.name in needed]
    inputs = [copies[node.name] for node in graph.inputs]
    return replace(graph, nodes=nodes, inputs=inputs, outputs=outputs)

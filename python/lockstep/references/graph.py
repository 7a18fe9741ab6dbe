"""The graph that a trace builds. Its extents and scalars may be PyTorch's symbolic numbers."""

from __future__ import annotations

import ctypes
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Union

import numpy as np

from lockstep.dtypes import FLOATS, dtype_of

Extent = Any
"""An int or a torch.SymInt. A branch on the latter becomes a guard of the trace."""
Number = Any
"""A Python number, or a symbolic one."""
Shape = Sequence[Extent]
Operand = Union["Node", Number]

MAX_RANK = 8
_serials = itertools.count()


class Inexpressible(Exception):
    """No graph does this. The message says why, as the end of a sentence."""


@dataclass(frozen=True)
class Word:
    """A number that is written as a cell of `type`."""

    value: Number
    type: str = "f32"


def word(value: Any, type: str) -> str:
    """A number as PyTorch converts it. Integers wrap, and narrow floats go by way of F32."""
    if type == "bool":
        return str(int(bool(value)))
    if type not in FLOATS:
        return str(np.int64(value).astype(dtype_of(type)))
    single = np.float32(ctypes.c_float(value).value)
    if type != "f32":
        with np.errstate(over="ignore"):
            single = np.float32(single.astype(dtype_of(type)))
    return str(single)


class Node:
    """A statement. Those that no result needs are never written."""

    def __init__(
        self, op: str, parents: Sequence[Node], type: str, shape: Shape, **attrs: Any
    ) -> None:
        if len(shape) > MAX_RANK:
            raise Inexpressible(f"it needs a tensor of more than {MAX_RANK} axes")
        self.op = op
        self.parents = tuple(parents)
        self.type = type
        self.shape = tuple(shape)
        self.attrs = attrs
        self.serial = next(_serials)
        self.reads_inputs: bool = op == "input" or any(p.reads_inputs for p in parents)
        self.has_gradient: bool = type in FLOATS and (
            op == "input" or (op != "detach" and any(p.has_gradient for p in parents))
        )

    @property
    def rank(self) -> int:
        return len(self.shape)

    def __neg__(self) -> Node:
        return apply("neg", self)

    def __add__(self, other: Operand) -> Node:
        return apply("add", self, other)

    def __radd__(self, other: Number) -> Node:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Node:
        return apply("sub", self, other)

    def __rsub__(self, other: Number) -> Node:
        return apply("sub", other, self)

    def __mul__(self, other: Operand) -> Node:
        return apply("mul", self, other)

    def __rmul__(self, other: Number) -> Node:
        return apply("mul", other, self)

    def __truediv__(self, other: Operand) -> Node:
        return apply("div", self, other)

    def __rtruediv__(self, other: Number) -> Node:
        return apply("div", other, self)


def ancestors(results: Sequence[Node]) -> list[Node]:
    """The results and all that they need, parents first."""
    found = set(results)
    waiting = list(results)
    while waiting:
        for parent in waiting.pop().parents:
            if parent not in found:
                found.add(parent)
                waiting.append(parent)
    return sorted(found, key=lambda node: node.serial)


def is_symbolic(number: Number) -> bool:
    return hasattr(number, "node")


def example(number: Number) -> Any:
    """Its value in the call that is being traced. Asking adds no guard."""
    return number.node.hint if is_symbolic(number) else number


def surely_equal(a: Shape, b: Shape) -> bool:
    """Whether two shapes are equal at all sizes. Asking adds no guard."""

    def formulas(shape: Shape) -> list[Any]:
        return [n.node.expr if is_symbolic(n) else n for n in shape]

    return formulas(a) == formulas(b)


def broadcast_shapes(*shapes: Shape) -> Shape:
    """PyTorch has already checked these shapes, and has guarded on which extents are 1."""
    columns = itertools.zip_longest(*(reversed(shape) for shape in shapes), fillvalue=1)
    return [next((n for n in column if example(n) != 1), 1) for column in columns][::-1]


def replaced(shape: Shape, axis: int, *extents: Extent) -> Shape:
    return (*shape[:axis], *extents, *shape[axis + 1 :])


def is_exact(value: Number, type: str) -> bool:
    """Whether a narrow float holds the number as well as F32 does."""
    return not is_symbolic(value) and word(value, type) == word(value, "f32")


def scalar(value: Number, type: str) -> Node:
    """One that a narrow float rounds is a cast, so that `extra-precision` lets a kernel keep it."""
    if type in FLOATS and type != "f32" and not is_exact(value, type):
        return cast(scalar(value, "f32"), type)
    if type == "i64" and not is_symbolic(value) and abs(value) >= 2**31:
        raise Inexpressible(f"{value} needs more than 32 bits")
    return Node("const", (), type, (), data=Word(value, type))


def iota(count: Extent, type: str = "i64") -> Node:
    return Node("const", (), type, (count,), data="iota")


def cast(x: Operand, type: str) -> Node:
    if not isinstance(x, Node):
        return scalar(x, type)
    return x if x.type == type else Node("cast", (x,), type, x.shape)


def widened(x: Node) -> Node:
    """A float as F32, and anything else as it is."""
    return cast(x, "f32") if x.type in FLOATS else x


def apply(op: str, *operands: Operand, **attrs: Any) -> Node:
    """An op whose parents broadcast. Numbers take the type of the first node."""
    type = next(x.type for x in operands if isinstance(x, Node))
    parents = [cast(x, type) for x in operands]
    result = "bool" if op in ("equal", "less", "less_equal") else type
    return Node(op, parents, result, broadcast_shapes(*(x.shape for x in parents)), **attrs)


def where(condition: Node, yes: Operand, no: Operand) -> Node:
    type = yes.type if isinstance(yes, Node) else no.type
    parents = (condition, cast(yes, type), cast(no, type))
    return Node("where", parents, type, broadcast_shapes(*(x.shape for x in parents)))


def negation(truth: Node) -> Node:
    return apply("equal", truth, False)


def reshape(x: Node, shape: Shape) -> Node:
    return x if surely_equal(x.shape, shape) else Node("reshape", (x,), x.type, shape)


def broadcast_to(x: Node, shape: Shape) -> Node:
    return x if surely_equal(x.shape, shape) else Node("broadcast_to", (x,), x.type, shape)


def permute(x: Node, axes: Sequence[int]) -> Node:
    if list(axes) == list(range(x.rank)):
        return x
    return Node("permute", (x,), x.type, [x.shape[axis] for axis in axes], axes=list(axes))


def unpermute(x: Node, axes: Sequence[int]) -> Node:
    return permute(x, [list(axes).index(axis) for axis in range(x.rank)])


def along(vector: Node, axis: int, rank: int) -> Node:
    """A vector that broadcasts along `axis` of a tensor of that rank."""
    return reshape(vector, (*vector.shape, *[1] * (rank - axis - 1)))


def narrow(x: Node, axis: int, start: Extent, count: Extent, step: Extent = 1) -> Node:
    """`count` cells along an axis. `start` is not negative."""
    shape = replaced(x.shape, axis, count)
    if surely_equal(x.shape, shape):
        return x
    steps = {} if surely_equal([step], [1]) else {"step": step}
    stop = start + count * step
    return Node("slice", (x,), x.type, shape, axis=axis, start=start, stop=stop, **steps)


def concat(parts: Sequence[Node], axis: int) -> Node:
    shape = replaced(parts[0].shape, axis, sum(part.shape[axis] for part in parts))
    return Node("concat", parts, parts[0].type, shape, axis=axis)


def take(x: Node, index: Node, axis: int) -> Node:
    return Node("gather", (x, index), x.type, replaced(x.shape, axis, *index.shape), axis=axis)


def fold(op: str, x: Node, axes: Sequence[int], keep: bool = False) -> Node:
    shape = [1 if axis in axes else n for axis, n in enumerate(x.shape) if keep or axis not in axes]
    return Node(op, (x,), x.type, shape, axes=list(axes), keep=int(keep))


def count_of(shape: Shape) -> Extent:
    return math.prod(shape)

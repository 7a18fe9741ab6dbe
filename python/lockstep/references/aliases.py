"""What each tensor holds as a trace goes on. A write to a view changes its base's other views."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lockstep.references.graph import Inexpressible, Node, reshape, unpermute

Value = Any
"""A Node, or the two of a complex tensor."""


class Base:
    """A tensor that has its own memory."""

    def __init__(self, value: Value, outlives_call: bool = False) -> None:
        self.first = value
        self.outlives_call = outlives_call
        """Whether it is a parameter, a buffer or some other tensor that is not made by the call."""
        self._value = value

    @property
    def base(self) -> Base:
        return self

    @property
    def is_detached(self) -> bool:
        return False

    @property
    def is_written(self) -> bool:
        return self._value is not self.first

    def read(self) -> Value:
        return self._value

    def write(self, value: Value) -> None:
        self._value = value


class View:
    """A tensor that `look` makes of its parent, by ops that only move cells."""

    def __init__(self, parent: Base | View, look: Callable[[Value], Value], value: Value) -> None:
        self.base: Base = parent.base
        self.is_detached: bool = parent.is_detached or getattr(value, "op", "") == "detach"
        self._parent = parent
        self._look = look
        self._seen = parent.read()
        self._value = value

    def read(self) -> Value:
        current = self._parent.read()
        if current is not self._seen:
            self._seen, self._value = current, self._look(current)
        return self._value

    def write(self, value: Value) -> None:
        step = self.read()
        if not isinstance(step, Node) or not isinstance(self._seen, Node):
            raise Inexpressible("it writes to a view of complex numbers")
        while step is not self._seen:
            value = _put_back(step, value)
            step = step.parents[0]
        self._parent.write(value)


def _put_back(step: Node, value: Node) -> Node:
    """The parent of `step`, once the cells that `step` shows of it are `value`."""
    parent = step.parents[0]
    if step.op == "detach":
        return value
    if step.op == "reshape":
        return reshape(value, parent.shape)
    if step.op == "permute":
        return unpermute(value, step.attrs["axes"])
    if step.op == "slice":
        return Node("update", (parent, value), parent.type, parent.shape, **step.attrs)
    raise Inexpressible("it writes to a view whose cells may share memory")

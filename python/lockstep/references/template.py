"""A traced graph as text with holes, and a compiled function that fills them from the extents."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch.fx.experimental.symbolic_shapes import SYMPY_INTERP
from torch.utils._sympy.printers import PythonPrinter

from lockstep.references import Body, Result, Tensor
from lockstep.references.constants import Constants
from lockstep.references.graph import Extent, Node, Word, ancestors, is_symbolic, word
from lockstep.references.recorder import Recording


class Template:
    """The body for all the extents at which a trace's guards hold."""

    def __init__(
        self,
        recording: Recording,
        constants: Constants,
        symbols: Sequence[Any] = (),
        guards: Sequence[Any] = (),
    ) -> None:
        """`symbols` are the variables of the graph and of the `guards`, in sympy."""
        self._constants = constants
        self._printer = PythonPrinter()
        self._holes: dict[str, int] = {}
        self._no_gradients = recording.no_gradients
        self._has_parameters = recording.has_parameters
        nodes = [result.node for result in recording.results]
        self._text, names = self._write(nodes)
        self._results = [
            (name, result.node.type, (result.written_input, result.place, result.is_double))
            for name, result in zip(names, recording.results)
        ]
        shapes = [_tuple([self._source(n) for n in node.shape]) for node in nodes]
        holds = " and ".join(f"({self._printer.doprint(guard)})" for guard in guards) or "True"
        self._evaluate = eval(
            f"lambda {', '.join(map(str, symbols))}:"
            f" ({_tuple(list(self._holes))}, {_tuple(shapes)}) if {holds} else None",
            {**SYMPY_INTERP, "math": math, "torch": torch, "word": word},
        )

    def fill(self, extents: Sequence[int] = ()) -> Body | None:
        """The body for these values of the symbols, or None if the trace does not hold for them."""
        try:
            values = self._evaluate(*extents)
        except (ArithmeticError, ValueError):
            return None  # The reference's own arithmetic on sizes fails, as a new trace will show.
        if values is None:
            return None
        holes, shapes = values
        results = tuple(
            Result(name, Tensor(type, shape), *rest)
            for (name, type, rest), shape in zip(self._results, shapes)
        )
        return Body(self._text.format(*holes), results, self._no_gradients, self._has_parameters)

    def _write(self, results: Sequence[Node]) -> tuple[str, list[str]]:
        """The statements, of which none is written twice, and a name of its own for each result."""
        names: dict[Node, str] = {}
        written: dict[str, str] = {}
        for node in ancestors(results):
            if node.op == "input":
                names[node] = node.attrs["name"]
            else:
                statement = self._statement(node, names)
                names[node] = written.setdefault(statement, f"n{len(written)}")
        lines = [f"{name} = {statement}\n" for statement, name in written.items()]
        own: list[str] = []
        for node in results:
            name = names[node]
            if name in own or not node.parents:
                copy = f"n{len(lines)}"
                lines.append(f"{copy} = reshape {name} shape={self._value(node.shape)}\n")
                name = copy
            own.append(name)
        return "".join(lines), own

    def _statement(self, node: Node, names: dict[Node, str]) -> str:
        if node.op == "const":
            return f"const {node.type}{self._value(node.shape)} {self._data(node)}"
        attrs = dict(node.attrs)
        if node.op == "cast":
            attrs["type"] = node.type
        elif node.op in ("reshape", "broadcast_to"):
            attrs["shape"] = node.shape
        keys = [f"{key}={self._value(value)}" for key, value in attrs.items()]
        return " ".join([node.op, *(names[parent] for parent in node.parents), *keys])

    def _data(self, node: Node) -> str:
        data = node.attrs["data"]
        if isinstance(data, Word):
            return "{{" + self._value(data) + "}}"
        text = data if isinstance(data, str) else self._constants.data(data, node.type)
        return text.replace("{", "{{").replace("}", "}}")

    def _value(self, value: Any) -> str:
        if isinstance(value, (list, tuple)):
            return "[" + ",".join(self._value(item) for item in value) + "]"
        if isinstance(value, Word):
            if is_symbolic(value.value):
                return self._hole(f"word({self._source(value.value)}, {value.type!r})")
            return word(value.value, value.type)
        return self._hole(self._source(value)) if is_symbolic(value) else str(value)

    def _source(self, number: Extent) -> str:
        return str(self._printer.doprint(number.node.expr) if is_symbolic(number) else number)

    def _hole(self, source: str) -> str:
        return f"{{{self._holes.setdefault(source, len(self._holes))}}}"


def _tuple(items: Sequence[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"

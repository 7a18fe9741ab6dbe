"""Python that repeats a failure."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lockstep import Array
from lockstep.checking.examples import Example, Input, Layout
from lockstep.checking.faults import LONE_GRADIENT, OVERWRITES_RESULT, SHARED_STATE
from lockstep.checking.naming import Names
from lockstep.checking.signature import Signature
from lockstep.dtypes import DTYPE_SOURCES, FLOATS, bits_of

_MOST_LISTED = 48
_MOST_EXCEPTIONS = 6


def number_text(number: Any) -> str:
    """The shortest decimal that gives a NumPy scalar's value back in its own type."""
    if not isinstance(number.item(), float):
        return repr(number.item())
    value = float(number)
    if not math.isfinite(value):
        return str(value)
    texts = (f"{value:.{digits}g}" for digits in range(1, 18))
    with np.errstate(over="ignore"):
        return repr(next(float(x) for x in texts if type(number)(float(x)) == number))


def _literal(cells: Any) -> str:
    if np.ndim(cells) > 0:
        return f"[{', '.join(map(_literal, cells))}]"
    text = number_text(cells[()])
    return f'float("{text}")' if text.endswith(("inf", "nan")) else text


def is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except (SyntaxError, ValueError):
        return False
    return True


def _argument(name: str, value: object) -> str:
    """One that has no literal goes by its parameter's name, which the user must then bind."""
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value) if is_literal(repr(value)) or repr(value).startswith("torch.") else name


def _usual_cell(cells: Array) -> tuple[Any, Array] | None:
    """The cell that all but a few have, and the coordinates of those few."""
    words, firsts, counts = np.unique(bits_of(cells), return_index=True, return_counts=True)
    if cells.size < 4 or cells.size - counts.max() > min(_MOST_EXCEPTIONS, cells.size // 8):
        return None
    usual = counts.argmax()
    return cells.flat[firsts[usual]], np.argwhere(bits_of(cells) != words[usual])


@dataclass(frozen=True)
class Snippet:
    framework: str
    device: str
    candidate: str
    reference: str | None
    """None for a file, which cannot be called."""
    signature: Signature
    names: Names

    def _options(self, kind: str) -> str:
        if self.framework != "torch":
            return f"dtype={DTYPE_SOURCES[kind]}"
        device = f", device={self.device!r}" if self.device != "cpu" else ""
        return f"dtype=torch.{DTYPE_SOURCES[kind].partition('.')[2].rstrip('_')}{device}"

    def _cells(self, name: str, given: Input) -> Iterator[str]:
        module, make = ("torch", "tensor") if self.framework == "torch" else ("np", "array")
        cells, options = given.array(), self._options(given.type)
        usual = _usual_cell(cells)
        if cells.size == 0:
            yield f"{name} = {module}.empty({given.shape}, {options})"
        elif usual is None:
            yield f"{name} = {module}.{make}({_literal(cells)}, {options})"
        else:
            yield f"{name} = {module}.full({given.shape}, {_literal(usual[0])}, {options})"
            for at in usual[1].tolist():
                yield f"{name}{at} = {_literal(cells[tuple(at)])}"

    def _layout(self, name: str, given: Input) -> Iterator[str]:
        strides, span = given.strides()
        stored, offset = given.stored_shape(), given.layout.offset
        cells = name + (f"[{', '.join(f':{n}' for n in stored)}]" if stored != given.shape else "")
        junk = 'float("nan")' if given.type in FLOATS else "1"
        if self.framework == "torch":
            line = f"{name}.new_full(({span},), {junk}).as_strided({stored}, {strides}, {offset})"
            expand = f".expand({given.shape})" if stored != given.shape else ""
            yield f"{name} = {line}.copy_({cells}){expand}"
            return
        steps = tuple(stride * given.array().itemsize for stride in strides)
        memory = f"np.full({span}, {junk}, {name}.dtype)[{offset}:]"
        yield f"placed = np.lib.stride_tricks.as_strided({memory}, {given.shape}, {steps})"
        yield f"placed[...], {name} = {name}, placed"

    def _inputs(self, example: Example, path: Path | None) -> Iterator[str]:
        names = [self.names.of_input(i) for i in range(len(example.inputs))]
        arrays = [given.array() for given in example.inputs]
        if path and any(x.size > _MOST_LISTED and not _usual_cell(x) for x in arrays):
            options = f", arrays={self.framework!r}" * (self.framework != "torch")
            options += f", device={self.device!r}" * (self.device != "cpu")
            yield f"[{', '.join(names)}] = lockstep.load({str(path)!r}{options})"
            return
        for name, given in zip(names, example.inputs):
            yield from self._cells(name, given)
            if given.layout != Layout():
                yield from self._layout(name, given)

    def _call_of(self, function: str) -> str:
        signature = self.signature
        named = enumerate(zip(signature.argument_names, signature.arguments))
        arguments = (
            name if place in signature.places else _argument(name, value)
            for place, (name, value) in named
        )
        return f"{function}({', '.join(arguments)})"

    def _backward(self, label: str, call: str, varied: str, fault: str) -> Iterator[str]:
        sized = self.names.sized
        written = [self.signature.names[i] for i in sized.written]
        places = range(len(sized.inputs), len(sized.inputs) + len(sized.differentiable))
        cotangents = [self.names.of_input(place) for place in places]
        if self.framework == "jax":
            yield f"results, pull_back = jax.vjp(lambda {varied}: {call}, {varied})"
            yield f"print({label!r}, results, pull_back({_one_or_tuple(cotangents)}))"
            return
        yield f"leaves = [x.requires_grad_() for x in [{varied}]]"
        yield from (f"{name} = {name}.clone()" for name in written)
        yield f"results = torch.utils._pytree.tree_leaves([{', '.join([call, *written])}])"
        if fault == SHARED_STATE:
            yield f"[{varied}] = [x.flip(list(range(x.ndim))) for x in leaves]"
            yield call
            yield f"[{varied}] = leaves"
        yield "floats = [y for y in results if y is not None and y.is_floating_point()]"
        yield f"dys = [dy for y, dy in zip(floats, [{', '.join(cotangents)}]) if y.requires_grad]"
        yield "ys = [y for y in floats if y.requires_grad]"
        yield f"print({label!r}, results, torch.autograd.grad(ys, leaves, dys, allow_unused=True))"

    def _call(self, label: str, function: str, has_gradients: bool, fault: str) -> Iterator[str]:
        names, call = self.signature.names, self._call_of(function)
        varied = [names[i] for i in self.names.varied]
        if has_gradients and fault == LONE_GRADIENT:
            for name in varied:
                yield f"[{', '.join(varied)}] = [x.detach() for x in [{', '.join(varied)}]]"
                yield from self._backward(f"{label} for {name}", call, name, fault)
        elif has_gradients:
            yield from self._backward(label, call, ", ".join(varied), fault)
        else:
            shown = range(len(names)) if fault == "changed input" else self.names.sized.written
            yield f"print({', '.join([repr(label), call, *(names[i] for i in shown)])})"

    def code(self, example: Example, earlier: Example | None, path: Path | None, fault: str) -> str:
        lines: list[str] = []
        if earlier:
            lines += self._inputs(earlier, None)
            if fault == OVERWRITES_RESULT:
                lines += [f"earlier = {self._call_of(self.candidate)}", "print('earlier', earlier)"]
            else:
                lines += self._call("earlier", self.candidate, example.has_gradients, "")
        inputs = list(self._inputs(example, path))
        lines += inputs
        if self.reference:
            lines += self._call("expected", self.reference, example.has_gradients, fault)
            lines += inputs if self.names.sized.written else []
        lines += self._call("got", self.candidate, example.has_gradients, fault)
        if earlier and fault == OVERWRITES_RESULT:
            lines.append("print('earlier, now', earlier)")
        return "\n".join(lines)


def _one_or_tuple(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"({', '.join(names)})"

"""A graph as Python source, for the adapters whose runtimes have a NumPy-like interface."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np

from lockstep import Array, Graph, Node

_MOST_SPELLED_OUT = 1024
_SCALAR_TAKERS = frozenset({"add", "sub", "mul", "div"})
_FRESH = _SCALAR_TAKERS | {"neg", "abs", "exp", "log", "sqrt", "tanh", "max", "min", "matmul"}
_VIEWS = {"detach", "keep_left", "reshape", "flatten", "broadcast_to", "swap", "permute", "slice"}

ELEMENTWISE_OPS: list[str] = []
"""The host fills this in from the op table, before it loads an adapter."""


def namesakes(module: object, alias: str) -> dict[str, str]:
    """A form for each elementwise op that the module has a function of the same name for."""
    return {op: f"{alias}.{op}({{all}})" for op in ELEMENTWISE_OPS if hasattr(module, op)}


def number(word: np.float32) -> str:
    """A Python float of the same value."""
    if math.isfinite(word):
        return repr(float(word))
    return f'float("{word}")'


def array_literal(array: Array) -> str:
    """An expression for the very same words."""
    bits = array.view(np.uint32).ravel()
    is_flat = bits.size > 1 and bool((bits == bits[0]).all())
    bits = bits[:1] if is_flat else bits
    words = bits.view(np.float32)
    if (bits[np.isnan(words)] == 0x7FC00000).all():
        items = (str(w) if math.isfinite(w) else f"{'-' * int(w < 0)}np.{abs(w)}" for w in words)
        cells = f"np.array([{', '.join(items)}], np.float32)"
    else:
        cells = f"np.array([{', '.join(f'{b:#010x}' for b in bits)}], np.uint32).view(np.float32)"
    if is_flat:
        return f"np.tile({cells}, {array.size}).reshape({array.shape})"
    return cells if array.ndim == 1 else f"{cells}.reshape({array.shape})"


def large_consts(graph: Graph) -> dict[str, Array]:
    """The consts that are too large to spell out. A source finds them in `CONSTS`, by name."""
    return {
        node.name: node.value
        for node in graph.nodes
        if node.value is not None and node.value.size > _MOST_SPELLED_OUT
    }


def slice_text(node: Node, start: object, stop: object, step: object) -> str:
    bounds = ":".join("" if part is None else str(part) for part in (start, stop, step))
    return ":, " * (int(node.attrs["axis"]) % len(node.shape)) + bounds


def is_spare(graph: Graph, node: Node) -> bool:
    """Whether the case asks for in-place ops, and the node may overwrite its first parent."""
    first = node.parents[0]
    if not graph.inplace or first.op not in _FRESH or first.shape != node.shape:
        return False
    readers = [other for other in graph.nodes if any(parent is first for parent in other.parents)]
    return len(readers) == 1 and not any(output is first for output in graph.outputs)


class Writer:
    """Writes `def graph(...)`. A subclass gives the forms, and a method for an op that needs one.

    In a form, {0} and {1} are the parents, {all} is all of them, {shape} is the result's, and any
    attribute stands by its name.
    """

    forms: ClassVar[dict[str, str]] = {}
    word_form = "np.float32({})"
    const_form = "{}"
    into_forms: ClassVar[dict[str, str]] = {}
    """The forms that write their result into {out}. That of `detach` is a plain copy."""
    empty_form = "np.empty({}, np.float32)"

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.names = {node.name: f"v{place}" for place, node in enumerate(graph.nodes)}

    def operands(self, node: Node) -> list[str]:
        """A rank-0 const beside a tensor is a Python number, as people write it."""
        names = [self.names[parent.name] for parent in node.parents]
        for side, parent in enumerate(node.parents if node.op in _SCALAR_TAKERS else ()):
            if parent.value is not None and not parent.shape and node.shape:
                names[side] = number(np.float32(parent.value))
        return names

    def fields(self, node: Node) -> dict[str, object]:
        fields: dict[str, object] = {"axes": None, "shape": node.shape}
        for key, value in node.attrs.items():
            is_word = isinstance(value, np.float32)
            fields[key] = self.word_form.format(number(value)) if is_word else value
        fields["keep"] = bool(node.attrs.get("keep"))
        if node.op == "swap":
            fields["next"] = node.attrs["depth"] + 1
        if node.op == "slice":
            bounds = (node.attrs.get(key) for key in ("start", "stop", "step"))
            fields["index"] = slice_text(node, *bounds)
        if node.op == "softmax_grad":
            fields["plus_zero"] = "" if node.attrs["single"] else f" + {self.word_form.format(0.0)}"
        return fields

    def expression(self, node: Node, operands: list[str]) -> str:
        return self.forms[node.op].format(*operands, all=", ".join(operands), **self.fields(node))

    def step_into(self, node: Node) -> str | None:
        """With the result in a buffer `o...`, unless the runtime allocates it or needs none."""
        operands = [self.names[parent.name] for parent in node.parents]
        out = "o" + self.names[node.name]
        if node.op in self.into_forms and node.op != "detach":
            fields = {**self.fields(node), "all": ", ".join(operands), "out": out}
            return self.into_forms[node.op].format(*operands, **fields)
        if node.op in _VIEWS and any(output is node for output in self.graph.outputs):
            return self.into_forms["detach"].format(self.expression(node, operands), out=out)
        return None

    def write(self, preallocates: bool = False) -> str:
        consts, steps = [], []
        for node in self.graph.nodes:
            name = self.names[node.name]
            if node.value is not None:
                is_large = node.value.size > _MOST_SPELLED_OUT
                cells = f'CONSTS["{node.name}"]' if is_large else array_literal(node.value)
                consts.append(f"{name} = {self.const_form.format(cells)}")
            elif node.parents and preallocates and (step := self.step_into(node)):
                consts.append(f"o{name} = {self.empty_form.format(node.shape)}")
                steps.append(f"    {name} = {step}")
            elif node.parents:
                steps.append(f"    {name} = {self.expression(node, self.operands(node))}")
        inputs = ", ".join(self.names[node.name] for node in self.graph.inputs)
        outputs = ", ".join(self.names[node.name] for node in self.graph.outputs)
        return "\n".join(
            [*consts, "", "", f"def graph({inputs}):", *steps, f"    return [{outputs}]", ""]
        )


def numpy_forms(np_name: str) -> dict[str, str]:
    """For NumPy, or for a module that copies its interface."""
    forms = {
        "detach": "{0}",
        "neg": "-{0}",
        "relu": "NP.maximum({0}, np.float32(0))",
        "add": "{0} + {1}",
        "sub": "{0} - {1}",
        "mul": "{0} * {1}",
        "div": "{0} / {1}",
        "max": "NP.maximum({0}, {1})",
        "min": "NP.minimum({0}, {1})",
        "keep_left": "NP.broadcast_arrays({0}, {1})[0]",
        "relu_backward": "NP.where({0} <= 0, np.float32(0), {1})",
        "matches": "({0}.view(np.int32) == {1}.view(np.int32)).astype(np.float32)",
        "pick_negated": "NP.where({1} == 1, -{0}, np.float32(0))",
        "mse_grad": "{scale} * {1} * {0}",
        "one_hot_grad": "NP.where({1} == 1, -({0} / {count}), np.float32(0))",
        "softmax_grad": "-(NP.exp({1}) * (-({0} / {count}){plus_zero}))",
        "descend": "{0} - {lr} * {1}",
        "reshape": "NP.reshape({0}, {shape})",
        "flatten": "NP.ravel({0})",
        "broadcast_to": "NP.broadcast_to({0}, {shape})",
        "sum": "NP.sum({0})",
        "swap": "NP.swapaxes({0}, {depth}, {next})",
        "permute": "NP.transpose({0}, {axes})",
        "concat": "NP.concatenate([{all}], axis={axis})",
        "reduce_sum": "NP.sum({0}, axis={axes}, keepdims={keep})",
        "reduce_mean": "NP.mean({0}, axis={axes}, keepdims={keep})",
        "reduce_max": "NP.max({0}, axis={axes}, keepdims={keep}, initial=-np.inf)",
        "reduce_min": "NP.min({0}, axis={axes}, keepdims={keep}, initial=np.inf)",
        "matmul": "{0} @ {1}",
        "slice": "{0}[{index}]",
    }
    return {op: form.replace("NP", np_name) for op, form in forms.items()}

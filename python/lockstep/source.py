"""A graph as Python source, for the adapters whose runtimes have a NumPy-like interface."""

from __future__ import annotations

import copy
import math
import re
from collections.abc import Callable, Collection, Iterable
from typing import ClassVar

import numpy as np

from lockstep import Array, Graph, Node
from lockstep.dtypes import DTYPE_SOURCES, FLOATS, ML_TYPES, bits_of, dtype_of, type_of
from lockstep.gradients import Pullback, ancestry, pullbacks
from lockstep.spellings import (
    NUMBER_WORDS,
    TENSOR_WORDS,
    Spellings,
    is_local,
    is_tensor,
    respelled,
    takes_number,
)

_MOST_SPELLED_OUT = 1024
_SCALAR_TAKERS = frozenset({"add", "sub", "mul", "div"})
_FRESH = _SCALAR_TAKERS | {"neg", "abs", "exp", "log", "sqrt", "tanh", "max", "min", "matmul"}
_VIEWS = {"detach", "keep_left", "reshape", "flatten", "broadcast_to", "swap", "permute"}
_VIEWS |= {"slice", "windows"}

Speller = Callable[..., str]
"""Takes a node and the names of its operands, and returns an expression for its result."""

RESULT = "RESULT"
"""An expression may go on with lines that change its value in place, and call it by this name."""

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


def python_number(node: Node) -> str | None:
    """A const of rank 0 as people write it, unless that would lose the bits of a NaN."""
    if node.value is None or node.shape or node.spelling in TENSOR_WORDS:
        return None
    if node.type not in FLOATS:
        return str(node.value)
    word = np.float32(node.value)
    if node.spelling == "int" and abs(word) < 2**31 and number(word) == f"{int(word)}.0":
        return str(int(word))
    return None if math.isnan(word) else number(word)


def _nested(cells: Array) -> str:
    """Python numbers in lists."""
    if cells.ndim:
        return f"[{', '.join(map(_nested, cells))}]"
    return number(np.float32(cells)) if type_of(cells.dtype) in FLOATS else str(cells)


def _listed(cells: Array) -> str:
    """As numbers, unless a NaN has a payload or a sign, which only its bits can say."""
    name = type_of(cells.dtype)
    if name not in FLOATS:
        return f"np.array({cells.tolist()}, {DTYPE_SOURCES[name]})"
    words = cells.astype(np.float32)
    if (bits_of(cells)[np.isnan(words)] == bits_of(np.array([np.nan], cells.dtype))).all():
        items = (str(w) if math.isfinite(w) else f"{'-' * int(w < 0)}np.{abs(w)}" for w in words)
        return f"np.array([{', '.join(items)}], {DTYPE_SOURCES[name]})"
    bits = ", ".join(f"{b:#0{2 + 2 * cells.itemsize}x}" for b in bits_of(cells))
    return f"np.array([{bits}], np.uint{8 * cells.itemsize}).view({DTYPE_SOURCES[name]})"


def is_uniform(array: Array) -> bool:
    return array.size > 1 and bool((bits_of(array) == bits_of(array).flat[0]).all())


def array_literal(array: Array) -> str:
    """An expression for the very same words."""
    is_flat = is_uniform(array)
    cells = _listed(array.ravel()[: 1 if is_flat else None])
    if is_flat:
        return f"np.tile({cells}, {array.size}).reshape({array.shape})"
    return cells if array.ndim == 1 else f"{cells}.reshape({array.shape})"


def needs_ml_dtypes(graph: Graph) -> bool:
    return any(node.type in ML_TYPES for node in graph.nodes)


def large_consts(graph: Graph) -> dict[str, Array]:
    """The consts that are too large to spell out. A source finds them in `CONSTS`, by name."""
    return {
        node.name: node.value
        for node in graph.nodes
        if node.value is not None and node.value.size > _MOST_SPELLED_OUT
    }


def extremes(name: str) -> tuple[object, object]:
    """What a maximum and a minimum of no cells give."""
    if name == "f8e4m3":
        return -448, 448
    if name in FLOATS:
        return "-np.inf", "np.inf"
    if name == "i64":
        return -(2**31 - 1), 2**31 - 1
    limits = np.iinfo(dtype_of(name))
    return limits.min, limits.max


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
    """Writes `def graph(...)`. A subclass gives each op a form, or else a speller.

    In a form, {0} and {1} are the parents, {all} is all of them, {shape} and {dtype} are the
    result's, and any attribute stands by its name.
    """

    forms: ClassVar[dict[str, str]] = {}
    spellers: ClassVar[dict[str, Speller]] = {}
    integer_forms: ClassVar[dict[str, str]] = {}
    """These go before `forms` for a result that is an integer."""
    spellings: ClassVar[Spellings] = {}
    """These go before all others, for a node that asks for one."""
    dtypes: ClassVar[dict[str, str]] = DTYPE_SOURCES
    number_types: ClassVar[tuple[str, ...]] = ("f32",)
    """The types that stay what they are beside a Python number."""
    word_form = "np.float32({})"
    const_form = "{}"
    into_forms: ClassVar[dict[str, str]] = {}
    """The forms that write their result into {out}. That of `detach` is a plain copy."""
    empty_form = "np.empty({}, {})"
    full_form = "np.full({}, {}, {})"
    inline_form = "np.array({}, {})"
    vjp_source = ""
    """For a runtime that has autodiff, this defines `vjp(function, xs, others, cotangents)`. That
    returns the ys of `function(*xs, *others)`, and the gradient for each x."""

    def __init__(self, graph: Graph) -> None:
        self.graph = self.arranged(respelled(graph, self.spellings))
        self.names = {node.name: f"v{place}" for place, node in enumerate(self.graph.nodes)}

    def arranged(self, graph: Graph) -> Graph:
        """With the nodes that are to be written, in their order."""
        return graph

    def operands(self, node: Node) -> list[str]:
        """A rank-0 const beside a tensor is a Python number, as people write it.

        The arithmetic ops take it so unless it is spelled as a tensor, and others if it asks.
        """
        names = [self.names[parent.name] for parent in node.parents]
        takes_numbers = node.op in _SCALAR_TAKERS and node.type in self.number_types
        for side, parent in enumerate(node.parents if takes_numbers else ()):
            is_scalar = parent.value is not None and not parent.shape
            if is_scalar and node.shape and parent.spelling not in TENSOR_WORDS:
                is_float = node.type in FLOATS
                names[side] = number(np.float32(parent.value)) if is_float else str(parent.value)
        for side, parent in reversed(list(enumerate(node.parents))):
            is_asked = parent.spelling in NUMBER_WORDS and parent.type in self.number_types
            others = names[:side] + names[side + 1 :]
            if is_asked and all(map(is_tensor, others)) and takes_number(node, side):
                names[side] = python_number(parent) or names[side]
        return names

    def fields(self, node: Node) -> dict[str, object]:
        fields: dict[str, object] = {"axes": None, "shape": node.shape}
        for key, value in node.attrs.items():
            is_word = isinstance(value, np.float32)
            fields[key] = self.word_form.format(number(value)) if is_word else value
        fields["keep"] = bool(node.attrs.get("keep"))
        fields["dtype"] = self.dtypes[node.type]
        if node.op in ("reduce_max", "reduce_min"):
            fields["least"], fields["most"] = extremes(node.type)
        if node.op == "swap":
            fields["next"] = node.attrs["depth"] + 1
        if node.op in ("slice", "update"):
            bounds = (node.attrs.get(key) for key in ("start", "stop", "step"))
            fields["index"] = slice_text(node, *bounds)
        if node.op == "softmax_grad":
            fields["plus_zero"] = "" if node.attrs["single"] else f" + {self.word_form.format(0.0)}"
        return fields

    def expression(self, node: Node, operands: list[str]) -> str:
        if node.op in self.spellers:
            return self.spellers[node.op](node, *operands)
        is_integer = node.type not in FLOATS and node.op in self.integer_forms
        form = (self.integer_forms if is_integer else self.forms)[node.op]
        return form.format(*operands, all=", ".join(operands), **self.fields(node))

    def step_into(self, node: Node) -> str | None:
        """With the result in a buffer `o...`, unless the runtime allocates it or needs none."""
        operands = [self.names[parent.name] for parent in node.parents]
        out = "o" + self.names[node.name]
        if node.spelling or (node.type not in FLOATS and node.op in self.integer_forms):
            return None
        if node.op in self.into_forms and node.op != "detach":
            fields = {**self.fields(node), "all": ", ".join(operands), "out": out}
            return self.into_forms[node.op].format(*operands, **fields)
        if node.op in _VIEWS and any(output is node for output in self.graph.outputs):
            return self.into_forms["detach"].format(self.expression(node, operands), out=out)
        return None

    def name_list(self, nodes: Iterable[Node]) -> str:
        return ", ".join(self.names[node.name] for node in nodes)

    def spelled_expression(self, node: Node) -> str:
        operands = self.operands(node)
        plain = self.expression(node, operands)  # What it declines, no spelling takes.
        respeller = self.spellings[node.spelling][node.op] if node.spelling else None
        if isinstance(respeller, str):
            fields = {**self.fields(node), "all": ", ".join(operands), "plain": plain}
            return respeller.format(*operands, **fields)
        return (respeller and respeller(node, *operands)) or plain

    def local_const(self, node: Node, cells: Array) -> str:
        dtype = self.dtypes[node.type]
        if node.spelling == "full":
            return self.full_form.format(node.shape, _nested(cells.flat[0]), dtype)
        return self.inline_form.format(_nested(cells), dtype)

    def step(self, node: Node) -> list[str]:
        name = self.names[node.name]
        lines = f"{name} = {self.spelled_expression(node)}".split("\n")
        return [f"    {line.replace(RESULT, name)}" for line in lines]

    def zeros(self, like: Node, zero: str = "0.0") -> str:
        return self.full_form.format(like.shape, zero, self.dtypes[like.type])

    def check_pullback(self, call: Pullback) -> None:
        """Raises Declined for gradients that the runtime is not meant to give."""

    def write_pullback(self, call: Pullback) -> tuple[list[str], list[str]]:
        """A function, and the steps that differentiate it.

        Autodiff goes by a function's arguments. So for an x that is an op, the function takes a -0
        to add to it, which changes no value.
        """
        self.check_pullback(call)
        inner = copy.copy(self)
        inner.graph = call.function
        function = "forward_" + self.names[call.gradients[0].name]
        xs = {x.name: self.names[x.name] for x in call.xs}
        arguments = dict(xs)
        body = []
        for node in call.function.nodes:
            body += inner.step(node) if node.parents else []
            if node.parents and node.name in xs:
                name = xs[node.name]
                xs[node.name], arguments[node.name] = f"zero_{name}", self.zeros(node, "-0.0")
                body.append(f"    {name} = {name} + zero_{name}")
        parameters = ", ".join([*xs.values(), *(self.names[node.name] for node in call.others)])
        ys, others = self.name_list(call.ys), self.name_list(call.others)
        # A y that is a const is a global, which `graph` must not assign.
        results = ", ".join(
            self.names[y.name] if call.gives_ys and y.op != "const" else "_" for y in call.ys
        )
        operands = (
            f"[{', '.join(arguments.values())}], [{others}], [{self.name_list(call.cotangents)}]"
        )
        steps = [f"    [{results}], gradients = vjp({function}, {operands})"] if xs else []
        places = {name: place for place, name in enumerate(xs)}
        for node in call.gradients:
            place = places.get(node.parents[0].name)
            value = self.zeros(node) if place is None else f"gradients[{place}]"
            steps.append(f"    {self.names[node.name]} = {value}")
        return [f"def {function}({parameters}):", *body, f"    return [{ys}]", "", ""], steps

    def written_nodes(self, calls: Collection[Pullback]) -> list[Node]:
        """Where a graph has gradients, what only their ys need is left to their functions."""
        ends = [node for call in calls for node in (*call.cotangents, *call.gradients)]
        if not ends:
            return self.graph.nodes
        given = {y.name for call in calls if call.gives_ys for y in call.ys}
        ends += [node for node in self.graph.outputs if node.name not in given]
        return ancestry(self.graph, ends + [n for n in self.graph.nodes if n.value is not None])

    def write(self, preallocates: bool = False) -> str:
        consts, functions, steps = [], [], []
        calls = pullbacks(self.graph)
        for node in self.written_nodes(calls.values()):
            name = self.names[node.name]
            if node.value is not None and is_local(node):
                steps.append(f"    {name} = {self.local_const(node, node.value)}")
            elif node.value is not None:
                is_large = node.value.size > _MOST_SPELLED_OUT
                cells = f'CONSTS["{node.name}"]' if is_large else array_literal(node.value)
                consts.append(f"{name} = {self.const_form.format(cells)}")
            elif node.name in calls:
                function, own_steps = self.write_pullback(calls[node.name])
                functions += function
                steps += own_steps
            elif node.parents and preallocates and (step := self.step_into(node)):
                empty = self.empty_form.format(node.shape, self.dtypes[node.type])
                consts.append(f"o{name} = {empty}")
                steps.append(f"    {name} = {step}")
            elif node.parents and node.op != "gradient":
                steps += self.step(node)
        steps.append(f"    return [{self.name_list(self.graph.outputs)}]")
        numbers = {self.names[n.name] for n in self.graph.nodes if n.spelling in NUMBER_WORDS}
        unread = numbers and numbers - set(re.findall(r"v\d+", "\n".join(steps)))
        consts = [line for line in consts if line.partition(" ")[0] not in unread]
        lines = [*consts, "", "", *([self.vjp_source, ""] if calls else []), *functions]
        lines += [f"def graph({self.name_list(self.graph.inputs)}):", *steps]
        return "\n".join([*lines, ""])


def numpy_forms(np_name: str) -> dict[str, str]:
    """For NumPy, or for a module that copies its interface."""
    forms = {
        "detach": "{0}",
        "neg": "-{0}",
        "relu": "NP.maximum({0}, {dtype}(0))",
        "cast": "{0}.astype({dtype})",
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
        "reduce_max": "NP.max({0}, axis={axes}, keepdims={keep}, initial={least})",
        "reduce_min": "NP.min({0}, axis={axes}, keepdims={keep}, initial={most})",
        "matmul": "{0} @ {1}",
        "slice": "{0}[{index}]",
        "pow": "NP.power({0}, {1})",
        "argmax": "NP.argmax({0}, axis={axis}, keepdims={keep})",
        "argmin": "NP.argmin({0}, axis={axis}, keepdims={keep})",
        "cumsum": "NP.cumsum({0}, axis={axis}, dtype={dtype})",
    }
    return {op: form.replace("NP", np_name) for op, form in forms.items()}


def numpy_integer_forms(np_name: str) -> dict[str, str]:
    """Unless it is told the type, a sum of integers widens them."""
    return {
        "sum": np_name + ".sum({0}, dtype={dtype})",
        "reduce_sum": np_name + ".sum({0}, axis={axes}, keepdims={keep}, dtype={dtype})",
    }

"""NumPy."""

from __future__ import annotations

from functools import partial
from typing import ClassVar

import numpy as np

from lockstep import Array, Graph, Node, Options
from lockstep.dtypes import INTEGERS, ML_TYPES
from lockstep.indexing import element_index, indexing_spellers
from lockstep.scope import load_source
from lockstep.scripts.with_numpy import numpy_idiom
from lockstep.sliding import Sliding
from lockstep.source import (
    RESULT,
    Speller,
    Writer,
    is_spare,
    namesakes,
    numpy_forms,
    numpy_integer_forms,
)
from lockstep.timing import Timed

NAME = CONTRACT = "numpy"
VERSION = np.__version__
OPTIONS: Options = {}
TAKES = ("broadcast", "empty", "strides", "in_place")

_UFUNCS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "max": "maximum",
    "min": "minimum",
    "neg": "negative",
}
_SAME_NAME = ("abs", "exp", "log", "sqrt", "tanh", "matmul")
_SUMS = ("sum", "reduce_sum", "reduce_mean", "cumsum", "scatter")
_SHIFTED = "{0} - np.max({0}, axis={axis}, keepdims=True, initial=-np.inf)"
_ALONG = "axis={axis}, keepdims=True"


def scatter(node: Node, x: str, indices: str, updates: str) -> str:
    index = element_index("np", node, indices)
    if 0 in node.shape:
        return x
    if node.attrs.get("add"):
        return f"{x}.copy()\nnp.add.at({RESULT}, ({index},), {updates})"
    return f"{x}.copy()\n{RESULT}[{index}] = {updates}"


def windows(node: Node, x: str) -> str:
    s = Sliding.of(node)
    axes = tuple(range(-len(s.window), 0))
    steps = "".join(f", ::{step}" for step in (*s.stride, *s.dilation))
    view = f"np.lib.stride_tricks.sliding_window_view({{}}, {s.spans}, {axes})[...{steps}]"
    if node.type == "f8e5m2":  # its dtype does not survive the array interface
        return view.format(f"{x}.view(np.uint8)") + f".view({x}.dtype)"
    return view.format(x)


class NumPy(Writer):
    # NumPy has none of the last four, and the usual sigmoid in float32 overflows.
    forms: ClassVar[dict[str, str]] = {
        **namesakes(np, "np"),
        **numpy_forms("np"),
        "clip": "np.clip({all})",
        "update": f"{{0}}.copy()\n{RESULT}[{{index}}] = {{1}}",
        "erf": "np.vectorize(math.erf, [np.float64])({0}).astype({dtype})",
        "sigmoid": "(1 / (1 + np.exp(-{0}.astype(np.float64)))).astype(np.float32)",
        "softmax": f"(e := np.exp({_SHIFTED})) / np.sum(e, {_ALONG})",
        "log_softmax": f"(s := {_SHIFTED}) - np.log(np.sum(np.exp(s), {_ALONG}))",
    }
    spellers: ClassVar[dict[str, Speller]] = {
        **indexing_spellers("np"),
        "scatter": scatter,
        "windows": windows,
    }
    integer_forms: ClassVar[dict[str, str]] = {
        **numpy_integer_forms("np"),
        "matmul": "np.matmul({all}, dtype={dtype})",
    }
    into_forms: ClassVar[dict[str, str]] = {
        "detach": "np.copyto({out}, {0}) or {out}",
        "relu": "np.maximum({0}, {dtype}(0), out={out})",
        "concat": "np.concatenate([{all}], axis={axis}, out={out})",
        "reduce_sum": "np.sum({0}, axis={axes}, keepdims={keep}, out={out})",
        **{op: f"np.{name}({{all}}, out={{out}})" for op, name in _UFUNCS.items()},
        **{op: f"np.{op}({{all}}, out={{out}})" for op in _SAME_NAME},
    }

    def expression(self, node: Node, operands: list[str]) -> str:
        if node.op in _UFUNCS and node.shape and is_spare(self.graph, node):
            return f"np.{_UFUNCS[node.op]}({', '.join(operands)}, out={operands[0]})"
        return super().expression(node, operands)

    def write(self, preallocates: bool = False) -> str:
        needs_math = any(node.op == "erf" for node in self.graph.nodes)
        return "import math\n\n" * needs_math + super().write(preallocates)


OPS = [*NumPy.forms, *NumPy.spellers]
TYPES = {
    "*": "all",
    # ml_dtypes has no product of matrices, and would sum 8-bit floats in their own type.
    "matmul": ["f32", "f16", *INTEGERS],
    **{op: ["f32", "f16", "bf16", *INTEGERS] for op in _SUMS},
    **{op: ["f32"] for op in ("sigmoid", "softmax", "log_softmax")},
}

_idiom = numpy_idiom


def _expands(node: Node) -> bool:
    return node.op == "clip" and node.type in ML_TYPES


def source(graph: Graph, options: Options) -> str:
    return NumPy(graph).write() + "\n\nrun = graph\n"


def timed(graph: Graph, options: Options, inputs: list[Array]) -> Timed:
    return partial(load_source(NumPy(graph).write(preallocates=True), graph)["graph"], *inputs)

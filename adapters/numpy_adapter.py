"""NumPy."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from lockstep import Graph, Node, Options
from lockstep.source import Writer, is_spare, numpy_forms

NAME = CONTRACT = "numpy"
VERSION = np.__version__
OPTIONS: Options = {}
TAKES = ("broadcast", "empty", "strides", "in_place")

_UFUNCS = {"add": "add", "sub": "subtract", "mul": "multiply", "div": "divide", "max": "maximum"}
_SHIFTED = "{0} - np.max({0}, axis={axis}, keepdims=True, initial=-np.inf)"
_ALONG = "axis={axis}, keepdims=True"


class NumPy(Writer):
    # NumPy has none of the last three, and the usual sigmoid in float32 overflows.
    forms: ClassVar[dict[str, str]] = {
        **numpy_forms("np"),
        "sigmoid": "(1 / (1 + np.exp(-{0}.astype(np.float64)))).astype(np.float32)",
        "softmax": f"(e := np.exp({_SHIFTED})) / np.sum(e, {_ALONG})",
        "log_softmax": f"(s := {_SHIFTED}) - np.log(np.sum(np.exp(s), {_ALONG}))",
    }

    def expression(self, node: Node, operands: list[str]) -> str:
        if node.op in _UFUNCS and node.shape and is_spare(self.graph, node):
            return f"np.{_UFUNCS[node.op]}({', '.join(operands)}, out={operands[0]})"
        return super().expression(node, operands)


def source(graph: Graph, options: Options) -> str:
    return NumPy(graph).write() + "\n\nrun = graph\n"

"""NumPy, with a fault in each node whose name ends with two underscores and the fault's name."""

from __future__ import annotations

import numpy_adapter

from lockstep import Graph, Node, Options

NAME = "planted"
CONTRACT = "numpy"
OPS = numpy_adapter.OPS
TYPES = ["f32", "bool", "i32", "i64"]

_ZERO_A_ROW = """
def zero_a_row(y):
    y = np.array(y, order="C")
    y.reshape(-1, y.shape[-1])[y.size // y.shape[-1] // 2] = 0
    return y
"""


class Planted(numpy_adapter.NumPy):
    def is_fused(self, node: Node) -> bool:
        """Whether it could be one kernel with its first parent, whose value nobody asks for."""
        parent = node.parents[0]
        return bool(parent.parents) and not any(parent is output for output in self.graph.outputs)

    def expression(self, node: Node, operands: list[str]) -> str:
        fault = node.name.partition("__")[2]
        if fault == "term" and node.op == "matmul":
            return f"{operands[0]}[..., :-1] @ {operands[1]}[..., :-1, :]"
        if fault == "term" and node.op == "reduce_mean":
            terms = f"np.float32({operands[0]}.shape[-1])"
            return f"{operands[0]}[..., :-1].sum(-1, keepdims=True) / {terms}"
        sound = super().expression(node, operands)
        if fault == "scale" or (fault == "fused" and self.is_fused(node)):
            return f"({sound}) * np.float32(1.001)"
        return f"zero_a_row({sound})" if fault == "row" else sound


def source(graph: Graph, options: Options) -> str:
    return _ZERO_A_ROW + Planted(graph).write() + "\n\nrun = graph\n"

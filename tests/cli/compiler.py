"""A mock compiler for a few exact ops. It logs each compile, and has the bugs that `bugs` names."""

import os

import numpy as np

from lockstep import Declined

SLOW = True
OPS = ["neg", "abs", "relu", "add", "max"]
OPTIONS = {"bugs": ""}
CONTRACT = "numpy"

FUNCTIONS = {
    "neg": np.negative,
    "abs": np.abs,
    "relu": lambda x: np.maximum(x, np.float32(0)),
    "add": np.add,
    "max": np.maximum,
}


def ops_of(graph):
    return [node for node in graph.nodes if node.parents]


def compute(node, operands, bugs, op_count):
    x = operands[0]
    y = FUNCTIONS[node.op](*operands)
    is_pair = node.op == "abs" and node.parents[0].op == "neg"
    if "pair" in bugs and is_pair and x.size > 1 and (x < -1000).all() and np.ptp(x) < 3:
        return y + np.float32(1)
    if "crowd" in bugs and node.op == "neg" and op_count > 40:
        return y * np.float32(2)
    return y


def compile_graph(graph, bugs):
    ops = ops_of(graph)
    with open(os.environ["COMPILES"], "a") as log:
        print(*(f"{node.op}/{len(node.shape)}" for node in ops), file=log)
    if "raise" in bugs and any(node.op == "relu" and len(node.shape) == 3 for node in ops):
        raise KeyError("no kernel")
    if "crash" in bugs and any(node.op == "max" and len(node.shape) == 4 for node in ops):
        os.abort()

    def run(*inputs):
        values = {node.name: node.value for node in graph.nodes}
        values.update(zip((node.name for node in graph.inputs), inputs))
        for node in ops:
            operands = [values[parent.name] for parent in node.parents]
            values[node.name] = compute(node, operands, bugs, len(ops))
        return [values[node.name] for node in graph.outputs]

    return run


graphs = []


def source(graph, options):
    if any(node.op == "add" and len(node.shape) == 2 for node in graph.nodes):
        raise Declined("it adds no matrices")
    graphs[:] = [graph]
    return (
        "from lockstep_adapter import compile_graph, graphs\n"
        f"run = compile_graph(graphs[0], {options['bugs']!r})"
    )


def features(graph, options, runner):
    return [f"rank of {node.op}: {len(node.shape)}" for node in ops_of(graph)]

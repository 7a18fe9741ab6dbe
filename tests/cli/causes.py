"""An adapter with several bugs, each of which shows in more than one way: causes.py:bug=NAME."""

import numpy as np

from lockstep import Declined, Switch

NAME = "causes"
OPTIONS = {"bug": "none"}
TAKES = ("empty",)
FOLDS = {"reduce_max": np.max, "reduce_min": np.min}
FUNCTIONS = {"neg": np.negative, "abs": np.abs, "sqrt": np.sqrt}
OPS = [*FUNCTIONS, *FOLDS]


def switches(options):
    return [Switch("first"), Switch("second")]


def compute(bug, off, op, x):
    # Of these two ranks, the reducer cannot get from one to the other.
    passes = {2: "first", 4: "second" if bug == "two-passes" else "first"}
    if bug in ("one-pass", "two-passes") and passes.get(x.ndim, "") not in {"", *off}:
        return x + 1
    if bug == "one-rewrite" and op != "neg" and "first" not in off:
        if x.size == 3:
            raise RuntimeError("the shapes differ")
        return x + 1 if x.size == 1 else FUNCTIONS[op](x)
    if bug in ("one-line", "two-lines") and op != "neg":
        line = 70 if bug == "two-lines" and op == "sqrt" else 7
        raise RuntimeError(f"in node {op}: {'/src' * 99}/plan.cc:{line} no buffer")
    if bug == "beside" and op == "abs":
        return np.where(np.isnan(x) | (x == -1e4), np.float32(5), np.abs(x))
    if bug == "widths" and (x.size > 1500 or x.size == 40):
        return x
    if bug == "sizes" and x.size > 1500:
        return x
    if bug == "sides" and x.ndim == 2 and (x.shape[0] > 1500 or x.shape[1] == 40):
        return x
    return FUNCTIONS[op](x)


def fold(bug, off, node, x):
    culprit = "second" if bug == "two-folds" and node.op == "reduce_min" else "first"
    # At these sizes, the reducer cannot get from one op to the other.
    is_hit = x.size == (3 if node.op == "reduce_min" else 1)
    is_wrong = bug in ("twins", "two-folds") and is_hit and culprit not in off
    if x.size == 0:
        raise Declined("no cells")
    axes, keeps = node.attrs.get("axes"), bool(node.attrs.get("keep"))
    return FOLDS[node.op](x, axes, keepdims=keeps) + np.float32(is_wrong)


def prepare(graph, options):
    def run(*inputs):
        values = dict(zip((node.name for node in graph.inputs), inputs))
        for node in graph.nodes:
            if node.op == "const":
                values[node.name] = node.value
            elif node.op in FOLDS:
                x = values[node.parents[0].name]
                values[node.name] = fold(options["bug"], graph.off, node, x)
            elif node.op in FUNCTIONS:
                x = values[node.parents[0].name]
                values[node.name] = compute(options["bug"], graph.off, node.op, x)
        return [np.array(values[node.name]) for node in graph.outputs]

    return run

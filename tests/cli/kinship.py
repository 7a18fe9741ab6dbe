"""An adapter without switches, whose bugs show in two ways each: kinship.py:bug=NAME.

A name that starts with "one" is a single bug. Its twin with "two" looks nearly the same.
"""

import numpy as np

NAME = "kinship"
OPTIONS = {"bug": "none"}
FUNCTIONS = {"neg": np.negative, "abs": np.abs, "sqrt": np.sqrt, "add": np.add}
OPS = [*FUNCTIONS, "sum", "reduce_sum"]
spoiled = []


def right_value(node, operands):
    if node.op in FUNCTIONS:
        return FUNCTIONS[node.op](*operands)
    return np.sum(operands[0], node.attrs.get("axes"), keepdims=bool(node.attrs.get("keep")))


def trigger(is_one, node, x, y):
    if x.ndim == 6 and x.size == 1:
        raise RuntimeError("no")
    return y + np.float32(x.size == 3 and (x.ndim == 6 or not is_one))


def pattern(is_one, node, x, y):
    if node.op != "abs" or node.parents[0].op != "sqrt" or x.ndim not in (2, 4):
        return y
    return y + np.float32(1 if is_one or x.ndim == 2 else np.nan)


def text(is_one, node, x, y):
    if node.op in ("abs", "sum"):
        raise RuntimeError(
            f"this kernel takes only rows that lie in {'one' if is_one else 1} block"
        )
    return y


def clamp(is_one, node, x, y):
    limit = np.float32(-np.inf if is_one or node.op == "add" else np.inf)
    return np.where(np.isnan(y) & (node.op in ("add", "sum")), limit, y)


def overflow(is_one, node, x, y):
    """The reference's sum of these is exact, and so only another order makes a NaN of it."""
    limit = np.float32(-np.inf if is_one or node.op == "add" else 0)
    is_hit = node.op == "add" or (node.op == "reduce_sum" and not np.isnan(x).any())
    return np.where(np.isnan(y) & is_hit, limit, y)


def sums(is_one, node, x, y):
    is_hit = is_one or x.size == (1 if node.op == "sum" else 3)
    return y + np.float32(node.op.endswith("sum") and is_hit)


def spoiler(is_one, node, x, y):
    if spoiled:
        raise RuntimeError("the heap is spoiled")
    if node.op == "sqrt":
        spoiled.append(node)
    return y + np.float32(node.op == "sqrt")


def prepare(graph, options):
    count, name = options["bug"].split("-")
    bugs = (trigger, pattern, text, clamp, overflow, sums, spoiler)
    bug = {each.__name__: each for each in bugs}[name]

    def run(*inputs):
        values = dict(zip((node.name for node in graph.inputs), inputs))
        for node in graph.nodes:
            operands = [values[parent.name] for parent in node.parents]
            if node.op == "const":
                values[node.name] = node.value
            elif operands:
                right = right_value(node, operands)
                values[node.name] = bug(count == "one", node, operands[0], right)
        return [np.array(values[node.name]) for node in graph.outputs]

    return run

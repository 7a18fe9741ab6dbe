"""An adapter for release 1. It has no OPS, so it must get that release's 38 ops and no other."""

import numpy as np

from lockstep import Array, Declined, Graph, Node, Options, Runner

NAME = "released"
VERSION = "1.0"
CONTRACT = "adapter.contract"
OPTIONS = {"decline": "", "threads": ""}
TAKES = ("broadcast", "empty", "strides", "forward_strides", "in_place", "threads")
ONNX = False

ZERO = np.float32(0)
ONE = np.float32(1)
ATTRIBUTE_TYPES = {
    **dict.fromkeys(["shape", "axes"], tuple),
    **dict.fromkeys(["scale", "count", "lr"], np.float32),
    **dict.fromkeys(["axis", "depth", "single", "keep", "start", "stop", "step"], int),
}
started = []


def in_doubles(function):
    return lambda x: function(x.astype(np.float64)).astype(np.float32)


def reduction(function, **initial):
    return lambda x, axes=None, keep=0: function(x, axes, keepdims=bool(keep), **initial)


def shifted(x, axis):
    return x - x.max(axis, keepdims=True, initial=-np.inf)


def softmax(x, axis):
    weights = exp(shifted(x, axis))
    return weights / weights.sum(axis, keepdims=True)


def log_softmax(x, axis):
    return shifted(x, axis) - log(exp(shifted(x, axis)).sum(axis, keepdims=True))


def softmax_grad(x, y, count, single):
    return -(exp(y) * (-(x / count) if single else -(x / count) + ZERO))


def slice_of(x, axis, start=None, stop=None, step=None):
    return x[(slice(None),) * (axis % x.ndim) + (slice(start, stop, step),)]


exp = in_doubles(np.exp)
log = in_doubles(np.log)
FUNCTIONS = {
    "detach": lambda x: x,
    "neg": np.negative,
    "relu": lambda x: np.where(x < 0, ZERO, x),
    "exp": exp,
    "log": log,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "min": np.minimum,
    "keep_left": lambda x, y: np.broadcast_arrays(x, y)[0],
    "relu_backward": lambda x, y: np.where(x <= 0, ZERO, y),
    "matches": lambda x, y: np.where(x.view(np.uint32) == y.view(np.uint32), ONE, ZERO),
    "pick_negated": lambda x, y: np.where(y == 1, -x, ZERO),
    "mse_grad": lambda x, y, scale: scale * y * x,
    "one_hot_grad": lambda x, y, count: np.where(y == 1, -(x / count), ZERO),
    "softmax_grad": softmax_grad,
    "descend": lambda x, y, lr: x - lr * y,
    "reshape": lambda x, shape: x.reshape(shape),
    "flatten": np.ravel,
    "broadcast_to": lambda x, shape: np.broadcast_to(x, shape),
    "sum": lambda x: np.cumsum(np.append(ZERO, x))[-1],
    "swap": lambda x, depth: x.swapaxes(depth, depth + 1),
    "permute": lambda x, axes: x.transpose(axes),
    "concat": lambda *parts, axis: np.concatenate(parts, axis),
    "abs": np.abs,
    "sqrt": np.sqrt,
    "tanh": in_doubles(np.tanh),
    "sigmoid": in_doubles(lambda x: 1 / (1 + np.exp(-x))),
    "reduce_sum": reduction(np.sum),
    "reduce_mean": reduction(np.mean),
    "reduce_max": reduction(np.max, initial=-np.inf),
    "reduce_min": reduction(np.min, initial=np.inf),
    "matmul": np.matmul,
    "softmax": softmax,
    "log_softmax": log_softmax,
    "slice": slice_of,
}
assert len(FUNCTIONS) == 38


def check(node: Node) -> None:
    if node.op not in (*FUNCTIONS, "input", "param", "const"):
        raise NotImplementedError(f"release 1 has no op {node.op}")
    assert isinstance(node.shape, tuple)
    assert (node.value is not None) == (node.op == "const")
    for key, value in node.attrs.items():
        assert type(value) is ATTRIBUTE_TYPES[key], f"{key} is of {type(value)}"


def start(options: Options) -> None:
    if options["decline"] not in ("", *FUNCTIONS):
        raise ValueError("decline takes the name of an op")
    started.append(options)


def prepare(graph: Graph, options: Options) -> Runner:
    assert started == [options]
    assert isinstance(graph.inplace, bool)
    assert options["threads"] in ("", str(graph.threads))
    assert bool(graph.onnx) == ONNX
    for node in graph.nodes:
        check(node)
    if any(node.op == options["decline"] for node in graph.nodes):
        raise Declined("as the options ask")
    if any(extent > 1 << 20 for node in graph.nodes for extent in node.shape):
        raise Declined("NumPy cannot hold an empty tensor of any extents")

    def run(*inputs: Array) -> list[Array]:
        assert all(x.dtype == np.float32 for x in inputs)
        values = {node.name: x for node, x in zip(graph.inputs, inputs)}
        for node in graph.nodes:
            if node.op == "const":
                values[node.name] = node.value
            elif node.parents:
                parents = (values[parent.name] for parent in node.parents)
                values[node.name] = np.asarray(FUNCTIONS[node.op](*parents, **node.attrs))
        return [values[node.name] for node in graph.outputs]

    return run


def timed(graph: Graph, options: Options, inputs: list[Array]):
    run = prepare(graph, options)
    return lambda: run(*inputs)

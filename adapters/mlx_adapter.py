"""MLX, op by op or through `mx.compile`."""

from __future__ import annotations

import math
import os
import random
import shutil
from typing import ClassVar

import mlx.core as mx

from lockstep import Array, Declined, Graph, Node, Options
from lockstep.dtypes import HALVES, INTEGERS
from lockstep.indexing import axis_of, element_index, indexing_spellers, keeps_no_cell, pad
from lockstep.mlx_composites import (
    COMPOSITE_FORMS,
    COMPOSITE_SPELLERS,
    has_no_function,
    rope_sources,
)
from lockstep.scope import load_source
from lockstep.sliding import Sliding
from lockstep.source import RESULT, Speller, Writer, namesakes, numpy_forms
from lockstep.timing import Timed

NAME = CONTRACT = "mlx"
VERSION = mx.__version__
OPTIONS = {"compile": "0"}
TAKES = ("broadcast", "empty", "forward_strides")
SLOW = False

_FLOATS = ("f32", *HALVES)
_NEED_CELLS = ("reduce_max", "reduce_min", "argmax", "argmin", "max_pool", "log_softmax")
_DTYPES = {
    "f32": "mx.float32",
    "f16": "mx.float16",
    "bf16": "mx.bfloat16",
    "i8": "mx.int8",
    "u8": "mx.uint8",
    "i32": "mx.int32",
    "i64": "mx.int64",
    "bool": "mx.bool_",
}

_HEAD = """import mlx.core as mx
import mlx.nn as nn

mx.set_default_device(mx.cpu)
mx.{}_compile()


def to_mlx(x):  # with the same bits and the same strides
    if x.dtype.name == "bfloat16":
        return to_mlx(x.view(np.uint16)).view(mx.bfloat16)
    if x.flags.c_contiguous:
        return mx.array(x)
    strides = [stride // x.itemsize for stride in x.strides]
    span = 1 + sum((n - 1) * stride for n, stride in zip(x.shape, strides))
    cells = np.lib.stride_tricks.as_strided(x, [span], [x.itemsize])
    return mx.as_strided(mx.array(cells), x.shape, strides)


def to_numpy(y):
    if y.dtype == mx.bfloat16:
        return np.array(y.view(mx.uint16)).view(ml_dtypes.bfloat16)
    return np.array(y)


"""

_RUN = """

function = {}


def run(*inputs):
    results = function(*map(to_mlx, inputs))
    mx.eval(results)
    return [to_numpy(y) for y in results]
"""

_BITS = "mx.stop_gradient({}).view(mx.int32)"

_VJP = """def vjp(function, xs, others, cotangents):
    return mx.vjp(lambda *xs: function(*xs, *others), xs, cotangents)
"""


def scatter(node: Node, x: str, indices: str, updates: str) -> str:
    axis = axis_of(node)
    if 0 in node.shape:
        return x
    if node.attrs.get("add"):
        return f"{x}.at[{element_index('mx', node, indices)}].add({updates})"
    if all(node.shape[each] == n for each, n in enumerate(node.parents[1].shape) if each != axis):
        return f"mx.put_along_axis({x}, {indices}, {updates}, axis={axis})"
    return f"mx.array({x})\n{RESULT}[{element_index('mx', node, indices)}] = {updates}"


def padded(node: Node, x: str, value: str | None = None) -> str:
    """`mx.full` takes a 0 for an integer, even if it is told that the type is `bool`."""
    return pad(
        "mx", node, x, value or ("False" if node.type == "bool" and keeps_no_cell(node) else None)
    )


def windows(node: Node, x: str) -> str:
    s = Sliding.of(node)
    shape = node.parents[0].shape
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    lead = len(shape) - len(s.window)
    moving = [a * b for steps in (s.stride, s.dilation) for a, b in zip(strides[lead:], steps)]
    return f"mx.as_strided({x}, {node.shape}, {strides[:lead] + moving})"


def _lack(node: Node) -> str | None:
    """What MLX refuses on purpose, with a message of its own."""
    if node.op in _NEED_CELLS and 0 in node.parents[0].shape:
        return "MLX takes no extreme and no logsumexp of an empty array"
    if node.op == "pad" and node.attrs.get("mode") in ("reflect", "wrap"):
        return "MLX pads only with a constant or with the edge"
    if any(abs(node.attrs.get(key, 0)) >= 2**31 for key in ("start", "stop", "step")):
        return "the bounds of a slice have 32 bits in MLX"
    return None


class Mlx(Writer):
    const_form = "to_mlx({})"
    full_form = "mx.full({}, {}, {})"
    inline_form = "mx.array({}, {})"
    word_form = "{}"
    vjp_source = _VJP
    dtypes = _DTYPES
    number_types = (*_FLOATS, *INTEGERS)
    forms: ClassVar[dict[str, str]] = {
        **namesakes(mx, "mx"),
        **numpy_forms("mx"),
        "detach": "mx.stop_gradient({0})",
        "relu": "nn.relu({0})",
        "matches": f"({_BITS.format('{0}')} == {_BITS.format('{1}')}).astype(mx.float32)",
        "flatten": "mx.flatten({0})",
        "reduce_max": "mx.max({0}, axis={axes}, keepdims={keep})",
        "reduce_min": "mx.min({0}, axis={axes}, keepdims={keep})",
        "argmax": "mx.argmax({0}, axis={axis}, keepdims={keep}).astype(mx.int64)",
        "argmin": "mx.argmin({0}, axis={axis}, keepdims={keep}).astype(mx.int64)",
        "cumsum": "mx.cumsum({0}, axis={axis})",
        "softmax": "mx.softmax({0}, axis={axis})",
        "log_softmax": "nn.log_softmax({0}, {axis})",
        "update": f"mx.array({{0}})\n{RESULT}[{{index}}] = {{1}}",
        **COMPOSITE_FORMS,
    }
    spellers: ClassVar[dict[str, Speller]] = {
        **indexing_spellers("mx"),
        **COMPOSITE_SPELLERS,
        "pad": padded,
        "scatter": scatter,
        "windows": windows,
    }
    # A sum of bytes has 32 bits.
    integer_forms: ClassVar[dict[str, str]] = {
        "sum": "mx.sum({0}).astype({dtype})",
        "reduce_sum": "mx.sum({0}, axis={axes}, keepdims={keep}).astype({dtype})",
    }

    def expression(self, node: Node, operands: list[str]) -> str:
        if reason := _lack(node):
            raise Declined(reason)
        if node.op == "rope" and (sources := rope_sources(node)):
            operands = [operands[0], *(self.names[each.name] for each in sources)]
        return super().expression(node, operands)


OPS = [*Mlx.forms, *Mlx.spellers, "gradient"]
TYPES = {
    "*": list(_DTYPES),
    **dict.fromkeys(("matmul", "conv", "gradient"), _FLOATS),
    # These are no kernels but chains of ops, which in a narrow type lose most of its digits.
    **{op: ["f32"] for op in ("softmax", "log_softmax")},
}

_expands = has_no_function


def _check_compiler() -> None:
    """Without a `g++`, MLX runs each op by itself in silence."""
    if "MLX_DISABLE_COMPILE" in os.environ:
        raise RuntimeError("mx.compile is switched off by MLX_DISABLE_COMPILE")
    advice = "mx.compile needs a g++ on the PATH that is as new as the one that built MLX"
    if not shutil.which("g++"):
        raise RuntimeError(advice)
    # MLX keeps each kernel on the disk. A new constant makes it compile this one again.
    offset = float(random.randrange(10**6))
    try:
        mx.eval(mx.compile(lambda x: -(x + offset))(mx.ones(2)))
    except RuntimeError as error:
        raise RuntimeError(advice) from error


def start(options: Options) -> None:
    global SLOW
    mx.set_default_device(mx.cpu)
    if options["compile"] not in ("0", "1"):
        raise ValueError("its option `compile` is 0 or 1")
    SLOW = options["compile"] == "1"
    if SLOW:
        _check_compiler()


def source(graph: Graph, options: Options) -> str:
    """The activations of `mlx.nn` compile themselves, unless compiling is switched off."""
    compiles = options["compile"] == "1"
    head = _HEAD.format("enable" if compiles else "disable")
    return head + Mlx(graph).write() + _RUN.format("mx.compile(graph)" if compiles else "graph")


def timed(graph: Graph, options: Options, inputs: list[Array]) -> Timed:
    scope = load_source(source(graph, options), graph)
    function, placed = scope["function"], [scope["to_mlx"](x) for x in inputs]

    def call() -> list[Array]:
        results: list[Array] = function(*placed)
        mx.eval(results)
        return results

    return call

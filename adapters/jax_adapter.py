"""JAX, jitted, and so XLA."""

from __future__ import annotations

import os
from typing import ClassVar

import jax

from lockstep import Array, Declined, Graph, Node, Options
from lockstep.dtypes import FLOATS, INTEGERS
from lockstep.features import xla as xla_features
from lockstep.gradients import Pullback, differentiated_nodes
from lockstep.indexing import element_index, indexing_spellers
from lockstep.jax_composites import COMPOSITE_FORMS, COMPOSITE_SPELLERS, has_no_function
from lockstep.jax_spellings import JAX_SPELLINGS
from lockstep.scope import load_source
from lockstep.scripts.with_numpy import jax_idiom
from lockstep.sliding import Sliding
from lockstep.source import Speller, Writer, namesakes, numpy_forms, numpy_integer_forms
from lockstep.spellings import Spellings, declaration
from lockstep.switches import xla
from lockstep.timing import Timed

NAME = CONTRACT = "jax"
VERSION = jax.__version__
OPTIONS = {"device": "cpu"}
SLOW = True

_SUMS = ("sum", "reduce_sum", "reduce_mean", "scatter")

_HEAD = """import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", {})
"""

_RUN = """

compiled = {compiled}


def run(*inputs):
    return compiled(*jax.device_put(inputs, jax.devices({device!r})[0]))
"""

_VJP = """def vjp(function, xs, others, cotangents):
    ys, pull_back = jax.vjp(lambda *xs: function(*xs, *others), *xs)
    return ys, pull_back(cotangents)
"""


def scatter(node: Node, x: str, indices: str, updates: str) -> str:
    method = "add" if node.attrs.get("add") else "set"
    index = element_index("jnp", node, indices)
    return x if 0 in node.shape else f"{x}.at[{index}].{method}({updates})"


def windows(node: Node, x: str) -> str:
    """JAX has no views, so each axis is indexed by a table of its places and its window."""
    s = Sliding.of(node)
    axes = len(s.window)
    places = node.shape[len(node.shape) - 2 * axes :]
    index = "".join(
        f", np.arange({places[i]})[:{', None' * (2 * axes - 1 - i)}] * {s.stride[i]}"
        f" + np.arange({s.window[i]})[:{', None' * (axes - 1 - i)}] * {s.dilation[i]}"
        for i in range(axes)
    )
    return f"{x}[...{index}]"


class Jax(Writer):
    const_form = "jnp.asarray({})"
    full_form = "jnp.full({}, {}, {})"
    inline_form = "jnp.array({}, {})"
    vjp_source = _VJP
    spellings: ClassVar[Spellings] = JAX_SPELLINGS
    number_types = (*FLOATS, *INTEGERS)
    forms: ClassVar[dict[str, str]] = {
        **namesakes(jax.numpy, "jnp"),
        **numpy_forms("jnp"),
        "detach": "jax.lax.stop_gradient({0})",
        "relu": "jax.nn.relu({0})",
        "sigmoid": "jax.nn.sigmoid({0})",
        "erf": "jax.lax.erf({0})",
        "softmax": "jax.nn.softmax({0}, axis={axis})",
        "log_softmax": "jax.nn.log_softmax({0}, axis={axis})",
        "update": "{0}.at[{index}].set({1})",
        **COMPOSITE_FORMS,
    }
    spellers: ClassVar[dict[str, Speller]] = {
        **indexing_spellers("jnp"),
        **COMPOSITE_SPELLERS,
        "scatter": scatter,
        "windows": windows,
    }
    integer_forms: ClassVar[dict[str, str]] = {
        **numpy_integer_forms("jnp"),
        "matmul": "jnp.matmul({all}, preferred_element_type={dtype})",
    }

    def check_pullback(self, call: Pullback) -> None:
        for node in differentiated_nodes(call):
            if node.op == "max_pool" and any(gap > 1 for gap in node.attrs.get("dilation", ())):
                raise Declined("JAX has no gradient for a dilated max_pool")

    def expression(self, node: Node, operands: list[str]) -> str:
        if node.op == "matmul" and node.type.startswith("f8"):
            # Unless it is told otherwise, JAX rounds each product to 8 bits.
            wide = f"jnp.matmul({', '.join(operands)}, preferred_element_type=jnp.float32)"
            return f"{wide}.astype({self.dtypes[node.type]})"
        if node.op in ("reduce_max", "reduce_min") and 0 not in node.parents[0].shape:
            # An `initial` would tie with an infinite cell, and take half of its gradient.
            form = "jnp.{}({}, axis={axes}, keepdims={keep})"
            return form.format(node.op.removeprefix("reduce_"), *operands, **self.fields(node))
        return super().expression(node, operands)


OPS = [*Jax.forms, *Jax.spellers, "gradient"]
TYPES = {
    "*": "all",
    # JAX would sum 8-bit floats in their own type.
    **{op: ["f32", "f16", "bf16", *INTEGERS] for op in _SUMS},
    "gradient": ["f32", "f16", "bf16"],
    # It rounds each running sum to the type.
    "cumsum": ["f32", *INTEGERS],
    # These are no kernels but chains of ops, which in a narrow type lose most of its digits.
    **{op: ["f32"] for op in ("softmax", "log_softmax")},
}

_expands = has_no_function
_idiom = jax_idiom
switches = xla.switches
_SPELLINGS = declaration(Jax.spellings)
features = xla_features.features


def start(options: Options) -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.devices(options["device"])
    if jax.config.jax_disable_jit:
        raise RuntimeError("jax.jit is switched off, as by JAX_DISABLE_JIT")


def source(graph: Graph, options: Options) -> str:
    """Without x64, JAX silently makes an i64 an i32. With it, it is not as most people run it."""
    has_i64 = any(node.type == "i64" for node in graph.nodes)
    head = _HEAD.format(has_i64)
    return (
        head
        + Jax(graph).write()
        + _RUN.format(device=options["device"], compiled=xla.compiled(graph.off))
    )


def timed(graph: Graph, options: Options, inputs: list[Array]) -> Timed:
    compiled = load_source(source(graph, options), graph)["compiled"]
    placed = jax.device_put(inputs, jax.devices(options["device"])[0])
    return lambda: [result.block_until_ready() for result in compiled(*placed)]

"""The composites as calls of JAX's own functions."""

from __future__ import annotations

import math
from collections.abc import Callable

from lockstep import Node
from lockstep.dtypes import DTYPE_SOURCES, FLOATS
from lockstep.fused import eps, has_empty_operand, scores_shape, word
from lockstep.indexing import axis_of
from lockstep.sliding import Sliding
from lockstep.source import Speller, extremes


def gelu(node: Node, x: str) -> str:
    return f"jax.nn.gelu({x}, approximate={bool(node.attrs.get('approximate'))})"


def elu(node: Node, x: str) -> str:
    return f"jax.nn.elu({x}, {word(node, 'alpha', 1)})"


def softplus(node: Node, x: str) -> str:
    """Its steps have two kinks at 0, so autodiff must get it whole."""
    if node.type == "f32":
        return f"jax.nn.softplus({x})"
    return f"jax.nn.softplus({x}.astype(np.float32)).astype({DTYPE_SOURCES[node.type]})"


def _per_channel(node: Node, vector: str) -> str:
    return f"{vector}[:{', None' * (len(node.shape) - 2)}]"


def conv(node: Node, x: str, weight: str, bias: str | None = None) -> str:
    """A transposed one has a dilated input, and each group's weights turned round."""
    s = Sliding.of(node)
    groups = node.attrs.get("groups", 1)
    steps = f"{s.stride}, {list(zip(s.before, s.after))}"
    if node.attrs.get("transposed"):
        inputs, outputs = node.parents[1].shape[:2]
        split = f"{weight}.reshape({(groups, inputs // groups, outputs, *s.window)})"
        joined = f"{split}.swapaxes(1, 2).reshape({(groups * outputs, -1, *s.window)})"
        weight = f"jnp.flip({joined}, {tuple(range(2, len(node.shape)))})"
        extra = node.attrs.get("output_pads", (0,) * len(s.window))
        pads = [
            (span - 1 - before, span - 1 - after + more)
            for span, before, after, more in zip(s.spans, s.before, s.after, extra)
        ]
        steps = f"{(1,) * len(pads)}, {pads}, lhs_dilation={s.stride}"
    wide = "np.float32" if node.type in FLOATS else "np.int32"
    keywords = f"rhs_dilation={s.dilation}, feature_group_count={groups}"
    keywords += f", preferred_element_type={wide}"
    total = f"jax.lax.conv_general_dilated({x}, {weight}, {steps}, {keywords})"
    dtype = DTYPE_SOURCES[node.type]
    if bias:
        total += f" + {_per_channel(node, bias)}" + ("" if dtype == wide else f".astype({wide})")
    return total if dtype == wide else f"({total}).astype({dtype})"


def _reduce_window(node: Node, x: str, start: str, function: str, is_padded: bool = False) -> str:
    """If x has its padding already, only the overhang is added."""
    s = Sliding.of(node)
    pads = list(zip(s.before, s.after_with_overhang(node.shape[2:])))
    if is_padded:
        pads = [(0, whole - after) for (_, whole), after in zip(pads, s.after)]
    steps = f"{(1, 1, *s.window)}, {(1, 1, *s.stride)}, {[(0, 0), (0, 0), *pads]}"
    steps += f", window_dilation={(1, 1, *s.dilation)}"
    return f"jax.lax.reduce_window({x}, {start}, jax.lax.{function}, {steps})"


def max_pool(node: Node, x: str) -> str:
    return _reduce_window(node, x, f"{DTYPE_SOURCES[node.type]}({extremes(node.type)[0]})", "max")


def avg_pool(node: Node, x: str) -> str:
    """The divisor is the sum of the same windows over ones."""
    s = Sliding.of(node)
    counts_pads = bool(node.attrs.get("count_pads"))
    extents = map(sum, zip(s.before, s.extents, s.after)) if counts_pads else s.extents
    ones = f"jnp.ones({(1, 1, *extents)}, np.float32)"
    total = _reduce_window(node, x, "np.float32(0)", "add")
    return f"{total} / {_reduce_window(node, ones, 'np.float32(0)', 'add', counts_pads)}"


def resize(node: Node, x: str) -> str:
    method = "linear" if node.attrs.get("linear") else "nearest"
    return f'jax.image.resize({x}, {node.shape}, "{method}", antialias=False)'


def _with_affine(y: str, affine: list[str]) -> str:
    return y + "".join(f" {sign} {operand}" for sign, operand in zip("*+", affine))


def _standardised(node: Node, x: str, axes: tuple[int, ...]) -> str:
    """By default JAX takes the variance as E[x²] - E[x]², which it documents as less accurate."""
    return f'jax.nn.standardize({x}, {axes}, epsilon={eps(node)}, algorithm="stable")'


def layer_norm(node: Node, x: str, *affine: str) -> str:
    axes = tuple(range(axis_of(node), len(node.shape)))
    return _with_affine(_standardised(node, x, axes), list(affine))


def group_norm(node: Node, x: str, *affine: str) -> str:
    groups = node.attrs["groups"]
    lines = f"{x}.reshape({(node.shape[0], groups, math.prod(node.shape[1:]) // groups)})"
    y = f"{_standardised(node, lines, (2,))}.reshape({node.shape})"
    return _with_affine(y, [_per_channel(node, vector) for vector in affine])


def batch_norm(node: Node, x: str, *vectors: str) -> str:
    mean, variance, *affine = (_per_channel(node, vector) for vector in vectors)
    y = f"jax.nn.standardize({x}, mean={mean}, variance={variance}, epsilon={eps(node)})"
    return _with_affine(y, affine)


def attention(node: Node, q: str, k: str, v: str, mask: str | None = None) -> str:
    """JAX puts the heads after the positions, and leaves open a row that may look nowhere."""
    lead = "[" + "None, " * (4 - len(node.shape)) + "...]" if len(node.shape) < 4 else ""
    arguments = ", ".join(f"{x}{lead}.swapaxes(1, 2)" for x in (q, k, v))
    arguments += f", scale={word(node, 'scale', 1)}" if "scale" in node.attrs else ""
    arguments += f", is_causal={bool(node.attrs.get('causal'))}"
    call = "jax.nn.dot_product_attention({}).swapaxes(1, 2)" + f".reshape({node.shape})"
    if not mask:
        return call.format(arguments)
    is_bool = node.parents[3].type == "bool"
    mask = f"jnp.broadcast_to({mask}, {scores_shape(node)})"
    mixed = call.format(f"{arguments}, {'mask' if is_bool else 'bias'}={mask}{lead}")
    sees = mask if is_bool else f"~jnp.isneginf({mask})"
    sees = f"jnp.tril({sees})" if node.attrs.get("causal") else sees
    shut = "0" if node.attrs.get("safe") else "np.nan"
    return f"jnp.where(jnp.any({sees}, -1, keepdims=True), {mixed}, {shut})"


COMPOSITE_FORMS = {
    "silu": "jax.nn.silu({0})",
    "clip": "jnp.clip({all})",
    "prelu": "jax.nn.leaky_relu({all})",
    "hard_sigmoid": "jax.nn.hard_sigmoid({0})",
    "hard_swish": "jax.nn.hard_swish({0})",
    "rsqrt": "jax.lax.rsqrt({0})",
}
COMPOSITE_SPELLERS: dict[str, Speller] = {
    "gelu": gelu,
    "elu": elu,
    "softplus": softplus,
    "conv": conv,
    "max_pool": max_pool,
    "avg_pool": avg_pool,
    "resize": resize,
    "layer_norm": layer_norm,
    "group_norm": group_norm,
    "batch_norm": batch_norm,
    "attention": attention,
}

# These are no kernels but chains of ops, each of which would round to a narrow type.
_CHAINS = {"hard_sigmoid", "hard_swish", *COMPOSITE_SPELLERS} - {"conv", "max_pool", "softplus"}

_FITS_FUNCTION: dict[str, Callable[[Node], bool]] = {
    "elu": lambda node: math.isfinite(node.attrs.get("alpha", 1)),
    "hard_sigmoid": lambda node: not node.attrs,
    "conv": lambda node: node.parents[0].type == node.parents[1].type,
    "resize": lambda node: node.attrs.get("coordinates", "half_pixel") == "half_pixel",
    "attention": lambda node: (
        len(node.shape) <= 4 and node.parents[1].shape == node.parents[2].shape
    ),
}


def has_no_function(node: Node) -> bool:
    """Whether the node is a composite that JAX must get as its steps."""
    if node.op in COMPOSITE_SPELLERS and has_empty_operand(node):
        return True
    if node.op in _CHAINS and node.type != "f32":
        return True
    return node.op in _FITS_FUNCTION and not _FITS_FUNCTION[node.op](node)

"""The composites as calls of MLX's own functions. Its layers take the channels last."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from lockstep import Declined, Node
from lockstep.dtypes import FLOATS
from lockstep.fused import eps, has_empty_operand, scores_shape, word
from lockstep.indexing import axis_of
from lockstep.sliding import Sliding
from lockstep.source import Speller


def gelu(node: Node, x: str) -> str:
    return f"nn.gelu_approx({x})" if node.attrs.get("approximate") else f"nn.gelu({x})"


def elu(node: Node, x: str) -> str:
    return f"nn.elu({x}, {word(node, 'alpha', 1)})"


def linear(node: Node, x: str, weight: str, bias: str) -> str:
    if node.attrs.get("alpha") == 0:
        raise Declined("to BLAS, an alpha of 0 leaves the factors unread")
    x += ".T" if node.attrs.get("trans_x") else ""
    weight += "" if node.attrs.get("trans_w") else ".T"
    scales = f"alpha={word(node, 'alpha', 1)}, beta={word(node, 'beta', 1)}"
    return f"mx.addmm({bias}, {x}, {weight}, {scales})"


def _channels_last(x: str) -> str:
    return f"{x}.moveaxis(1, -1)"


def _channels_first(y: str) -> str:
    return f"({y}).moveaxis(-1, 1)"


def _one_or_all(numbers: tuple[int, ...]) -> object:
    return numbers[0] if len(numbers) == 1 else numbers


def conv(node: Node, x: str, weight: str, bias: str | None = None) -> str:
    """What the function for its rank cannot say goes to `conv_general`."""
    s = Sliding.of(node)
    groups = node.attrs.get("groups", 1)
    extra = node.attrs.get("output_pads", (0,) * len(s.window))
    is_transposed = bool(node.attrs.get("transposed"))
    if is_transposed:
        inputs, outputs = node.parents[1].shape[:2]
        split = f"{weight}.reshape({(groups, inputs // groups, outputs, *s.window)})"
        weight = f"{split}.swapaxes(1, 2).flatten(0, 1)"
    operands = f"{_channels_last(x)}, {_channels_last(weight)}"
    steps = ", ".join(str(_one_or_all(each)) for each in (s.stride, s.before, s.dilation))
    if s.before == s.after and not is_transposed:
        y = f"mx.conv{len(s.window)}d({operands}, {steps}, groups={groups})"
    elif s.before == s.after and groups == 1:
        y = f"mx.conv_transpose{len(s.window)}d({operands}, {steps}, {_one_or_all(extra)})"
    elif is_transposed:
        before = [span - 1 - pad for span, pad in zip(s.spans, s.before)]
        after = [span - 1 - pad + more for span, pad, more in zip(s.spans, s.after, extra)]
        steps = f"1, {(before, after)}, {s.dilation}, {s.stride}"
        y = f"mx.conv_general({operands}, {steps}, groups={groups}, flip=True)"
    else:
        steps = f"{s.stride}, {(s.before, s.after)}, {s.dilation}"
        y = f"mx.conv_general({operands}, {steps}, groups={groups})"
    return _channels_first(f"{y} + {bias}" if bias else y)


def pool(node: Node, x: str) -> str:
    s = Sliding.of(node)
    layer = f"nn.{'Max' if node.op == 'max_pool' else 'Avg'}Pool{len(s.window)}d"
    return _channels_first(f"{layer}({s.window}, {s.stride}, {s.before})({_channels_last(x)})")


def _fits_pool(node: Node) -> bool:
    s = Sliding.of(node)
    counts_as_mlx = node.op == "max_pool" or node.attrs.get("count_pads") or not any(s.before)
    is_even = s.before == s.after == s.after_with_overhang(node.shape[2:])
    return bool(counts_as_mlx) and is_even and s.spans == s.window


def _extents(node: Node) -> list[tuple[int, int]]:
    """Of each spatial axis of a `resize`, before and after."""
    return list(zip(node.parents[0].shape[2:], node.shape[2:]))


def resize(node: Node, x: str) -> str:
    scales = tuple(after / before for before, after in _extents(node))
    mode = "linear" if node.attrs.get("linear") else "nearest"
    aligns = node.attrs.get("coordinates") == "align_corners"
    return _channels_first(f'nn.Upsample({scales}, "{mode}", {aligns})({_channels_last(x)})')


def _fits_resize(node: Node) -> bool:
    """MLX takes scales and not sizes. Which cell is the nearest, it says only for whole scales."""
    coordinates = node.attrs.get("coordinates")
    if not node.attrs.get("linear"):
        return coordinates != "align_corners" and all(m % n == 0 for n, m in _extents(node))
    return coordinates != "asymmetric" and all(int(m / n * n) == m for n, m in _extents(node))


def row_norm(node: Node, x: str, *affine: str) -> str:
    """The normed axes become one, along which the weight and the bias are vectors."""
    axis = axis_of(node)
    vectors = [f"mx.broadcast_to({vector}, {node.shape[axis:]}).flatten()" for vector in affine]
    vectors += ["None"] * (1 + (node.op == "layer_norm") - len(vectors))
    y = f"mx.fast.{node.op}({x}.flatten({axis}), {', '.join(vectors)}, {eps(node)})"
    return f"{y}.reshape({node.shape})"


def _fits_row_norm(node: Node) -> bool:
    return all(len(each.shape) <= len(node.shape) - axis_of(node) for each in node.parents[1:])


def group_norm(node: Node, x: str, *affine: str) -> str:
    arguments = f"{node.attrs['groups']}, {node.shape[1]}, {eps(node)}"
    y = f"nn.GroupNorm({arguments}, affine=False, pytorch_compatible=True)({_channels_last(x)})"
    return _channels_first(y + "".join(f" {sign} {vector}" for sign, vector in zip("*+", affine)))


def attention(node: Node, q: str, k: str, v: str, mask: str | None = None) -> str:
    """MLX leaves open a row in which a `bool` mask lets a query look nowhere."""
    lead = f"[{'None, ' * (4 - len(node.shape))}...]" if len(node.shape) < 4 else ""
    scale = word(node, "scale", 1 / math.sqrt(node.parents[0].shape[-1]))
    given = '"causal"' if node.attrs.get("causal") else mask
    arguments = f"{q}{lead}, {k}{lead}, {v}{lead}, scale={scale}, mask={given}"
    y = f"mx.fast.scaled_dot_product_attention({arguments}).reshape({node.shape})"
    if not mask or node.parents[3].type != "bool":
        return y
    sees = f"mx.broadcast_to({mask}, {scores_shape(node)}).any(-1, keepdims=True)"
    return f"mx.where({sees}, {y}, {'0' if node.attrs.get('safe') else 'mx.nan'})"


def _fits_attention(node: Node) -> bool:
    """MLX's causal mask lines up the last query with the last key, and not the first ones."""
    queries, keys = scores_shape(node)[-2:]
    masks = node.parents[3:]
    if node.attrs.get("causal") and (masks or queries != keys):
        return False
    is_guarded = not node.attrs.get("safe") or (bool(masks) and masks[0].type == "bool")
    return len(node.shape) <= 4 and is_guarded


def cross_entropy(node: Node, x: str, target: str) -> str:
    return f"nn.losses.cross_entropy({x}, {target}, axis={int(len(node.parents[0].shape) > 1)})"


def rope_sources(node: Node) -> tuple[Node, Node] | None:
    """The offsets and the frequencies, if the tables of a `rope` are worked out as in
    examples/mlx/rope.case. `mx.fast.rope` takes no tables."""
    x, cos, sin = node.parents
    if (cos.op, sin.op) != ("cos", "sin") or cos.parents[0] is not sin.parents[0]:
        return None
    angles = cos.parents[0]
    if angles.op != "mul" or [parent.op for parent in angles.parents] != ["add", "div"]:
        return None
    (starts, steps), (one, frequencies) = (parent.parents for parent in angles.parents)
    if len(x.shape) != 4 or starts.op != "cast" or steps.value is None or one.value is None:
        return None
    offsets = starts.parents[0]
    fits = (
        (offsets.type, offsets.shape) == ("i32", (x.shape[0], 1, 1, 1))
        and frequencies.shape == (x.shape[3] // 2,)
        and np.array_equal(steps.value, np.arange(x.shape[2])[:, None])
        and np.array_equal(one.value, 1)
    )
    return (offsets, frequencies) if fits else None


def rope(node: Node, x: str, offsets: str, frequencies: str) -> str:
    """Its operands are `x` and the `rope_sources`."""
    pairing = f"traditional={bool(node.attrs.get('interleaved'))}"
    angles = f"base=None, scale=1.0, offset={offsets}.flatten(), freqs={frequencies}"
    return f"mx.fast.rope({x}, {node.shape[-1]}, {pairing}, {angles})"


COMPOSITE_FORMS = {
    "silu": "nn.silu({0})",
    "clip": "mx.clip({all})",
    "prelu": "nn.prelu({all})",
    "softplus": "nn.softplus({0})",
    "hard_swish": "nn.hardswish({0})",
    "rsqrt": "mx.rsqrt({0})",
}
COMPOSITE_SPELLERS: dict[str, Speller] = {
    "gelu": gelu,
    "elu": elu,
    "linear": linear,
    "conv": conv,
    "max_pool": pool,
    "avg_pool": pool,
    "resize": resize,
    "layer_norm": row_norm,
    "rms_norm": row_norm,
    "group_norm": group_norm,
    "attention": attention,
    "cross_entropy": cross_entropy,
    "rope": rope,
}

_FITS_FUNCTION: dict[str, Callable[[Node], bool]] = {
    "elu": lambda node: math.isfinite(node.attrs.get("alpha", 1)),
    "linear": lambda node: len(node.parents) == 3,
    "conv": lambda node: len(node.shape) < 5 or node.attrs.get("groups", 1) == 1,
    "max_pool": _fits_pool,
    "avg_pool": _fits_pool,
    "resize": _fits_resize,
    "layer_norm": _fits_row_norm,
    "rms_norm": _fits_row_norm,
    "attention": _fits_attention,
    "cross_entropy": lambda node: "ignore" not in node.attrs,
    "rope": lambda node: rope_sources(node) is not None,
}


def _rounds_once(node: Node) -> bool:
    """On the CPU most of these functions are chains of ops, each of which rounds to the type."""
    if node.op in ("layer_norm", "rms_norm", "group_norm"):
        return len(node.parents) == 1
    if node.op == "conv":
        return len(node.parents) == 2
    if node.op == "max_pool":  # it pads with -inf
        return node.type in FLOATS
    return node.op in ("clip", "prelu", "linear")


def has_no_function(node: Node) -> bool:
    """Whether the node is a composite that MLX must get as its steps."""
    if node.op not in COMPOSITE_FORMS and node.op not in COMPOSITE_SPELLERS:
        return False
    if node.op in COMPOSITE_SPELLERS and has_empty_operand(node):
        return True
    if node.type != "f32" and not _rounds_once(node):
        return True
    return node.op in _FITS_FUNCTION and not _FITS_FUNCTION[node.op](node)

"""The composites as calls of PyTorch's fused kernels."""

from __future__ import annotations

import math
from collections.abc import Callable

from lockstep import Node
from lockstep.dtypes import FLOATS, HALVES
from lockstep.fused import eps, has_empty_operand, scores_shape, word
from lockstep.indexing import axis_of
from lockstep.sliding import Sliding
from lockstep.source import Speller, python_number
from lockstep.torch_indexing import from_the_front, last_axis_first

_IGNORED = -100  # the default ignore_index


def gelu(node: Node, x: str) -> str:
    return f'F.gelu({x}, approximate="tanh")' if node.attrs.get("approximate") else f"F.gelu({x})"


def clip(node: Node, x: str, low: str, high: str) -> str:
    least, most = (python_number(limit) for limit in node.parents[1:])
    limits = f"{least}, {most}" if least and most else f"{low}, {high}"
    return f"torch.clamp({x}, {limits})"


def prelu(node: Node, x: str, slope: str) -> str:
    return f"F.prelu({x}, {slope}.flatten())"


def elu(node: Node, x: str) -> str:
    return f"F.elu({x}, {word(node, 'alpha', 1)})"


def conv(node: Node, x: str, weight: str, bias: str | None = None) -> str:
    """PyTorch pads both ends of an axis alike. The difference is padded first, or cut off after."""
    s = Sliding.of(node)
    even = tuple(map(min, s.before, s.after))
    rest = [(before - n, after - n) for before, after, n in zip(s.before, s.after, even)]
    keywords = f"stride={s.stride}, padding={even}, dilation={s.dilation}"
    keywords += f", groups={node.attrs.get('groups', 1)}"
    if not node.attrs.get("transposed"):
        x = x if s.before == s.after else f"F.pad({x}, {last_axis_first(rest)})"
        return f"F.conv{len(even)}d({x}, {weight}, {bias}, {keywords})"
    keywords += f", output_padding={node.attrs.get('output_pads', 0)}"
    whole = f"F.conv_transpose{len(even)}d({x}, {weight}, {bias}, {keywords})"
    kept = ", ".join(f"{before}:{-after or ''}" for before, after in rest)
    return whole if s.before == s.after else f"{whole}[..., {kept}]"


def _pads_itself(s: Sliding) -> bool:
    """A pool pads both ends of an axis alike, by at most half its window."""
    return s.before == s.after and all(2 * n <= size for n, size in zip(s.before, s.window))


def max_pool(node: Node, x: str) -> str:
    s = Sliding.of(node)
    keywords = f"dilation={s.dilation}"
    if _pads_itself(s):
        keywords += f", padding={s.before}, ceil_mode={bool(node.attrs.get('ceil'))}"
    else:
        pads = last_axis_first(zip(s.before, s.after_with_overhang(node.shape[2:])))
        lowest = '-float("inf")' if node.type in FLOATS else f"torch.iinfo({x}.dtype).min"
        x = f"F.pad({x}, {pads}, value={lowest})"
    return f"F.max_pool{len(s.window)}d({x}, {s.window}, {s.stride}, {keywords})"


def avg_pool(node: Node, x: str) -> str:
    s = Sliding.of(node)
    keywords = f"ceil_mode={bool(node.attrs.get('ceil'))}"
    keywords += f", count_include_pad={bool(node.attrs.get('count_pads'))}"
    return f"F.avg_pool{len(s.window)}d({x}, {s.window}, {s.stride}, {s.before}, {keywords})"


def _interpolation(node: Node) -> str | None:
    coordinates = node.attrs.get("coordinates", "half_pixel")
    if not node.attrs.get("linear"):
        return {"half_pixel": '"nearest-exact"', "asymmetric": '"nearest"'}.get(coordinates)
    mode = ("linear", "bilinear", "trilinear")[len(node.shape) - 3]
    aligns = coordinates == "align_corners"
    return None if coordinates == "asymmetric" else f'"{mode}", align_corners={aligns}'


def resize(node: Node, x: str) -> str:
    return f"F.interpolate({x}, {node.shape[2:]}, mode={_interpolation(node)})"


def _norm_over_last_axes(node: Node, x: str, *affine: str) -> str:
    shape = node.shape[axis_of(node) :]
    stretched = (
        name if parent.shape == shape else f"{name}.expand({node.shape})[{(0,) * axis_of(node)}]"
        for name, parent in zip(affine, node.parents[1:])
    )
    return f"F.{node.op}({', '.join([x, str(shape), *stretched])}, eps={eps(node)})"


def group_norm(node: Node, x: str, weight: str | None = None, bias: str | None = None) -> str:
    """F.group_norm would refuse a group of one cell, as of no use in training."""
    return f"torch.group_norm({x}, {node.attrs['groups']}, {weight}, {bias}, {eps(node)})"


def batch_norm(node: Node, *operands: str) -> str:
    return f"F.batch_norm({', '.join(operands)}, eps={eps(node)})"


def attention(node: Node, q: str, k: str, v: str, mask: str | None = None) -> str:
    """The kernel takes a mask or `is_causal`, and gives 0 for a row that may look nowhere."""
    keywords = f", scale={word(node, 'scale', 1)}" if "scale" in node.attrs else ""
    if node.parents[0].shape[:-2] != node.parents[1].shape[:-2]:
        keywords += ", enable_gqa=True"
    if not mask:
        keywords += ", is_causal=True" if node.attrs.get("causal") else ""
        return f"F.scaled_dot_product_attention({q}, {k}, {v}{keywords})"
    is_bool = node.parents[3].type == "bool"
    square = scores_shape(node)[-2:]
    if node.attrs.get("causal"):
        sees = f"{q}.new_ones({square}, dtype=torch.bool).tril()"
        mask = f"({mask} & {sees})" if is_bool else f'torch.where({sees}, {mask}, -float("inf"))'
    elif len(node.parents[3].shape) < 2:
        mask += f".expand({square})"
    mixed = f"F.scaled_dot_product_attention({q}, {k}, {v}, {mask}{keywords})"
    if node.attrs.get("safe"):
        return mixed
    is_shut = f"(~{mask})" if is_bool else f"{mask}.isneginf()"
    return f'{mixed}.masked_fill({is_shut}.all(-1, keepdim=True), float("nan"))'


def cross_entropy(node: Node, x: str, target: str) -> str:
    shape = node.parents[0].shape
    classes = from_the_front(target, node.parents[1], shape[len(shape) > 1])
    if "ignore" in node.attrs:
        classes = f"torch.where({target} == {node.attrs['ignore']}, {_IGNORED}, {classes})"
    return f'F.cross_entropy({x}, {classes}, reduction="none")'


COMPOSITE_FORMS = {
    "silu": "F.silu({0})",
    "softplus": "F.softplus({0})",
    "hard_sigmoid": "F.hardsigmoid({0})",
    "hard_swish": "F.hardswish({0})",
    "rsqrt": "torch.rsqrt({0})",
}
COMPOSITE_SPELLERS: dict[str, Speller] = {
    "gelu": gelu,
    "clip": clip,
    "prelu": prelu,
    "elu": elu,
    "conv": conv,
    "max_pool": max_pool,
    "avg_pool": avg_pool,
    "resize": resize,
    "layer_norm": _norm_over_last_axes,
    "rms_norm": _norm_over_last_axes,
    "group_norm": group_norm,
    "batch_norm": batch_norm,
    "attention": attention,
    "cross_entropy": cross_entropy,
}


def _has_slope_by_channel(node: Node) -> bool:
    slope = node.parents[1].shape
    lined_up = (1,) * (len(node.shape) - len(slope)) + slope
    return math.prod(slope) == (lined_up[1] if len(lined_up) > 1 else 1)


def _has_one_affine(node: Node) -> bool:
    """Whether a norm's weight and bias are the same for every row."""
    axes = len(node.shape) - axis_of(node)
    return 0 not in node.shape and all(math.prod(p.shape[:-axes]) == 1 for p in node.parents[1:])


def _has_plain_mean(node: Node) -> bool:
    s = Sliding.of(node)
    # In three dimensions PyTorch has no 16-bit kernel, and wants x as large as the window.
    fits = len(s.window) < 3 or (
        node.type == "f32" and s.window == tuple(map(min, s.window, s.extents))
    )
    return fits and _pads_itself(s) and s.spans == s.window


_FITS_KERNEL: dict[str, Callable[[Node], bool]] = {
    # With no terms, addmm rounds beta to the type.
    "linear": lambda node: node.type not in HALVES or 0 not in node.parents[1].shape,
    "prelu": _has_slope_by_channel,
    "hard_sigmoid": lambda node: not node.attrs,
    "max_pool": lambda node: node.type in FLOATS or len(node.shape) > 3,
    "avg_pool": _has_plain_mean,
    "resize": lambda node: node.type in FLOATS and _interpolation(node) is not None,
    "layer_norm": _has_one_affine,
    "rms_norm": _has_one_affine,
    "batch_norm": lambda node: node.attrs.get("eps", 1) > 0,
    "attention": lambda node: 0 not in node.shape,
    "conv": lambda node: node.type in FLOATS,
}


def has_no_kernel(node: Node) -> bool:
    """Whether the node is a composite that PyTorch must get as its steps."""
    if node.op in COMPOSITE_SPELLERS and has_empty_operand(node):
        return True
    return node.op in _FITS_KERNEL and not _FITS_KERNEL[node.op](node)

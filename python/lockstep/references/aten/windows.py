"""Convolutions, pools and interpolation."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from lockstep.dtypes import FLOATS
from lockstep.references.aten.products import composite
from lockstep.references.aten.table import Out, lowers
from lockstep.references.graph import Extent, Inexpressible, Node, fold, reshape

Extents = Sequence[Extent]


def _each(values: Extents, axes: int) -> list[Extent]:
    """One number stands for all the spatial axes."""
    return list(values) * (axes // len(values))


@lowers("convolution")
def _convolution(
    x: Node,
    weight: Node,
    bias: Node | None,
    stride: Extents,
    padding: Extents,
    dilation: Extents,
    transposed: bool,
    output_padding: Extents,
    groups: Extent,
    out: Out,
) -> Any:
    if x.type not in FLOATS:
        return NotImplemented
    axes = x.rank - 2
    attrs = {
        "stride": _each(stride, axes),
        "dilation": _each(dilation, axes),
        "pads": _each(padding, axes) * 2,
    }
    more = {"transposed": 1, "output_pads": _each(output_padding, axes)} if transposed else {}
    return composite("conv", out, x, weight, bias, groups=groups, **attrs, **more)


def _pool(
    op: str,
    axes: int,
    x: Node,
    out: Out,
    window: Extents,
    stride: Extents,
    padding: Extents,
    **attrs: Any,
) -> Node:
    """PyTorch also takes a single image, without the batch axis."""
    batch = (1,) * (axes + 2 - x.rank)
    pooled = Node(
        op,
        (reshape(x, (*batch, *x.shape)),),
        x.type,
        (*batch, *out.shape),
        window=_each(window, axes),
        stride=_each(stride or window, axes),
        pads=_each(padding, axes) * 2,
        **attrs,
    )
    return reshape(pooled, out.shape)


def _max_pool(
    axes: int,
    x: Node,
    kernel_size: Extents,
    stride: Extents,
    padding: Extents,
    dilation: Extents,
    ceil_mode: bool,
    out: Out,
) -> Node:
    attrs = {"dilation": _each(dilation, axes), "ceil": int(ceil_mode)}
    return _pool("max_pool", axes, x, out, kernel_size, stride, padding, **attrs)


def _avg_pool(
    axes: int,
    x: Node,
    kernel_size: Extents,
    stride: Extents,
    padding: Extents,
    ceil_mode: bool,
    count_include_pad: bool,
    out: Out,
) -> Any:
    if x.type not in FLOATS:
        return NotImplemented
    attrs = {"ceil": int(ceil_mode), "count_pads": int(count_include_pad)}
    return _pool("avg_pool", axes, x, out, kernel_size, stride, padding, **attrs)


def _adaptive_avg_pool(axes: int, x: Node, output_size: Extents, out: Out) -> Any:
    if all(n == 1 for n in output_size):
        return fold("reduce_mean", x, range(x.rank - axes, x.rank), keep=True)
    pairs = list(zip(x.shape[-axes:], out.shape[-axes:]))
    if any(m == 0 or n % m != 0 for n, m in pairs):
        return NotImplemented
    return _pool("avg_pool", axes, x, out, [n // m for n, m in pairs], [], [0])


for _axes in (1, 2, 3):
    lowers(f"max_pool{_axes}d")(partial(_max_pool, _axes))
    lowers(f"avg_pool{_axes}d")(partial(_avg_pool, _axes))
    lowers(f"adaptive_avg_pool{_axes}d")(partial(_adaptive_avg_pool, _axes))


def _resize(
    linear: bool,
    coordinates: str,
    x: Node,
    output_size: Any,
    scale_factors: Any,
    out: Out,
    align_corners: bool = False,
) -> Any:
    """PyTorch places cells by a given scale, which `resize` takes from the sizes."""
    if linear and x.type not in FLOATS:
        raise Inexpressible("it mixes integers in fixed point")
    for scale, n, m in zip(scale_factors or (), x.shape[2:], out.shape[2:]):
        numerator, denominator = float(scale).as_integer_ratio()
        if not align_corners and n * numerator != m * denominator:
            return NotImplemented
    places = "align_corners" if align_corners else coordinates
    return composite("resize", out, x, sizes=out.shape[2:], linear=int(linear), coordinates=places)


lowers("upsample_linear1d", "upsample_bilinear2d", "upsample_trilinear3d")(
    partial(_resize, True, "half_pixel")
)
for _axes in (1, 2, 3):
    lowers(f"upsample_nearest{_axes}d")(partial(_resize, False, "asymmetric"))
    lowers(f"_upsample_nearest_exact{_axes}d")(partial(_resize, False, "half_pixel"))

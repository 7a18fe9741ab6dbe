"""Usage: float64.py ORACLE COUNT

PyTorch in float64 is outside truth for the composites' expansions and the indexing ops. It is
compared with the reference's own results, so neither a contract nor an adapter takes part.

The comparison must be able to fail: for each attribute of each op, PyTorch must give something else
on some call if it is not told that attribute.
"""

import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import torch
import torch.nn.functional as F
from attribute_cases import OPS, calls_of, case_text
from torch.nn.attention import SDPBackend, sdpa_kernel

TOLERANCE = 2e-6  # of the result's largest cell, or of 1


def last_axis_first(pads):
    axes = len(pads) // 2
    return [pads[axis + side] for axis in reversed(range(axes)) for side in (0, axes)]


def spatial(name, x):
    return getattr(F, f"{name}{x.ndim - 2}d")


def linear(x, w, b=None, alpha=1, beta=1, trans_x=0, trans_w=0):
    product = alpha * F.linear(x.T if trans_x else x, w.T if trans_w else w)
    return product if b is None else torch.add(product, b, alpha=beta)


def hard_sigmoid(x, **line):
    if not line:
        return F.hardsigmoid(x)
    return F.hardtanh(x * line.get("alpha", 1 / 6) + line.get("beta", 0.5), 0, 1)


def prelu(x, slope):
    return F.prelu(x.reshape(1, -1), slope.expand(x.shape).flatten()).reshape(x.shape)


def gather(x, i, axis, elements=0):
    if elements:
        return torch.gather(x, axis, i % x.shape[axis])
    return x[(slice(None),) * (axis % x.ndim) + (i,)]


def scatter(x, i, u, axis, add=0):
    return (torch.scatter_add if add else torch.scatter)(x, axis, i % x.shape[axis], u)


def update(x, u, axis, start=None, stop=None, step=None):
    y = x.clone()
    places = torch.tensor(range(x.shape[axis])[start:stop:step], dtype=torch.int64)
    y[(slice(None),) * (axis % x.ndim) + (places,)] = u
    return y


def pad(x, value=0, *, pads, mode="constant"):
    """PyTorch's other modes are only for a few ranks and widths, so those are NumPy's."""
    if mode == "constant":
        is_of_x = F.pad(torch.ones_like(x), last_axis_first(pads)).bool()
        return torch.where(is_of_x, F.pad(x, last_axis_first(pads)), value)
    places = np.arange(x.numel()).reshape(x.shape)
    return x.take(torch.from_numpy(np.pad(places, list(zip(pads, pads[x.ndim :])), mode)))


def windows(x, window, stride=(1, 1, 1), dilation=(1, 1, 1)):
    for axis, size, step, gap in zip(range(x.ndim - len(window), x.ndim), window, stride, dilation):
        x = x.unfold(axis, (size - 1) * gap + 1, step)[..., ::gap]
    return x


def conv(x, w, b=None, stride=1, dilation=1, pads=None, groups=1, transposed=0, output_pads=0):
    axes = x.ndim - 2
    pads = pads or [0] * 2 * axes
    even, rest = (pads[:axes], []) if pads[:axes] == pads[axes:] else (0, last_axis_first(pads))
    if not transposed:
        return spatial("conv", x)(F.pad(x, rest), w, b, stride, even, dilation, groups)
    y = spatial("conv_transpose", x)(x, w, b, stride, even, output_pads, groups, dilation)
    return F.pad(y, [-count for count in rest])


def is_even_and_narrow(pads, window):
    return all(a == b <= size // 2 for a, b, size in zip(pads, pads[len(window) :], window))


def pool_of_padded(x, fill, pads, window, stride, dilation, ceil):
    """The maxima over x padded by hand, less any window that starts after the end of x."""
    padded = F.pad(x, last_axis_first(pads), value=fill)
    y = spatial("max_pool", x)(padded, window, stride, 0, dilation, bool(ceil))
    places = [math.ceil((n + before) / step) for n, before, step in zip(x.shape[2:], pads, stride)]
    return y[(..., *map(slice, places))]


def max_pool(x, window, stride=None, dilation=1, pads=None, ceil=0):
    pads, stride = pads or [0] * 2 * len(window), stride or [1] * len(window)
    if is_even_and_narrow(pads, window):
        return spatial("max_pool", x)(x, window, stride, pads[: len(window)], dilation, bool(ceil))
    return pool_of_padded(x, -math.inf, pads, window, stride, dilation, ceil)


def avg_pool(x, window, stride=None, dilation=None, pads=None, ceil=0, count_pads=0):
    """Where PyTorch has no such pool, it is the mean of the cells that are not marked with NaN."""
    axes = len(window)
    pads, stride = pads or [0] * 2 * axes, stride or [1] * axes
    fits = all(size <= n for size, n in zip(window, x.shape[2:]))
    if is_even_and_narrow(pads, window) and not dilation and fits:
        pool = spatial("avg_pool", x)
        return pool(x, window, stride, pads[:axes], bool(ceil), bool(count_pads))
    dilation = dilation or [1] * axes
    places = pool_of_padded(x, 0, pads, window, stride, dilation, ceil).shape[2:]
    padded = F.pad(x, last_axis_first(pads), value=0 if count_pads else math.nan)
    padded = F.pad(padded, [0, max(stride)] * axes, value=math.nan)
    means = windows(padded, window, stride, dilation).flatten(-axes).nanmean(-1)
    return means[(..., *map(slice, places))]


def resize(x, sizes, linear=0, coordinates="half_pixel"):
    if linear and coordinates != "asymmetric":
        mode = ("linear", "bilinear", "trilinear")[len(sizes) - 1]
        return F.interpolate(x, sizes, mode=mode, align_corners=coordinates == "align_corners")
    if not linear and coordinates != "align_corners":
        return F.interpolate(
            x, sizes, mode="nearest" if coordinates == "asymmetric" else "nearest-exact"
        )
    # PyTorch has neither of the other two.
    for axis, (n, m) in enumerate(zip(x.shape[2:], sizes), 2):
        if linear:
            shares = np.array([np.interp(np.arange(m) * n / m, range(n), e) for e in np.eye(n)])
            x = (x.movedim(axis, -1) @ torch.from_numpy(shares)).movedim(-1, axis)
        else:
            places = (Fraction(i * (n - 1), max(m - 1, 1)) + Fraction(1, 2) for i in range(m))
            x = x.index_select(axis, torch.tensor([math.floor(place) for place in places]))
    return x


def layer_norm(x, w=1, b=0, axis=-1, eps=1e-5):
    return F.layer_norm(x, x.shape[axis:], eps=eps) * w + b


# PyTorch's flash kernel gives NaN for a causal mask with a scale below zero.
@sdpa_kernel(SDPBackend.MATH)
def attention(q, k, v, mask=None, scale=None, causal=0, safe=0):
    how = {"scale": scale, "enable_gqa": q.ndim > 2}
    if mask is None:
        return F.scaled_dot_product_attention(q, k, v, is_causal=bool(causal), **how)
    bias = mask.double().log() if mask.dtype == torch.bool else mask
    bias = bias + torch.full((q.shape[-2], k.shape[-2]), -math.inf if causal else 0.0).triu(1)
    y = F.scaled_dot_product_attention(q, k, v, bias, **how)
    return y if safe else y * bias.softmax(-1).sum(-1, keepdim=True)  # 1, or NaN for a shut row


def rope(x, cos, sin, interleaved=0):
    halves = (x[..., 0::2], x[..., 1::2]) if interleaved else x.chunk(2, -1)
    z = torch.complex(*halves) * torch.complex(cos, sin)
    return torch.view_as_real(z).flatten(-2) if interleaved else torch.cat([z.real, z.imag], -1)


def cross_entropy(x, target, ignore=-(2**40)):
    classes = x.shape[x.ndim > 1]
    if 0 <= ignore < classes:  # PyTorch must tell it from the same class counted from the end
        target, ignore = torch.where(target == ignore, -100, target), -100
    target = torch.where((target < 0) & (target != ignore), target + classes, target)
    return F.cross_entropy(x, target, ignore_index=ignore, reduction="none")


TRUTH = {
    **{op: getattr(torch, op) for op in ("erf", "sin", "cos", "pow", "clip", "rsqrt")},
    **{op: getattr(F, op) for op in ("silu", "elu", "softplus")},
    **{op: function for op, function in globals().items() if op in OPS},
    "argmax": lambda x, axis, keep=0: torch.argmax(x, axis, bool(keep)),
    "argmin": lambda x, axis, keep=0: torch.argmin(x, axis, bool(keep)),
    "cumsum": lambda x, axis: torch.cumsum(x, axis),
    "gelu": lambda x, approximate=0: F.gelu(x, approximate="tanh" if approximate else "none"),
    "hard_swish": F.hardswish,
    "rms_norm": lambda x, w=1, axis=-1, eps=1e-5: F.rms_norm(x, x.shape[axis:], eps=eps) * w,
    "group_norm": lambda x, *affine, groups, eps=1e-5: F.group_norm(x, groups, *affine, eps=eps),
    "batch_norm": F.batch_norm,
}


def widened(x):
    return torch.tensor(np.array(x, {"f": np.float64, "i": np.int64, "b": np.bool_}[x.dtype.kind]))


def truth(op, operands, attrs):
    return TRUTH[op](*map(widened, operands), **attrs).numpy()


def distance(ours, theirs):
    if ours.shape != theirs.shape or (np.isnan(ours) != np.isnan(theirs)).any():
        return math.inf
    ours, theirs = np.nan_to_num(ours), np.nan_to_num(theirs)
    return np.abs(ours - theirs).max(initial=0) / np.abs(theirs).max(initial=1)


def shows(op, call, key, ours):
    """Whether PyTorch disagrees, or refuses the call, once the attribute is left out."""
    others = {other: value for other, value in call.attrs.items() if other != key}
    try:
        return distance(ours, truth(op, call.operands, others)) > TOLERANCE
    except (RuntimeError, TypeError, ValueError, IndexError):
        return True


def check(oracle, op, count):
    calls = calls_of(op, count)
    with open("a.case", "w") as file:
        file.write(case_text(op, calls))
    subprocess.run([oracle, "eval", "a.case", "--save", "."], check=True, stdout=subprocess.DEVNULL)
    results = [np.load(f"y{i}.npy") for i in range(count)]
    distances = [distance(y, truth(op, c.operands, c.attrs)) for y, c in zip(results, calls)]
    faults = [
        f"{op} of {[x.shape for x in call.operands]} with {call.attrs} is {far:.3g} off"
        for call, far in zip(calls, distances)
        if far > TOLERANCE
    ]
    for key in sorted({key for call in calls for key in call.attrs}):
        if not any(key in c.attrs and shows(op, c, key, y) for y, c in zip(results, calls)):
            faults.append(f"no call of {op} shows `{key}`")
    print(f"{op}: {count} calls, at most {max(distances):.2g} off", *faults, sep="\n")
    return not faults


if __name__ == "__main__":
    torch.set_num_threads(1)
    sys.exit(not all([check(sys.argv[1], op, int(sys.argv[2])) for op in OPS]))

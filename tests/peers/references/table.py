"""References as people write them. Each is traced, and its graph is held to eager PyTorch.

An input is `TYPE[EXTENTS]`, perhaps with `LEAST:MOST` after it. `T` is each float type in turn.
"""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import nn

WIDE = ("f32",)
FLOATS = ("f32", "f16", "bf16")


@dataclass
class Row:
    function: object
    inputs: list
    types: tuple = FLOATS
    symbolic: bool = True
    """Whether one trace must do for sizes that differ."""
    algebra: bool = False
    """Whether eager PyTorch takes other steps than the graph, to the same real number."""
    special: bool = False
    """Whether it is also tried on NaN, infinities and zeros."""
    gradients: bool = True
    """Whether its gradients are also held to autograd's, in f32."""
    keeps: str = ""
    """Ops that the graph must hold."""


ROWS = {}


def row(name, function, inputs="T[m,n]", **options):
    assert name not in ROWS
    ROWS[name] = Row(function, inputs.split(), **options)


def reference(inputs="T[m,n]", **options):
    return lambda function: row(function.__name__, function, inputs, **options)


TWO = "T[m,n] T[m,n]"
IMAGE = "T[b,4,m,n]"
QKV = "T[b,h,m,d] T[b,h,n,d] T[b,h,n,d]"

# Arithmetic and promotion

row(
    "arithmetic",
    lambda x, y: (x + y, x - y, x * y, x / y, -x, x.abs()),
    "T[m,n] T[n]",
    special=True,
)
row("scalar_products", lambda x: (x * 0.1, 0.3 * x, x / 0.7, x * 0, x * 3, 0.7 / x), special=True)
row("scalar_sums", lambda x: (x + 0.1, x - 1e-3, 0.3 - x, 1 + x), special=True)
row("alpha", lambda x, y: (torch.add(x, y, alpha=0.3), torch.sub(x, y, alpha=2)), TWO, algebra=True)
row("rank_0", lambda x, s: (x * s, x / s, x + s, s * x, s - x, x < s), "T[m,n] f32[]")
row(
    "promotion",
    lambda x, w, i: (x * w, x + i, i / 3, i * 0.5, i + True),
    "T[m,n] f32[n] i32[n]-900:900",
)
row(
    "casts",
    lambda x: (x.float(), x.half(), x.bfloat16(), x.bool(), x.long(), x.type_as(x)),
    "T[m,n]-9:9",
)
row("double", lambda x: (x.double().square().sum(-1) / 3).to(x.dtype), algebra=True)
row("identity", lambda x: (x, x, x.clone(), None, {"a": [x.detach()]}), keeps="detach")
row(
    "sizes_as_numbers", lambda x: (x / x.shape[-1], x * x.size(0) ** -0.5, x / math.sqrt(x.numel()))
)
row(
    "roundings",
    lambda x: (x.floor(), x.ceil(), x.round(), x.trunc(), x.frac(), x.sign()),
    "T[m,n]-4:4",
    special=True,
)
row(
    "clamps",
    lambda x, y: (
        x.clamp(-0.3, 0.1),
        x.clamp(min=0.1),
        x.clamp_max(y),
        F.relu6(x),
        x.maximum(y),
        torch.min(x, y),
    ),
    TWO,
    special=True,
)
row(
    "powers",
    lambda x: [x**p for p in (0, 1, 2, 3, -1, -2, 0.5, -0.5, 4, 1.5)],
    special=True,
    inputs="T[m,n]0.1:3",
)
row(
    "float_remainders",
    lambda x: (x // 2, x % 1, x.fmod(4)),
    "T[m,n]-9:9",
    special=True,
    algebra=True,
    gradients=False,
)
row("copysign", lambda x, y: (y.copysign(x.nan_to_num()), x.copysign(-1)), TWO, special=True)
row(
    "exponents",
    lambda x: (x * 0 + 2).pow(torch.arange(13.0, 16)[:, None, None]).log2().floor(),
    types=WIDE,
    gradients=False,
)
row("inexact_power", lambda x: (x**0.3, 1.7**x), "T[m,n]0:9")
row("tensor_power", lambda x, y: (x**y, 2**y, 10000**y), "T[m,n]0:3 T[n]")
row(
    "fused",
    lambda x, y: (x.addcmul(x, y, value=0.3), x.addcdiv(x, y), x.lerp(y, 0.3)),
    TWO,
    algebra=True,
)
row("nan_to_num", lambda x: (x.nan_to_num(), x.isnan(), x.isinf(), x.isfinite()), special=True)

# Functions

row(
    "functions",
    lambda x: [
        f(x)
        for f in (
            torch.exp,
            torch.log,
            torch.sqrt,
            torch.rsqrt,
            torch.tanh,
            torch.sigmoid,
            torch.erf,
            torch.sin,
            torch.cos,
            torch.reciprocal,
        )
    ],
    special=True,
    inputs="T[m,n]0.1:3",
)
row(
    "near_zero",
    lambda x: (x.log1p(), x.expm1(), (x * 1e-4).log1p(), (x * 1e-4).expm1(), x.sinh()),
    special=True,
    algebra=True,
)
row(
    "other_bases",
    lambda x: (x.exp2(), x.log2(), x.log10(), x.tan(), x.cosh()),
    "T[m,n]0:9",
    special=True,
    algebra=True,
)
row(
    "activations",
    lambda x: (
        F.gelu(x),
        F.gelu(x, approximate="tanh"),
        F.silu(x),
        F.softplus(x),
        F.elu(x, 0.7),
        F.relu(x),
        F.hardswish(x),
        F.hardsigmoid(x),
    ),
    "T[m,n]-2:2",
    keeps="gelu silu softplus elu",
)
row(
    "more_activations",
    lambda x: (
        F.leaky_relu(x, 0.1),
        F.logsigmoid(x),
        F.mish(x),
        F.selu(x),
        F.softplus(x, 2, 3),
        F.glu(x.repeat(1, 2)),
    ),
    "T[m,n]-3:3",
    algebra=True,
)
row("prelu", F.prelu, "T[b,m,n] T[m]", keeps="prelu")

# Integers and truth

row(
    "comparisons",
    lambda x, y: (x < y, x <= 0.1, x > y, x >= 0, x == y, x != y),
    TWO,
    special=True,
    gradients=False,
)
row(
    "truth",
    lambda p, q: (
        p & q,
        p | q,
        p ^ q,
        ~p,
        p + q,
        p * q,
        p < q,
        p.logical_and(q),
        p.sum(),
        p.any(-1),
        p.all(),
    ),
    "bool[m,n] bool[n]",
    types=WIDE,
    gradients=False,
)
row(
    "integers",
    lambda i, j: (
        i + j,
        i * j,
        i - 3,
        -i,
        i**2,
        i.abs(),
        i.sign(),
        i.clamp(-5, 9),
        i.sum(-1),
        ~i,
        i.cumsum(0),
    ),
    "T[m,n]-128:127 T[n]-128:127",
    types=("i8", "i32"),
)
row(
    "quotients",
    lambda i, j: (
        i // j,
        i % j,
        i // -j,
        i.fmod(j),
        i.div(-j, rounding_mode="trunc"),
        i // 7,
        i % 2,
    ),
    "T[m,n]-120:120 T[n]1:9",
    types=("i8", "i64"),
)
row(
    "large_quotients",
    lambda i, j: (i // j, i % 1000, i >> 28, (i >> 4) & 15),
    "i32[m,n]-2147483648:2147483647 i32[n]1:99",
    types=WIDE,
    gradients=False,
)
row(
    "nibbles",
    lambda q, r: (q & 0xF, q >> 4, q << 2, q & 0x5A, q | 1, q & r, q ^ r),
    "u8[m,n]0:255 u8[n]0:255",
    types=WIDE,
    gradients=False,
)
row(
    "shift_by_tensor",
    lambda q: (q[..., None] >> torch.arange(0, 32, 4, dtype=torch.int32)) & 15,
    "i32[m,n]-2000000000:2000000000",
    types=WIDE,
    gradients=False,
)
row(
    "selections",
    lambda x, y: (
        torch.where(x > 0, x, y),
        torch.where(x > y, x, 0.1),
        torch.where(x > 0, 1.0, -1.0),
        x.masked_fill(y > 0, -math.inf),
    ),
    TWO,
    special=True,
)
row(
    "triangles",
    lambda x: (x.tril(), x.triu(1), x.tril(-2), x.triu(x.shape[-1] - x.shape[-2])),
    "T[b,m,n]",
    special=True,
)

# Reductions

row(
    "sums",
    lambda x: (
        x.sum(),
        x.sum(-1),
        x.sum((0, 2), keepdim=True),
        x.mean(1),
        x.mean(),
        x.sum(0, dtype=torch.float32),
    ),
    "T[b,m,n]",
)
row(
    "extremes",
    lambda x: (
        x.amax(-1),
        x.amin((0, 1)),
        x.max(),
        x.min(),
        *x.max(1, keepdim=True),
        *x.min(0),
        x.argmax(),
        x.argmin(1),
    ),
    special=True,
)
row(
    "moments",
    lambda x: (
        x.var(-1),
        x.std(0, unbiased=False),
        *torch.var_mean(x, -1, keepdim=True, correction=0),
        x.var(),
    ),
    algebra=True,
)
row(
    "norms",
    lambda x: (
        x.norm(dim=-1),
        x.norm(1),
        torch.linalg.vector_norm(x, math.inf, 0),
        x.norm(3, 1),
        F.normalize(x),
    ),
    algebra=True,
)
row("logsumexp", lambda x: (x.logsumexp(-1), x.logsumexp((0, 1), keepdim=True)), special=True)
row("cumsum", lambda x: (x.cumsum(-1), x.cumsum(0, dtype=torch.float32)))
row(
    "softmax",
    lambda x: (x.softmax(-1), F.log_softmax(x, -1), x.softmax(0, dtype=torch.float32)),
    keeps="softmax log_softmax",
    algebra=True,
)
row(
    "scalar_reductions",
    lambda x: (x.sum(), x.amax(), x.argmax(), x.softmax(0), x.cumsum(0)),
    "f32[]",
    types=WIDE,
)

# Products

row(
    "matmul",
    lambda x, w, v: (x @ w, x @ v, v @ w, v @ v, x[0].mm(w), x.bmm(x.mT)),
    "T[b,m,d] T[d,n] T[d]",
)
row(
    "linear",
    lambda x, w, b: (F.linear(x, w, b), F.linear(x, w)),
    "T[b,m,d] T[n,d] T[n]",
    keeps="linear",
    algebra=True,
)
row(
    "addmm",
    lambda c, x, w: (c.addmm(x, w, beta=0.5, alpha=2), c.baddbmm(x[None], w[None], alpha=0.25)),
    "T[n] T[m,d] T[d,n]",
    algebra=True,
)
row(
    "einsum",
    lambda q, k: (torch.einsum("bhid,bhjd->bhij", q, k), torch.einsum("bhid,bhid->bi", q, q)),
    "T[b,h,m,d] T[b,h,n,d]",
)
row("outer", lambda a, b: (torch.outer(a, b), torch.einsum("i,j->ij", a, b)), "T[m] T[n]")
row(
    "swiglu",
    lambda x, g, u, w: F.linear(F.silu(F.linear(x, g)) * F.linear(x, u), w),
    "T[m,d] T[n,d] T[n,d] T[d,n]",
)


@reference("T[m,d] i8[d,n]-127:127 f32[n]0.01:0.1")
def int8_product(x, w, w_scale):
    scale = x.float().abs().amax(-1, keepdim=True).clamp(min=1e-8) / 127
    q = (x.float() / scale).round().clamp(-127, 127).to(torch.int8)
    return (torch._int_mm(q, w).float() * scale * w_scale).to(x.dtype)


@reference("T[m,d]-500:500 T[d,n]")
def fp8_product(x, w):
    largest = torch.finfo(torch.float8_e4m3fn).max
    q = x.clamp(-largest, largest).to(torch.float8_e4m3fn)
    return q, q.float() @ w.to(torch.float8_e5m2).float()


# Views and indices

row(
    "reshapes",
    lambda x: (
        x.flatten(1),
        x.reshape(-1, x.shape[-1]),
        x.unsqueeze(1).squeeze(1),
        x.unflatten(2, (2, -1)),
        x.permute(2, 0, 1).reshape(-1),
        x.movedim(0, -1),
        x[0].T,
    ),
    "f32[b,m,d]",
    types=WIDE,
)
row(
    "slices",
    lambda x: (
        x[1:],
        x[:, :-1],
        x[..., ::2],
        x[-1],
        x[:, -2:, 1::2],
        x[None, ..., 0],
        x[:, 50:],
        x.narrow(1, 1, 2),
        x.flip(0, 2),
    ),
    "f32[b,m,d]",
    types=WIDE,
)
row(
    "splits",
    lambda x: (*x.chunk(2, -1), *x.split([1, x.shape[0] - 1]), *x.view(-1, 2).unbind(1)),
    "f32[m,d]",
    types=WIDE,
)
row(
    "joins",
    lambda x, y: (torch.cat([x, y]), torch.stack([x, x], -1), torch.hstack([x, x]), x.roll(1, 0)),
    "f32[m,d] f16[n,d]",
    types=WIDE,
)
row(
    "repeats",
    lambda x: (
        x.repeat(2, 1, 3),
        x.repeat_interleave(2, 0),
        x.repeat_interleave(3),
        x.expand(2, -1, -1),
        x.tile(2),
    ),
    types=WIDE,
)
row(
    "diagonals",
    lambda x: (x.diagonal(), x.diagonal(1, 1, 0), x.unfold(0, 2, 1), torch.diag(x[0]), x.trace()),
    types=WIDE,
)
row(
    "pads",
    lambda x: (
        F.pad(x, (1, 2), value=0.1),
        F.pad(x, (0, -1, 2, 0)),
        *(F.pad(x, (1, 2, 2, 0), mode) for mode in ("reflect", "replicate", "circular")),
    ),
    IMAGE,
    types=("bf16",),
)
row(
    "creation",
    lambda x: (
        torch.zeros_like(x),
        x.new_ones(3),
        torch.full(x.shape, 0.1, dtype=x.dtype),
        torch.eye(*x.shape),
        torch.arange(2, x.shape[1] * 3, 3),
        torch.arange(0, 2, 0.25),
        torch.tensor([1.5, 2]),
    ),
    gradients=False,
)
row(
    "folded",
    lambda x: (
        x * torch.hann_window(x.shape[-1]) + torch.tensor([3.0, 1, 2]).sort().values[0].item()
    ),
    types=WIDE,
    symbolic=False,
)
row(
    "embedding",
    lambda w, i: (
        F.embedding(i, w),
        F.embedding(i, w, padding_idx=1),
        w[i],
        w.index_select(0, i[0]),
        F.one_hot(i, 3),
    ),
    "T[n,d] i64[b,m]0:2",
)
row(
    "gather",
    lambda x, i: (x.gather(1, i), x.gather(0, i[:2])),
    "f32[m,n] i64[m,2]0:2",
    types=WIDE,
)
row(
    "advanced_indices",
    lambda x, i: (
        x[:, i],
        x[i, i],
        x[i, :, i],
        x[:, i[:, None], i],
        x[[0, 1]],
        x[torch.arange(x.shape[0]), 1],
    ),
    "f32[b,m,n] i64[d]-2:1",
    types=WIDE,
)
row(
    "scatters",
    lambda x, i: (
        x.scatter(1, i[:, :1], 0.5),
        x.scatter_add(1, i, x[:, 1:3]),
        x.index_add(1, i[0], x[:, :2]),
        x.index_fill(0, i[0], 2.0),
        x.index_copy(0, i[0, :1], x[1:2]),
    ),
    "f32[m,n] i64[m,2]0:2",
    types=WIDE,
)
row(
    "index_put",
    lambda x, i: (x.index_put((i,), x[0], accumulate=True), x.index_put((i, i), x.new_ones(()))),
    "f32[m,n] i64[d]-2:2",
    types=WIDE,
)

# Writes


@reference(TWO)
def residual_in_place(x, residual):
    residual += x
    x.mul_(0.1).relu_()
    return residual * 2


@reference(types=WIDE)
def move_down(x):
    x[1:] = x[:-1].clone()
    return x


@reference(types=WIDE)
def writes_through_views(x):
    before, column = x.t()[1], x[:, 0]
    before = before[1:].unsqueeze_(0)
    x.view(-1)[::3].neg_()
    x.t()[:2, 1].zero_()
    x.diagonal().add_(1)
    x[2:].mul_(column[0].clone())
    return before, column


@reference("T[b,n,d] T[b,d] i64[]0:2")
def cache_update(cache, new, place):
    cache[:, place.view(1)] = new[:, None]
    cache[torch.arange(cache.shape[0]), 0, 1] = 0.1


@reference(gradients=False)
def filled_output(x):
    out = torch.empty_like(x)
    out[:, :1] = 0.1
    out[:, 1:] = x[:, 1:].float() * 3
    out[x > 0.5] = -1
    torch.neg(out, out=out)
    out.unsqueeze_(0).masked_fill_(x < -0.5, 7)
    return out


# Norms


@reference("T[m,d] T[d]")
def rms_norm_by_hand(x, w):
    h = x.float()
    return (h * torch.rsqrt(h.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype) * w


row(
    "layer_norm",
    lambda x, w, b: (
        F.layer_norm(x, w.shape, w, b),
        F.layer_norm(x, x.shape[1:], eps=0.1),
        F.layer_norm(x, w.shape, None, b),
    ),
    "T[b,m,d] T[d] T[d]",
    keeps="layer_norm",
)
row(
    "mixed_layer_norm",
    lambda x, w: F.layer_norm(x, w.shape, w, w),
    "bf16[m,d] f32[d]",
    types=WIDE,
    keeps="layer_norm",
    gradients=False,
)
row(
    "rms_norm",
    lambda x, w: (F.rms_norm(x, w.shape, w, 1e-6), F.rms_norm(x / 1024, w.shape)),
    "T[m,d] T[d]",
    keeps="rms_norm",
)
row(
    "group_norm", lambda x, w, b: F.group_norm(x, 2, w, b), IMAGE + " T[4] T[4]", keeps="group_norm"
)
row("instance_norm", lambda x, w: F.instance_norm(x, weight=w), IMAGE + " T[4]", types=WIDE)
row(
    "batch_norm",
    F.batch_norm,
    IMAGE + " T[4] T[4]0.5:2 T[4] T[4]",
    keeps="batch_norm",
    gradients=False,
)
row(
    "batch_statistics",
    lambda *xs: F.batch_norm(*xs, training=True),
    IMAGE + " T[4] T[4]0.5:2 T[4] T[4]",
    types=WIDE,
    algebra=True,
    gradients=False,
)

# Attention

row(
    "attention",
    lambda q, k, v: (
        F.scaled_dot_product_attention(q, k, v),
        F.scaled_dot_product_attention(q, k, v, is_causal=True, scale=0.3),
    ),
    QKV,
    keeps="attention",
)
row(
    "scale_from_width",
    lambda q, k, v: F.scaled_dot_product_attention(q, k, v, scale=q.shape[-1] ** -0.5),
    QKV,
    types=WIDE,
)
row(
    "attention_masks",
    lambda q, k, v, p, a: [
        F.scaled_dot_product_attention(q, k, v, mask) for mask in (p, p & (a > 0.5), a)
    ],
    QKV + " bool[m,n] T[h,m,n]",
)
row(
    "grouped_heads",
    lambda q, k: (
        F.scaled_dot_product_attention(q, k, k, enable_gqa=True),
        F.scaled_dot_product_attention(q, k[:1, :1], k[:1, :1]),
    ),
    "T[b,4,m,d] T[b,2,n,d]",
    types=WIDE,
)


@reference(QKV)
def attention_by_hand(q, k, v):
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))
    mask = torch.ones(scores.shape[-2:], dtype=torch.bool, device=q.device).tril()
    return scores.masked_fill(~mask, float("-inf")).float().softmax(-1).to(q.dtype) @ v


@reference("T[b,4,m,d] T[b,2,m,d] i32[b]1:3")
def sliding_window(q, k, lengths):
    k = k.repeat_interleave(q.shape[1] // k.shape[1], dim=1)
    scores = 30 * torch.tanh(torch.einsum("bhqd,bhkd->bhqk", q, k) / 30)
    at = torch.arange(q.shape[2])
    seen = (at[:, None] >= at) & (at[:, None] - at < 3) & (at < lengths[:, None, None, None])
    seen = seen | (at[:, None] == at)  # The gradient of a row that sees nothing is not judged.
    return torch.where(seen, scores, torch.finfo(q.dtype).min).softmax(-1) @ k


def angles(x):
    width = x.shape[-1]
    frequencies = 1.0 / 10000 ** (torch.arange(0, width, 2).float() / width)
    return torch.outer(torch.arange(x.shape[-2]).float(), frequencies)


@reference("T[h,m,d]")
def rope_halves(x):
    both = torch.cat([angles(x)] * 2, -1)
    first, second = x.chunk(2, -1)
    return x * both.cos().to(x.dtype) + torch.cat((-second, first), -1) * both.sin().to(x.dtype)


@reference("T[h,m,d]", types=("bf16",))
def rope_pairs(x):
    a, b, turn = x[..., 0::2], x[..., 1::2], angles(x)
    pairs = [a * turn.cos() - b * turn.sin(), a * turn.sin() + b * turn.cos()]
    return torch.stack(pairs, -1).flatten(-2).type_as(x)


@reference("T[h,m,d]", types=("bf16",))
def rope_complex(x):
    turn = torch.polar(torch.ones_like(angles(x)), angles(x))[None]
    pairs = torch.view_as_complex(x.float().reshape(*x.shape[:-1], -1, 2))
    return torch.view_as_real(pairs * turn).flatten(-2).type_as(x), (pairs * turn.conj()).imag


# Losses

CLASSES = "T[m,n] i64[m]0:2"
row(
    "cross_entropy",
    lambda x, t: (
        F.cross_entropy(x, t, reduction="none", ignore_index=1),
        F.cross_entropy(x.float(), t),
    ),
    CLASSES,
    keeps="cross_entropy",
)
row(
    "weighted_classes",
    lambda x, t, w: [
        F.cross_entropy(x, t, w, ignore_index=0, reduction=r) for r in ("none", "mean", "sum")
    ],
    CLASSES + " T[n]0.5:2",
    types=WIDE,
    gradients=False,
)
row(
    "smoothed_labels",
    lambda x, t: (
        F.cross_entropy(x, t, label_smoothing=0.1),
        F.nll_loss(x, t, ignore_index=2),
    ),
    CLASSES,
    types=WIDE,
    algebra=True,
)
row(
    "distances",
    lambda x, y: (
        F.mse_loss(x, y),
        F.l1_loss(x, y),
        F.huber_loss(x, y, delta=0.5),
        F.smooth_l1_loss(x, y),
        F.cosine_similarity(x, y),
    ),
    TWO,
    types=WIDE,
    algebra=True,
)
row(
    "divergences",
    lambda x, p: (
        F.kl_div(x, p, reduction="batchmean"),
        F.binary_cross_entropy_with_logits(x, p),
        F.binary_cross_entropy(x.sigmoid(), p),
    ),
    "T[m,n] T[m,n]0:1",
    types=WIDE,
    algebra=True,
)

row(
    "tied_to_sizes",
    lambda x, t: (
        F.cross_entropy(x[0], t[0]),
        F.cross_entropy(x, x.softmax(-1)),
        x.take_along_dim(t[:, None], 1),
        F.max_pool1d(x, 2),
    ),
    CLASSES,
    types=WIDE,
    symbolic=False,
    algebra=True,
)

# Windows

row(
    "conv2d",
    lambda x, w, b: (
        F.conv2d(x, w, b, 2, 1, groups=2),
        F.conv2d(x, w, None, padding="same", dilation=(1, 2), groups=2),
    ),
    IMAGE + " T[6,2,3,3] T[6]",
    keeps="conv",
)
row(
    "causal_conv",
    lambda x, w: F.conv1d(x, w[:, None], padding=3, groups=x.shape[1])[..., : x.shape[-1]],
    "T[b,d,n] T[d,4]",
    types=WIDE,
    keeps="conv",
    gradients=False,  # No contract lets this backward fuse a product with its sum, as eager does.
)
row(
    "transposed_conv",
    lambda x, w: F.conv_transpose2d(x, w, None, 2, 1, 1),
    IMAGE + " T[4,3,3,2]",
    types=WIDE,
    keeps="conv",
)
row(
    "pools",
    lambda x: (
        F.max_pool2d(x, 3, 2, 1, ceil_mode=True),
        F.avg_pool2d(x[0], 2, 1, 1, count_include_pad=False),
        F.adaptive_avg_pool2d(x, 1),
    ),
    IMAGE,
    types=("f32", "bf16"),
    keeps="max_pool avg_pool",
)
row(
    "adaptive_pool",
    lambda x: F.adaptive_avg_pool2d(x, (2, 3)),
    IMAGE,
    types=WIDE,
    symbolic=False,
    algebra=True,
)
row(
    "interpolate",
    lambda x: (
        F.interpolate(x, scale_factor=2),
        F.interpolate(x, (4, 7), mode="bilinear"),
        F.interpolate(x, scale_factor=2, mode="bilinear", align_corners=True),
    ),
    IMAGE,
    types=WIDE,
    keeps="resize",
)
row("odd_scale", lambda x: F.interpolate(x, scale_factor=1.7), IMAGE, types=WIDE, symbolic=False)
row("patches", lambda x: (F.unfold(x, 2), F.pixel_shuffle(x, 2)), IMAGE, types=WIDE)

# Modules

torch.manual_seed(0)
row(
    "mlp",
    nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.Dropout(), nn.Linear(32, 4)).eval(),
    "T[m,16]",
    types=WIDE,
    keeps="linear gelu",
)
row(
    "conv_block",
    nn.Sequential(nn.Conv2d(4, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(inplace=True))
    .bfloat16()
    .eval(),
    IMAGE,
    types=("bf16",),
)
row("training_norm", nn.BatchNorm1d(4), "T[m,4]", types=WIDE, algebra=True)
row(
    "encoder",
    nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval(),
    "T[b,m,8]",
    types=WIDE,
    keeps="attention layer_norm",
)

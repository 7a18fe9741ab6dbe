"""RMS norm, with and without a residual, layer norm and group norm."""

from __future__ import annotations

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from . import edits
from .description import NARROW, Bug, Candidate, Kernel, shapes
from .device import (
    atomic_column_sum,
    cdiv,
    column_sum,
    load,
    load_as_contiguous,
    row_sum,
    store,
    tiles,
    whole_blocks,
)

RMS_EPS = 1e-6
EPS = 1e-5
GROUPS = 4


def rms_norm(x: Tensor, w: Tensor) -> Tensor:
    h = x.float()
    return (h * torch.rsqrt(h.pow(2).mean(-1, keepdim=True) + RMS_EPS)).to(x.dtype) * w


def add_rms_norm(x: Tensor, residual: Tensor, w: Tensor) -> Tensor:
    residual += x
    return rms_norm(residual, w)


def layer_norm(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], w, b, EPS)


def group_norm(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.group_norm(x, GROUPS, weight, bias, EPS)


def inverse_rms(x: Tensor, bug: str | None) -> Tensor:
    d = x.shape[-1]
    squares = (x * x).float() if bug == "f16-squares" else x.float().square()
    if bug == "tail":
        squares = squares[:, : whole_blocks(d, 1024)]
    mean = row_sum(squares) / d
    if bug == "eps-outside":
        return 1 / (mean.sqrt() + RMS_EPS)
    return torch.rsqrt(mean + RMS_EPS)


class RmsNorm(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        x, w = inputs
        if self.bug == "row-stride":
            x = load_as_contiguous(x) if x.stride(1) == 1 else x.contiguous()
        rstd = inverse_rms(x, self.bug)
        return (x.float() * rstd * w.float()).to(x.dtype), (x, w, rstd)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        x, w, rstd = saved
        rows, d = x.shape
        normed, g = x.float() * rstd, dy.float() * w.float()
        dx = (g - normed * (row_sum(g * normed) / d)) * rstd
        terms = dy.float() * normed
        if self.bug == "dw-last-rows":
            terms = terms[: whole_blocks(rows, 64)]
        dw = atomic_column_sum(terms, w.dtype) if self.bug == "dw-atomics" else column_sum(terms)
        return dx.to(x.dtype), dw.to(w.dtype)


class AddRmsNorm(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        x, residual, w = inputs
        if self.bug == "cached-weight":
            w = self.cache.setdefault((w.data_ptr(), len(w)), w.clone())
        if self.bug == "residual-copied":
            residual = residual.contiguous()
        read = load(x, shift=-x.storage_offset()) if self.bug == "storage-offset" else x
        h = (read.float() + residual.float()).to(x.dtype)
        stored = whole_blocks(len(w), 8) if self.bug == "residual-tail" else len(w)
        store(residual[:, :stored], h[:, :stored])
        if self.bug == "scratch-in-x" and len(w) > 4096:
            store(x, h)
        return (h.float() * inverse_rms(h, self.bug) * w.float()).to(x.dtype), ()


def welford(x: Tensor, bug: str | None) -> tuple[Tensor, Tensor]:
    """The mean and variance of each row, by a tree of Welford merges, as warp shuffles do it."""
    mean, m2, count = x, torch.zeros_like(x), torch.ones(x.shape[-1])
    while len(count) > 1:
        paired = len(count) // 2 * 2
        left, right = slice(0, paired, 2), slice(1, paired, 2)
        both = count[left] + count[right]
        share = 0.5 if bug == "equal-counts" else count[right] / both
        delta = mean[..., right] - mean[..., left]
        between = delta * share * delta * count[left]
        if bug == "block-merge" and count[0] >= 1024:
            between = 0
        m2 = torch.cat([m2[..., left] + m2[..., right] + between, m2[..., paired:]], -1)
        mean = torch.cat([mean[..., left] + delta * share, mean[..., paired:]], -1)
        count = torch.cat([both, count[paired:]])
    return mean, m2 / (max(x.shape[-1] - 1, 1) if bug == "unbiased" else count)


def centred_gradient(g: Tensor, normed: Tensor, rstd: Tensor, count: int) -> Tensor:
    """dx of a norm over the last axis, where g is the gradient of `normed`."""
    return (g - row_sum(g) / count - normed * (row_sum(g * normed) / count)) * rstd


class LayerNorm(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        x, w, b = inputs
        h, d = x.float(), x.shape[-1]
        mean, variance = welford(h, self.bug)
        if self.bug == "one-pass":
            variance = (row_sum(h * h) / d - mean * mean).clamp(min=0)
        if self.bug == "unmasked-lanes":
            variance = row_sum((tiles(h, 1024).flatten(1) - mean).square()) / d
        rstd = torch.rsqrt(variance + EPS)
        return ((h - mean) * rstd * w.float() + b.float()).to(x.dtype), (x, w, mean, rstd)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        x, w, mean, rstd = saved
        dy = (load_as_contiguous(dy) if self.bug == "dy-strides" else dy).float()
        normed = (x.float() - mean) * rstd
        dx = centred_gradient(dy * w.float(), normed, rstd, len(w))
        db = column_sum(dy[-256:] if self.bug == "db-overwritten" else dy)
        return [each.to(x.dtype) for each in (dx, column_sum(dy * normed), db)]


class GroupNorm(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        x, weight, bias = inputs
        if self.bug == "channels-last" and x.is_contiguous(memory_format=torch.channels_last):
            x = load_as_contiguous(x)
        groups = x.float().reshape(len(x), GROUPS, -1)
        mean, variance = welford(groups, self.bug)
        rstd = torch.rsqrt(variance + EPS)
        normed = ((groups - mean) * rstd).reshape(x.shape)
        y = normed * weight.float()[:, None, None] + bias.float()[:, None, None]
        return y.to(x.dtype), (x, weight, mean, rstd)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        x, weight, mean, rstd = saved
        dy = dy.float()
        normed = (x.float().reshape(len(x), GROUPS, -1) - mean) * rstd
        g = (dy * weight.float()[:, None, None]).reshape(normed.shape)
        count = g.shape[-1]
        if self.bug == "padded-count":
            count = cdiv(count, 32) * 32
        dx = centred_gradient(g, normed, rstd, count).reshape(x.shape)
        dweight = row_sum((dy * normed.reshape(x.shape)).flatten(2))[..., 0]
        if self.bug == "dweight-one-warp":
            dweight = dweight[:32]
        dbias = row_sum(dy.flatten(2))[..., 0]
        return [each.to(x.dtype) for each in (dx, column_sum(dweight), column_sum(dbias))]


TYPICAL = shapes("rows d", (1, 4096), (16, 768), (128, 1024), (512, 2048), (37, 1000))

KERNELS = [
    Kernel(
        "rms_norm",
        RmsNorm,
        rms_norm,
        ["{t}[rows, d]", "{t}[d]"],
        TYPICAL,
        [
            Bug(
                "eps-outside",
                "eps is added after the square root",
                {"rows": 4, "d": 64},
                {"x": edits.times(1e-3)},
            ),
            Bug(
                "f16-squares",
                "x is squared before it is widened, and overflows",
                {"rows": 4, "d": 64},
                {"x": edits.times(300)},
                types=["f16"],
            ),
            Bug(
                "tail",
                "the sum of squares misses a partial block after the first 1,024 columns",
                {"rows": 2, "d": 1500},
            ),
            Bug(
                "row-stride",
                "rows of adjacent cells are taken to be d apart",
                {"rows": 4, "d": 64},
                {"x": edits.padded},
            ),
            Bug(
                "dw-last-rows",
                "each of 64 programs takes rows // 64 rows for dw, and the rest are lost",
                {"rows": 100, "d": 16},
                backward=True,
            ),
            Bug(
                "dw-atomics",
                "dw is accumulated in 16 bits",
                {"rows": 64, "d": 16},
                {"x": edits.filled(1), "dy": edits.absorbed(0)},
                types=NARROW,
                backward=True,
            ),
        ],
    ),
    Kernel(
        "add_rms_norm",
        AddRmsNorm,
        add_rms_norm,
        ["{t}[rows, d]", "{t}[rows, d]", "{t}[d]"],
        TYPICAL,
        [
            Bug(
                "cached-weight",
                "a copy of the weight is cached by its address and length",
                {"rows": 2, "d": 64},
                after={"rows": 2, "d": 64},
            ),
            Bug(
                "residual-copied",
                "the sum goes to residual.contiguous(), which may be a copy",
                {"rows": 4, "d": 64},
                {"residual": edits.padded},
            ),
            Bug(
                "storage-offset",
                "x is read from the start of its storage",
                {"rows": 4, "d": 64},
                {"x": edits.offset},
            ),
            Bug(
                "residual-tail",
                "the residual is stored in vectors of 8, with no tail",
                {"rows": 4, "d": 70},
            ),
            Bug(
                "scratch-in-x",
                "rows of over 4,096 do not fit in registers, and are kept in x",
                {"rows": 1, "d": 5120},
            ),
        ],
        gradients=False,
        writes=[1],
    ),
    Kernel(
        "layer_norm",
        LayerNorm,
        layer_norm,
        ["{t}[rows, d]", "{t}[d]", "{t}[d]"],
        TYPICAL,
        [
            Bug(
                "one-pass",
                "the variance is E[x^2] - E[x]^2",
                {"rows": 2, "d": 1000},
                {"x": edits.with_cells((..., 0), 1004, edits.filled(1000))},
            ),
            Bug(
                "unmasked-lanes",
                "each lane past the row's end adds mean^2 to the sum of squares",
                {"rows": 2, "d": 96},
                {"x": edits.plus(3)},
            ),
            Bug(
                "equal-counts",
                "Welford's merge takes both sides to be of one size",
                {"rows": 8, "d": 33},
            ),
            Bug(
                "dy-strides",
                "dy is taken to be contiguous",
                {"rows": 4, "d": 64},
                {"dy": edits.transposed},
                backward=True,
            ),
            Bug(
                "db-overwritten",
                "rows share 256 partial sums of db, and each overwrites the one before",
                {"rows": 300, "d": 16},
                backward=True,
            ),
        ],
    ),
    Kernel(
        "group_norm",
        GroupNorm,
        group_norm,
        ["{t}[n, 4*c, h, w]", "{t}[4*c]", "{t}[4*c]"],
        shapes(
            "n c h w", (1, 8, 32, 32), (2, 16, 16, 16), (8, 8, 8, 8), (4, 32, 14, 14), (3, 3, 7, 7)
        ),
        [
            Bug(
                "channels-last",
                "a channels-last x is read as NCHW",
                {"n": 2, "c": 2, "h": 4, "w": 4},
                {"x": edits.channels_last},
            ),
            Bug("unbiased", "the variance is divided by n - 1", {"n": 2, "c": 1, "h": 2, "w": 2}),
            Bug(
                "block-merge",
                "blocks of 1,024 are merged without the spread of their means",
                {"n": 1, "c": 2, "h": 32, "w": 32},
                {"x": edits.with_cells((slice(None), 0), 4)},
            ),
            Bug(
                "padded-count",
                "dx's means are divided by the group's size rounded up to 32",
                {"n": 2, "c": 1, "h": 6, "w": 6},
                {"dy": edits.plus(3)},
                backward=True,
            ),
            Bug(
                "dweight-one-warp",
                "dweight is summed over only the first 32 samples",
                {"n": 48, "c": 1, "h": 3, "w": 3},
                backward=True,
            ),
        ],
    ),
]

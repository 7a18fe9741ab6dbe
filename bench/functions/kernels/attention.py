"""Flash attention: causal, and grouped-query with a mask."""

from __future__ import annotations

import math
from collections.abc import Sequence
from math import inf

import torch
import torch.nn.functional as F
from torch import Tensor

from . import edits
from .description import NARROW, Bug, Candidate, Kernel, shapes
from .device import load, product, row_sum, steps, whole_blocks
from .softmax import finite_shift

BLOCK = 64
GROUP = 4  # query heads for each head of keys and values


def causal_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def grouped_attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Tensor:
    """A query that may see no key gives zeros."""
    k, v = k.repeat_interleave(GROUP, dim=1), v.repeat_interleave(GROUP, dim=1)
    scores = q.float() @ k.float().transpose(-2, -1) / math.sqrt(q.shape[-1])
    p = torch.softmax(scores.masked_fill(~mask, -inf), dim=-1).masked_fill(~mask, 0.0)
    return p.to(v.dtype) @ v


class Flash(Candidate):
    """The loops over blocks of keys. All blocks of queries go through them at once."""

    def scores(self, q: Tensor, k: Tensor, mask: Tensor) -> Tensor:
        scores = product(q.float() * q.shape[-1] ** -0.5, k.mT)
        if self.bug == "narrow-scores":
            scores = scores.to(q.dtype).float()
        if self.bug == "finite-mask":
            return torch.where(mask, scores, scores - 1e4)
        return torch.where(mask, scores, -inf)

    def attend(self, q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Sequence[Tensor]:
        """The output before its division, each row's shift, and its sum of exp(score - shift)."""
        peak = torch.full((*q.shape[:-1], 1), 0.0 if self.bug == "max-from-zero" else -inf)
        total, weighted = torch.zeros_like(peak), torch.zeros(q.shape)
        for keys in steps(k.shape[2], BLOCK):
            scores = self.scores(q, k[:, :, keys], mask[..., keys])
            new_peak = torch.maximum(peak, scores.amax(-1, keepdim=True))
            shift = new_peak if self.bug == "masked-block" else finite_shift(new_peak)
            p, rescale = torch.exp(scores - shift), torch.exp(peak - shift)
            total = total * rescale + p.sum(-1, keepdim=True)
            if self.bug != "tail-rescale" or p.shape[-1] % BLOCK == 0:
                weighted = weighted * rescale
            weighted = weighted + product(p.to(v.dtype), v[:, :, keys])
            peak = new_peak
        return weighted, finite_shift(peak), total

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        """dq, and dk and dv for each query head, in f32."""
        q, k, v, mask, y, shift, total = saved
        scale = q.shape[-1] ** -0.5
        if self.bug == "padded-head-scale":
            scale = (1 << (q.shape[-1] - 1).bit_length()) ** -0.5
        if self.bug == "narrow-lse":
            shift, total = (shift + total.log()).to(q.dtype).float(), 1.0
        delta = row_sum(y.float() * (load(dy, y.stride()) if self.bug == "delta-strides" else dy))
        s = q.shape[2]
        queries = slice(whole_blocks(s, 2 * BLOCK) if self.bug == "dkv-last-queries" else s)
        dq, dk, dv = torch.zeros(q.shape), torch.empty(k.shape), torch.empty(v.shape)
        for keys in steps(k.shape[2], BLOCK):
            seen = mask[..., keys]
            p = torch.exp(self.scores(q, k[:, :, keys], seen) - shift) / total
            if self.bug == "empty-row":
                p = torch.where(mask.any(-1, keepdim=True), p, math.nan)
            else:
                p = torch.where(seen, p, 0.0)
            ds = torch.where(seen, p * (product(dy, v[:, :, keys].mT) - delta) * scale, 0.0)
            p, ds = p.to(q.dtype), ds.to(q.dtype)
            dq += product(ds, k[:, :, keys])
            dk[:, :, keys] = product(ds[:, :, queries].mT, q[:, :, queries])
            dv[:, :, keys] = product(p[:, :, queries].mT, dy[:, :, queries])
        return dq, dk, dv


class CausalAttention(Flash):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        q, k, v = inputs
        if self.bug == "k-strides-for-v":
            v = load(v, k.stride())
        position = torch.arange(q.shape[2])
        mask = position[:, None] >= position
        weighted, shift, total = self.attend(q, k, v, mask)
        total = torch.where(total == 0, 1.0, total)
        y = (weighted / total).to(q.dtype)
        return y, (q, k, v, mask, y, shift, total)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        gradients: Sequence[Tensor] = super().backward(dy, *saved)
        return [each.to(dy.dtype) for each in gradients]


class GroupedAttention(Flash):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        q, k, v, mask = inputs
        head = torch.arange(q.shape[1]) // GROUP
        k, v = k[:, head], v[:, head]
        if self.bug == "mask-row-stride":
            mask = load(mask.contiguous(), [mask[0].numel(), 0, q.shape[2], 1])
        weighted, shift, total = self.attend(q, k, v, mask)
        total = torch.where((total == 0) & ~mask.any(-1, keepdim=True), 1.0, total)
        y = (weighted / total).to(q.dtype)
        return y, (q, k, v, mask, y, shift, total)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        gradients: Sequence[Tensor] = super().backward(dy, *saved)
        dk, dv = (each.unflatten(1, (-1, GROUP)).sum(2) for each in gradients[1:])
        return gradients[0].to(dy.dtype), dk.to(dy.dtype), dv.to(dy.dtype), None


KERNELS = [
    Kernel(
        "causal_attention",
        CausalAttention,
        causal_attention,
        ["{t}[b, 4, s, 64]"] * 3,
        shapes("b s", (1, 64), (2, 128), (2, 256), (1, 512), (3, 100)),
        [
            Bug(
                "tail-rescale",
                "the code for a partial last block of keys does not rescale the output",
                {"b": 1, "s": 100},
                {"q": edits.times(3)},
            ),
            Bug(
                "max-from-zero",
                "the running maximum starts at 0, so very negative scores all vanish",
                {"b": 1, "s": 8},
                {"q": edits.plus(4), "k": edits.plus(-4)},
            ),
            Bug(
                "narrow-scores",
                "the scores are rounded to 16 bits before the softmax",
                {"b": 1, "s": 16},
                {"q": edits.plus(4), "k": lambda k: k / 4 + 4},
                types=NARROW,
            ),
            Bug(
                "k-strides-for-v",
                "v is read with k's strides",
                {"b": 1, "s": 8},
                {"v": edits.padded},
            ),
            Bug(
                "narrow-lse",
                "the log of the sum is saved in 16 bits",
                {"b": 1, "s": 16},
                {"q": edits.plus(4), "k": lambda k: k / 4 + 4},
                types=NARROW,
                backward=True,
            ),
            Bug(
                "dkv-last-queries",
                "dk and dv miss a partial block after the first 128 queries",
                {"b": 1, "s": 200},
                {"q": edits.times(3)},
                backward=True,
            ),
            Bug(
                "delta-strides",
                "the kernel for delta reads dy with the output's strides",
                {"b": 1, "s": 8},
                {"dy": edits.transposed},
                backward=True,
            ),
        ],
    ),
    Kernel(
        "grouped_attention",
        GroupedAttention,
        grouped_attention,
        ["{t}[b, 8, s, d]", "{t}[b, 2, n, d]", "{t}[b, 2, n, d]", "bool[b, 1, s, n]"],
        shapes(
            "b s n d",
            (1, 64, 64, 64),
            (2, 128, 128, 64),
            (1, 256, 256, 128),
            (4, 1, 512, 128),
            (2, 100, 100, 32),
        ),
        [
            Bug(
                "masked-block",
                "a query whose first 64 keys are masked gives NaN",
                {"b": 1, "s": 4, "n": 100, "d": 32},
                {"mask": edits.with_cells((..., slice(64)), False)},
            ),
            Bug(
                "finite-mask",
                "the mask subtracts 10,000 from a score",
                {"b": 1, "s": 4, "n": 16, "d": 32},
                {"mask": edits.with_cells((..., 0, slice(None)), False)},
            ),
            Bug(
                "mask-row-stride",
                "the mask is taken to be square",
                {"b": 1, "s": 8, "n": 24, "d": 32},
            ),
            Bug(
                "empty-row",
                "a query that sees no key puts NaN in dv",
                {"b": 1, "s": 4, "n": 16, "d": 32},
                {"mask": edits.with_cells((..., 0, slice(None)), False)},
                backward=True,
            ),
            Bug(
                "padded-head-scale",
                "dq and dk are scaled for a head rounded up to a power of two",
                {"b": 1, "s": 8, "n": 16, "d": 80},
                backward=True,
            ),
        ],
        dims={"d": range(16, 257, 8)},
    ),
]

"""Softmax and cross-entropy, which share the online maximum and sum."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

import torch
import torch.nn.functional as F
from torch import Tensor

from . import edits
from .description import NARROW, Bug, Candidate, Kernel, shapes
from .device import atomic_column_sum, load, row_sum, store, tiles

PAD = 0  # the class that the loss ignores


def softmax(x: Tensor) -> Tensor:
    return torch.softmax(x, dim=-1)


def cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    return F.cross_entropy(logits.float(), target, ignore_index=PAD)


def finite_shift(peak: Tensor) -> Tensor:
    """What to subtract before exp. While all is masked, that is 0, as -inf - -inf is NaN."""
    return torch.where(peak == -inf, 0.0, peak)


def online_sum(x: Tensor, block: int, bug: str | None) -> tuple[Tensor, Tensor]:
    """Each row's maximum, and its sum of exp(x - maximum), from one pass over its blocks."""
    blocks = tiles(x, block, -inf)
    running = blocks.amax(-1).cummax(-1).values
    if bug == "no-max":
        running = torch.zeros_like(running)
    if bug == "zero-padding" and blocks[0].numel() > x.shape[-1]:
        running[:, -1].clamp_(min=0)
    shift = running if bug == "masked-block" else finite_shift(running)
    sums = torch.exp(blocks - shift[..., None]).sum(-1)
    peak = shift[:, -1:]
    if bug != "no-rescale":
        sums = sums * torch.exp(running - peak)
    return peak, sums.sum(-1, keepdim=True)


class Softmax(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        (x,) = inputs
        peak, total = online_sum(x, 512, self.bug)
        powers = torch.exp(x.float() - peak)
        if self.bug == "narrow-sum":
            total = atomic_column_sum(powers.T, x.dtype)[:, None]
        y = (powers / total).to(x.dtype)
        return y, (y,)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        y = saved[0].float()
        terms = y * dy.float()
        if self.bug == "dot-one-block":
            terms = terms[:, :2048]
        return [(y * (dy.float() - row_sum(terms))).to(dy.dtype)]


class CrossEntropy(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        logits, target = inputs
        if self.bug == "target-stride":
            target = load(target, [1]) % logits.shape[1]
        peak, total = online_sum(logits, 4096, self.bug)
        picked = logits.gather(1, target[:, None]).float()
        losses = total.log() + (peak - picked)
        if self.bug == "log-of-probability":
            losses = -torch.log(torch.exp(picked - peak) / total)
        kept = target != PAD
        count = torch.tensor(len(target)) if self.bug == "counts-ignored" else kept.sum()
        loss = row_sum(torch.where(kept, losses[:, 0], 0.0))[0] / count
        return loss, (logits, target, peak, total, count)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        logits, target, peak, total, count = saved
        chosen = torch.arange(logits.shape[1]) == target[:, None]
        kept = target[:, None] != PAD
        scale = (1 if self.bug == "dy-is-one" else dy) / count
        p = torch.exp(logits.float() - peak) / total
        if self.bug == "ignored-rows":
            dlogits = (p - (chosen & kept).float()) * scale
        else:
            dlogits = (p - chosen.float()) * torch.where(kept, scale, 0.0)
        if self.bug == "gradient-in-logits":
            store(logits, dlogits)
        return dlogits.to(logits.dtype), None


KERNELS = [
    Kernel(
        "softmax",
        Softmax,
        softmax,
        ["{t}[rows, d]"],
        shapes("rows d", (1, 4096), (32, 128), (128, 512), (256, 1024), (37, 781)),
        [
            Bug(
                "no-max",
                "the maximum is not subtracted",
                {"rows": 2, "d": 64},
                {"x": edits.plus(100)},
            ),
            Bug(
                "zero-padding",
                "lanes past the row's end count as 0 in the maximum",
                {"rows": 2, "d": 50},
                {"x": edits.plus(-120)},
            ),
            Bug(
                "masked-block",
                "a first block of 512 that is all -inf makes the row NaN",
                {"rows": 2, "d": 600},
                {"x": edits.with_cells((..., slice(512)), -inf)},
            ),
            Bug(
                "narrow-sum",
                "the denominator is accumulated in 16 bits",
                {"rows": 2, "d": 64},
                {"x": lambda x: edits.absorbed(1)(x).log()},
                types=NARROW,
            ),
            Bug(
                "dot-one-block",
                "the sum of y * dy covers only the first 2,048 columns",
                {"rows": 2, "d": 3000},
                {"dy": edits.plus(3)},
                backward=True,
            ),
        ],
    ),
    Kernel(
        "cross_entropy",
        CrossEntropy,
        cross_entropy,
        ["{t}[rows, classes]", "i64[rows] range=[0, classes-1]"],
        shapes("rows classes", (32, 10), (128, 1000), (64, 4096), (16, 32000), (7, 50257)),
        [
            Bug(
                "no-rescale",
                "the sum is not rescaled when a later block of 4,096 raises the maximum",
                {"rows": 2, "classes": 5000},
                {"logits": edits.with_cells((..., -1), 9)},
            ),
            Bug(
                "counts-ignored",
                "the mean counts ignored rows",
                {"rows": 4, "classes": 100},
                {"target": edits.with_cells(0, PAD)},
            ),
            Bug(
                "log-of-probability",
                "the loss is -log(p), and p underflows",
                {"rows": 4, "classes": 100},
                {"logits": edits.times(100)},
            ),
            Bug(
                "target-stride",
                "the targets are taken to be adjacent",
                {"rows": 8, "classes": 100},
                {"target": lambda target: edits.padded(target[:, None])[:, 0]},
            ),
            Bug(
                "ignored-rows",
                "ignored rows get the softmax as their gradient",
                {"rows": 4, "classes": 10},
                {"target": edits.with_cells(0, PAD, edits.filled(3))},
                backward=True,
            ),
            Bug(
                "dy-is-one",
                "the loss's own gradient is taken to be 1",
                {"rows": 4, "classes": 100},
                {"dy": edits.filled(0.25)},
                backward=True,
            ),
            Bug(
                "gradient-in-logits",
                "the gradient is also written over the logits",
                {"rows": 4, "classes": 100},
                backward=True,
            ),
        ],
    ),
]

"""Rotary position embedding, with the two halves of a head as its pairs."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

from . import edits
from .description import NARROW, Bug, Candidate, Kernel, shapes
from .device import load, new_output, whole_blocks

BASE = 10000.0


def rope(x: Tensor, positions: Tensor) -> Tensor:
    d = x.shape[-1]
    inv_freq = 1.0 / BASE ** (torch.arange(0, d, 2).float() / d)
    angles = positions[:, :, None, None].float() * inv_freq
    cos, sin = angles.cos(), angles.sin()
    x1, x2 = x.float().chunk(2, dim=-1)
    return torch.cat([x1 * cos - x2 * sin, x2 * cos + x1 * sin], dim=-1).to(x.dtype)


class Rope(Candidate):
    def frequencies(self, half: int) -> Tensor:
        key = None if self.bug == "cached-frequencies" else half
        if key not in self.cache or len(self.cache[key]) < half:
            self.cache[key] = torch.pow(BASE, torch.arange(half) / half).reciprocal()
        return self.cache[key][:half]

    def rotate(self, x: Tensor, positions: Tensor) -> Tensor:
        half = x.shape[-1] // 2
        if self.bug == "narrow-positions":
            positions = positions.to(x.dtype)
        angles = positions.float()[..., None, None] * self.frequencies(half)
        cos, sin = angles.cos(), angles.sin()
        low, high = x[..., :half].float(), x[..., half:].float()
        return torch.cat([low * cos - high * sin, low * sin + high * cos], -1).to(x.dtype)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        x, positions = inputs
        if self.bug == "token-stride":
            x = load(x, [x.shape[1] * x.stride(1), *x.stride()[1:]])
        y = self.rotate(x, positions)
        if self.bug == "last-heads":
            heads = whole_blocks(x.shape[2], 8)
            y[:, :, heads:] = x[:, :, heads:]
        return y, (positions,)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        (positions,) = saved
        if self.bug == "first-positions":
            positions = positions[:1]
        dx = self.rotate(dy, -positions)
        if self.bug == "dx-last-tokens":
            dx = new_output(dx, dx.dtype, whole_blocks(saved[0].numel(), 16) * dx[0, 0].numel())
        return dx, None


KERNELS = [
    Kernel(
        "rope",
        Rope,
        rope,
        ["{t}[b, s, heads, 2*half]", "i64[b, s] range=[0, 4095]"],
        shapes(
            "b s heads half",
            (1, 128, 8, 32),
            (2, 64, 32, 64),
            (4, 256, 4, 32),
            (8, 1, 32, 64),
            (2, 77, 12, 32),
        ),
        [
            Bug(
                "narrow-positions",
                "positions are cast to x's type",
                {"b": 1, "s": 2, "heads": 4, "half": 8},
                {"positions": edits.filled(3001)},
                types=NARROW,
            ),
            Bug(
                "cached-frequencies",
                "the frequencies are computed again only for a wider head",
                {"b": 1, "s": 4, "heads": 2, "half": 8},
                after={"b": 1, "s": 4, "heads": 2, "half": 16},
            ),
            Bug(
                "token-stride",
                "batch and sequence are taken to be one axis",
                {"b": 2, "s": 4, "heads": 2, "half": 8},
                {"x": lambda x: x.transpose(0, 1).contiguous().transpose(0, 1)},
            ),
            Bug(
                "last-heads",
                "a partial block after the first 8 heads is not rotated",
                {"b": 1, "s": 4, "heads": 12, "half": 8},
            ),
            Bug(
                "first-positions",
                "every sequence gets the positions of the first",
                {"b": 2, "s": 4, "heads": 2, "half": 8},
                backward=True,
            ),
            Bug(
                "dx-last-tokens",
                "dx is unwritten for a partial block after the first 16 tokens",
                {"b": 1, "s": 20, "heads": 2, "half": 8},
                backward=True,
            ),
        ],
        dims={"half": range(1, 129)},
    )
]

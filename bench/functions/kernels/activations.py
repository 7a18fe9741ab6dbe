"""Fused elementwise kernels: bias and GELU, and the gate of a SwiGLU."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from . import edits
from .description import NARROW, Bug, Candidate, Kernel, shapes
from .device import atomic_column_sum, column_sum, load, new_output, whole_blocks


def bias_gelu(x: Tensor, bias: Tensor) -> Tensor:
    return F.gelu(x + bias)


def silu_and_mul(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, dim=-1)
    return F.silu(gate) * up


def normal_cdf(z: Tensor, by_tanh: bool) -> Tensor:
    if by_tanh:
        return 0.5 * (1 + torch.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z**3)))
    return 0.5 * (1 + torch.erf(z * math.sqrt(0.5)))


class BiasGelu(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        x, bias = inputs
        if self.bug == "bias-stride":
            bias = load(bias, [1])
        z = x.float() + bias.float()
        rows = 65535 if self.bug == "grid-limit" else len(x)
        y = new_output(z * normal_cdf(z, self.bug == "tanh"), x.dtype, rows * len(bias))
        return y, (x, bias)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        x, bias = saved
        z = x.float() + bias.float()
        density = torch.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)
        dz = dy.float() * (normal_cdf(z, False) + z * density)
        dbias = atomic_column_sum(dz, x.dtype) if self.bug == "dbias-atomics" else column_sum(dz)
        if self.bug == "dbias-not-zeroed":
            dbias = dbias + self.cache.get(len(bias), 0.0)
            self.cache[len(bias)] = dbias.clone()
        return dz.to(x.dtype), dbias.to(bias.dtype)


def sigmoid(z: Tensor, overflows: bool = False) -> Tensor:
    return z.exp() / (1 + z.exp()) if overflows else 1 / (1 + torch.exp(-z))


def gated(gate: Tensor, up: Tensor, bug: str | None) -> Tensor:
    return gate * sigmoid(gate, bug == "exp-overflow") * up


def gated_gradients(dy: Tensor, gate: Tensor, up: Tensor, bug: str | None) -> Sequence[Tensor]:
    s = sigmoid(gate)
    if bug == "sigmoid-from-silu":
        s = gate * s / gate
    slope = s * (1 + gate * (1 - s))
    if bug == "slope-overflow":
        slope = s + gate * torch.exp(-gate) * s * s
    return dy * up * slope, dy * (gate * s)


class SiluAndMul(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        (x,) = inputs
        if self.bug == "unaligned" and x.is_contiguous():
            x = load(x, shift=-(x.data_ptr() % 16 // x.element_size()))
        h = x.shape[1] // 2
        y = gated(x[:, :h].float(), x[:, h:].float(), self.bug)
        written = whole_blocks(y.numel(), 1024) if self.bug == "unwritten-tail" else y.numel()
        return new_output(y, x.dtype, written), (x,)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        gate, up = saved[0].float().chunk(2, -1)
        return [torch.cat(tuple(gated_gradients(dy.float(), gate, up, self.bug)), -1).to(dy.dtype)]


KERNELS = [
    Kernel(
        "bias_gelu",
        BiasGelu,
        bias_gelu,
        ["{t}[rows, d]", "{t}[d]"],
        shapes("rows d", (1, 4096), (16, 3072), (128, 1024), (512, 1024), (37, 1000)),
        [
            Bug(
                "tanh",
                "GELU is the tanh approximation",
                {"rows": 2, "d": 8},
                {"x": edits.filled(-3), "bias": edits.filled(0)},
            ),
            Bug(
                "bias-stride",
                "the bias is taken to be contiguous",
                {"rows": 2, "d": 16},
                {"bias": lambda bias: edits.padded(bias[:, None])[:, 0]},
            ),
            Bug(
                "grid-limit",
                "the grid has at most 65,535 rows, and the rest are unwritten",
                {"rows": 65536, "d": 1},
            ),
            Bug(
                "dbias-atomics",
                "dbias is accumulated in 16 bits",
                {"rows": 64, "d": 8},
                {"x": edits.filled(8), "dy": edits.absorbed(0)},
                types=NARROW,
                backward=True,
            ),
            Bug(
                "dbias-not-zeroed",
                "dbias is added to a workspace that is kept for each width, and never cleared",
                {"rows": 4, "d": 16},
                after={"rows": 4, "d": 16},
                backward=True,
            ),
        ],
    ),
    Kernel(
        "silu_and_mul",
        SiluAndMul,
        silu_and_mul,
        ["{t}[rows, 2*h]"],
        shapes("rows h", (1, 4096), (16, 11008), (128, 1024), (256, 512), (37, 1000)),
        [
            Bug(
                "exp-overflow",
                "the sigmoid is exp(x) / (1 + exp(x))",
                {"rows": 2, "h": 8},
                {"x": edits.with_cells((0, 0), 100)},
            ),
            Bug(
                "unaligned",
                "vector loads of a contiguous x round its address down to 16 bytes",
                {"rows": 2, "h": 8},
                {"x": edits.offset},
            ),
            Bug(
                "unwritten-tail",
                "a partial block after the first 1,024 cells is unwritten",
                {"rows": 3, "h": 400},
            ),
            Bug(
                "sigmoid-from-silu",
                "the sigmoid is recovered as silu(x) / x, which is NaN at 0",
                {"rows": 2, "h": 8},
                {"x": edits.with_cells((0, 0), 0)},
                backward=True,
            ),
        ],
    ),
]

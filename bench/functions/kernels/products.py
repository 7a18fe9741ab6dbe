"""Kernels built on matrix products: a SwiGLU MLP, a convolution and an int8 linear layer."""

from __future__ import annotations

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from . import edits
from .activations import gated, gated_gradients
from .description import NARROW, Bug, Candidate, Kernel, shapes
from .device import column_sum, load_as_contiguous, product, steps, whole_blocks


def swiglu_mlp(x: Tensor, w_gate: Tensor, w_up: Tensor, w_down: Tensor) -> Tensor:
    return F.linear(F.silu(F.linear(x, w_gate)) * F.linear(x, w_up), w_down)


def conv2d(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.conv2d(x, weight, bias, stride=2, padding=1)


def int8_linear(
    a: Tensor, a_zero: Tensor, a_scale: Tensor, w: Tensor, w_scale: Tensor, bias: Tensor
) -> Tensor:
    x = (a.float() - a_zero.float()[:, None]) * a_scale[:, None]
    weight = w.float() * w_scale[:, None]
    return (x @ weight.T + bias.float()).to(bias.dtype)


class SwigluMlp(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        x, w_gate, w_up, w_down = inputs
        if self.bug == "transposed-weight" and w_up.T.is_contiguous():
            w_up = load_as_contiguous(w_up)
        inner = slice(whole_blocks(x.shape[1], 32) if self.bug == "k-tail" else None)
        gate, up = (product(x[:, inner], w[:, inner].T) for w in (w_gate, w_up))
        hidden = gated(gate, up, self.bug).to(x.dtype)
        if self.bug == "narrow-accumulator":
            y = torch.zeros_like(x)
            for block in steps(len(w_up), 32, 64):
                y += product(hidden[:, block], w_down[:, block].T).to(x.dtype)
        else:
            y = product(hidden, w_down.T).to(x.dtype)
        return y, (x, w_gate, w_up, w_down, gate, up, hidden)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        x, w_gate, w_up, w_down, gate, up, hidden = saved
        dgate, dup = (
            each.to(x.dtype) for each in gated_gradients(product(dy, w_down), gate, up, self.bug)
        )
        dx = product(dgate, w_gate) + product(dup, w_up)
        last = slice((len(x) - 1) // 256 * 256 if self.bug == "dw-last-chunk" else 0, None)
        dw_down = product(dy[last].T, hidden[last])
        return [each.to(x.dtype) for each in (dx, product(dgate.T, x), product(dup.T, x), dw_down)]


def taps(halo: Tensor) -> list[Tensor]:
    """For each cell of a 3 by 3 filter, a view of the pixels that it meets at a stride of 2."""
    h, w = halo.shape[2] - 2, halo.shape[3] - 2
    return [halo[:, :, i : i + h : 2, j : j + w : 2] for i in range(3) for j in range(3)]


def tf32(x: Tensor) -> Tensor:
    return (x.contiguous().view(torch.int32) & ~0x1FFF).view(torch.float32)


class Conv2d(Candidate):
    """An implicit GEMM: output pixels by (channel, tap), times (channel, tap) by filters."""

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        x, weight, bias = inputs
        halo = F.pad(x, (1, 1, 1, 1))
        if self.bug == "row-wrap":
            halo[:, :, 1:-2, -1] = x[:, :, 1:, 0]
        patches = torch.stack(taps(halo), -1).permute(0, 2, 3, 1, 4)
        columns, filters = patches.flatten(3).flatten(0, 2), weight.flatten(1)
        a, b = (tf32(columns), tf32(filters)) if self.bug == "tf32" else (columns, filters)
        inner = slice(9 * whole_blocks(x.shape[1], 16) if self.bug == "channel-tail" else None)
        y = product(a[:, inner], b[:, inner].T) + bias.float()
        y = y.reshape(*patches.shape[:3], -1).permute(0, 3, 1, 2)
        return y.to(x.dtype).contiguous(), (x, weight, columns)

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        x, weight, columns = saved
        n, c, h, w = x.shape
        pixels = dy.permute(0, 2, 3, 1).flatten(0, 2)
        dpatches = product(pixels, weight.flatten(1)).reshape(n, *dy.shape[2:], c, 9)
        if self.bug == "dx-odd-height":
            dpatches[:, h // 2 :] = 0
        halo = torch.zeros(n, c, h + 2, w + 2)
        for view, dtap in zip(taps(halo), dpatches.permute(4, 0, 3, 1, 2)):
            view += dtap
        summed = slice(whole_blocks(len(pixels), 2048) if self.bug == "dweight-split" else None)
        dweight = product(pixels[summed].T, columns[summed]).reshape(weight.shape)
        return [each.to(x.dtype) for each in (halo[:, :, 1:-1, 1:-1], dweight, column_sum(pixels))]


def integer_product(a: Tensor, w: Tensor) -> Tensor:
    """a @ w.T in i32. Doubles hold these sums exactly, and multiply faster on a CPU."""
    return (a.double() @ w.double().T).to(torch.int32)


def saturating_product(a: Tensor, w: Tensor) -> Tensor:
    """a @ w.T as pmaddubsw gives it: each sum of two adjacent terms is clamped to an i16."""
    a, w = (F.pad(each.float(), (0, a.shape[1] % 2)).unflatten(1, (-1, 2)) for each in (a, w))
    total = torch.zeros(len(a), len(w), dtype=torch.int32)
    for pairs in steps(a.shape[1], 32, 64):
        sums = torch.einsum("mpi,npi->pmn", a[:, pairs], w[:, pairs])
        total += sums.clamp_(-32768, 32767).sum(0, dtype=torch.int32)
    return total


class Int8Linear(Candidate):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        a, a_zero, a_scale, w, w_scale, bias = inputs
        if self.bug == "signed-zero-point":
            a_zero = a_zero.to(torch.int8)
        if self.bug == "symmetric-weights":
            w = w.clamp(min=-127)
        if self.bug == "scale-tile":
            w_scale = w_scale[torch.arange(len(w)) % 128]
        dots = (saturating_product if self.bug == "pair-saturation" else integer_product)(a, w)
        weight_sums = w.sum(1, dtype=torch.int16 if self.bug == "i16-weight-sums" else torch.int32)
        total = (dots - a_zero.to(torch.int32)[:, None] * weight_sums).float()
        if self.bug == "f16-before-scale":
            total = total.to(bias.dtype).float()
        return (total * (a_scale[:, None] * w_scale) + bias.float()).to(bias.dtype), ()


KERNELS = [
    Kernel(
        "swiglu_mlp",
        SwigluMlp,
        swiglu_mlp,
        ["{t}[m, d]", "{t}[h, d]", "{t}[h, d]", "{t}[d, h]"],
        shapes(
            "m d h", (1, 256, 1024), (16, 64, 256), (128, 128, 512), (512, 64, 128), (37, 96, 200)
        ),
        [
            Bug(
                "k-tail",
                "the first products miss a partial block after the first 32 columns",
                {"m": 4, "d": 40, "h": 16},
            ),
            Bug(
                "transposed-weight",
                "a column-major w_up is read as row-major",
                {"m": 4, "d": 16, "h": 32},
                {"w_up": edits.transposed},
            ),
            Bug(
                "narrow-accumulator",
                "the last product is accumulated in 16 bits",
                {"m": 2, "d": 1, "h": 2048},
                {
                    "x": edits.filled(1),
                    "w_gate": edits.filled(1),
                    "w_up": edits.filled(1),
                    "w_down": edits.absorbed(1, 32),
                },
                types=NARROW,
            ),
            Bug(
                "slope-overflow",
                "SiLU's slope is written with exp(-x), which overflows",
                {"m": 2, "d": 4, "h": 8},
                {"x": edits.filled(1), "w_gate": edits.with_cells(0, -25)},
                backward=True,
            ),
            Bug(
                "dw-last-chunk",
                "each chunk of 256 tokens overwrites dw_down",
                {"m": 300, "d": 8, "h": 8},
                backward=True,
            ),
        ],
    ),
    Kernel(
        "conv2d",
        Conv2d,
        conv2d,
        ["{t}[n, c, h, w]", "{t}[k, c, 3, 3]", "{t}[k]"],
        shapes(
            "n c h w k",
            (1, 3, 64, 64, 16),
            (2, 16, 32, 32, 32),
            (8, 32, 16, 16, 64),
            (4, 64, 14, 14, 64),
            (2, 8, 15, 15, 8),
        ),
        [
            Bug(
                "row-wrap",
                "the padding on the right reads the next row's first pixel",
                {"n": 1, "c": 2, "h": 6, "w": 5, "k": 4},
            ),
            Bug(
                "channel-tail",
                "a partial block after the first 16 channels is missed",
                {"n": 1, "c": 20, "h": 4, "w": 4, "k": 4},
            ),
            Bug(
                "tf32",
                "the operands are cut to TF32, as tl.dot does by default",
                {"n": 1, "c": 4, "h": 4, "w": 4, "k": 4},
                types=["f32"],
            ),
            Bug(
                "dx-odd-height",
                "dx takes the output to have h // 2 rows",
                {"n": 1, "c": 2, "h": 5, "w": 4, "k": 4},
                backward=True,
            ),
            Bug(
                "dweight-split",
                "dweight misses a partial split after the first 2,048 output pixels",
                {"n": 3, "c": 1, "h": 64, "w": 64, "k": 2},
                backward=True,
            ),
        ],
    ),
    Kernel(
        "int8_linear",
        Int8Linear,
        int8_linear,
        [
            "u8[m, k]",
            "u8[m]",
            "f32[m] range=[0.0001, 0.05]",
            "i8[n, k]",
            "f32[n] range=[0.0001, 0.05]",
            "{t}[n]",
        ],
        shapes(
            "m k n", (1, 1024, 1024), (16, 256, 256), (64, 512, 128), (128, 128, 512), (37, 100, 50)
        ),
        [
            Bug(
                "signed-zero-point",
                "the zero point is read as an i8",
                {"m": 2, "k": 4, "n": 4},
                {"a_zero": edits.filled(130), "w_scale": edits.filled(0.01)},
            ),
            Bug(
                "symmetric-weights",
                "a weight of -128 is packed as -127",
                {"m": 1, "k": 2, "n": 1},
                {
                    "a": edits.filled(200),
                    "a_zero": edits.filled(0),
                    "w": edits.with_cells((0, 0), -128, edits.filled(127)),
                },
            ),
            Bug(
                "scale-tile",
                "every tile of 128 columns gets the first tile's scales",
                {"m": 2, "k": 4, "n": 160},
                {"a_scale": edits.filled(0.01)},
            ),
            Bug(
                "pair-saturation",
                "pairs of terms saturate in 16 bits",
                {"m": 2, "k": 4, "n": 4},
                {"a": edits.filled(255), "w": edits.filled(127), "w_scale": edits.filled(0.01)},
            ),
            Bug(
                "i16-weight-sums",
                "the sums of weights that correct for the zero point wrap at 16 bits",
                {"m": 2, "k": 512, "n": 4},
                {"w": edits.filled(100), "w_scale": edits.filled(0.001)},
            ),
            Bug(
                "f16-before-scale",
                "the sum is cast to the output's type before it is scaled",
                {"m": 4, "k": 256, "n": 4},
                {"w_scale": edits.filled(0.01)},
                types=["f16"],
            ),
        ],
        dims={"k": range(1, 65537)},  # the sums fit an i32
        gradients=False,
    ),
]

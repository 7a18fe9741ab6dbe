"""Small networks of nine kinds and two of real size, as PyTorch exports them."""

from __future__ import annotations

import contextlib
import io
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional

Module: Any = nn.Module
Network = tuple[Any, Any]  # A module, and an example of its input.

WIDTH, HEADS, TOKENS, VOCABULARY = 32, 4, 10, 50


def heads_of(x: Any, heads: int) -> Any:
    return x.view(x.shape[0], x.shape[1], heads, -1).transpose(1, 2)


class Gpt(Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.tokens, self.places = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(TOKENS, WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(3))
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.head = nn.Linear(WIDTH, VOCABULARY, bias=False)

    def forward(self, ids: Any) -> Any:
        x = self.tokens(ids) + self.places(torch.arange(ids.shape[1]))
        q, k, v = (heads_of(part, HEADS) for part in self.qkv(self.norms[0](x)).split(WIDTH, 2))
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        # TorchScript's exporter leaves that in F32. Without the cast, an f16 model is invalid.
        x = x + self.out(mixed.to(x.dtype).transpose(1, 2).reshape(x.shape))
        x = x + self.down(functional.gelu(self.up(self.norms[1](x)), approximate="tanh"))
        return self.head(self.norms[2](x))


class RmsNorm(Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.rand(WIDTH) + 0.5)

    def forward(self, x: Any) -> Any:
        wide = x.float()
        return (wide * torch.rsqrt(wide.pow(2).mean(-1, True) + 1e-6)).type_as(x) * self.weight


class Llama(Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList([RmsNorm(), RmsNorm()])
        self.q, self.out = (nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(2))
        self.k, self.v = (nn.Linear(WIDTH, WIDTH // 2, bias=False) for _ in range(2))
        self.gate, self.up = (nn.Linear(WIDTH, 3 * WIDTH, bias=False) for _ in range(2))
        self.down = nn.Linear(3 * WIDTH, WIDTH, bias=False)
        rates = 1e4 ** -torch.arange(0, 1, 2 * HEADS / WIDTH)
        angles = torch.outer(torch.arange(TOKENS), rates).repeat(1, 2)
        self.register_buffer("cos", angles.cos())
        self.register_buffer("sin", angles.sin())

    def rotated(self, x: Any) -> Any:
        first, second = x.chunk(2, -1)
        return x * self.cos + torch.cat([-second, first], -1) * self.sin

    def forward(self, x: Any) -> Any:
        normed = self.norms[0](x)
        q = self.rotated(heads_of(self.q(normed), HEADS))
        k = self.rotated(heads_of(self.k(normed), HEADS // 2)).repeat_interleave(2, 1)
        v = heads_of(self.v(normed), HEADS // 2).repeat_interleave(2, 1)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.out(mixed.transpose(1, 2).reshape(x.shape))
        normed = self.norms[1](x)
        return x + self.down(functional.silu(self.gate(normed)) * self.up(normed))


class Residual(Module):  # type: ignore[misc]
    def __init__(self, *layers: Any, shortcut: Any = None) -> None:
        super().__init__()
        self.body, self.shortcut = nn.Sequential(*layers), shortcut or nn.Identity()

    def forward(self, x: Any) -> Any:
        return self.body(x) + self.shortcut(x)


class SqueezeExcite(Module):  # type: ignore[misc]
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.squeeze, self.excite = nn.Conv2d(channels, 8, 1), nn.Conv2d(8, channels, 1)

    def forward(self, x: Any) -> Any:
        pooled = functional.adaptive_avg_pool2d(x, 1)
        return x * functional.hardsigmoid(self.excite(self.squeeze(pooled).relu()))


class Lstm(Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.cells, self.head = nn.LSTM(16, WIDTH, 2, batch_first=True), nn.Linear(WIDTH, 10)

    def forward(self, x: Any) -> Any:
        return self.head(self.cells(x)[0][:, -1])


class UNet(Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.Sequential(nn.Conv2d(given, made, 3, padding=1), nn.GroupNorm(2, made), nn.SiLU())
            for given, made in ((3, 8), (8, 16), (16, 16), (32, 16), (16, 8))
        )
        self.grow, self.head = nn.ConvTranspose2d(16, 8, 2, 2), nn.Conv2d(8, 2, 1)

    def forward(self, x: Any) -> Any:
        large = self.stages[0](x)
        middle = self.stages[1](functional.max_pool2d(large, 2))
        small = self.stages[2](functional.avg_pool2d(middle, 2))
        grown = functional.interpolate(small, scale_factor=2, mode="bilinear")
        middle = self.stages[3](torch.cat([grown, middle], 1))
        return self.head(self.stages[4](torch.cat([self.grow(middle), large], 1)))


def conv(given: int, made: int, window: int, stride: int = 1, groups: int = 1) -> Any:
    norm = nn.BatchNorm2d(made)
    norm.running_mean.normal_(0, 0.1)
    norm.running_var.uniform_(0.2, 0.6)
    layer = nn.Conv2d(given, made, window, stride, window // 2, groups=groups, bias=False)
    return nn.Sequential(layer, norm)


def classifier(channels: int, *layers: Any) -> Network:
    end = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 10)
    return nn.Sequential(*layers, *end), torch.randn(2, 3, 32, 32)


def resnet() -> Network:
    stem = conv(3, 16, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
    same = Residual(conv(16, 16, 3), nn.ReLU(), conv(16, 16, 3))
    wider = Residual(conv(16, 32, 3, 2), nn.ReLU(), conv(32, 32, 3), shortcut=conv(16, 32, 1, 2))
    return classifier(32, *stem, same, nn.ReLU(), wider, nn.ReLU())


def mobilenet() -> Network:
    narrow = conv(16, 48, 1), nn.ReLU6(), conv(48, 48, 3, groups=48), nn.ReLU6(), conv(48, 16, 1)
    strided = conv(16, 48, 1), nn.Hardswish(), conv(48, 48, 5, 2, 48), SqueezeExcite(48)
    return classifier(
        24, conv(3, 16, 3, 2), nn.Hardswish(), Residual(*narrow), *strided, conv(48, 24, 1)
    )


def mlp(*middle: Any) -> Network:
    return nn.Sequential(nn.Linear(24, 64), *middle, nn.Linear(64, 10)), torch.randn(2, 24)


def encoder() -> Network:
    layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 64, batch_first=True)
    stack = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    return stack, torch.randn(2, TOKENS, WIDTH)


def resnet50() -> Network:
    import torchvision

    return torchvision.models.resnet50(weights=None), torch.randn(1, 3, 224, 224)


class Logits(Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Any) -> Any:
        return self.model(ids, attention_mask=torch.ones_like(ids), use_cache=False).logits


def gpt2() -> Network:
    import transformers

    config = transformers.GPT2Config()
    return Logits(transformers.GPT2LMHeadModel(config)), torch.randint(config.vocab_size, (1, 64))


SMALL: dict[str, Callable[[], Network]] = {
    "mlp-relu": lambda: mlp(nn.ReLU(), nn.Linear(64, 64), nn.ReLU()),
    "mlp-gelu": lambda: mlp(nn.LayerNorm(64), nn.GELU(), nn.Linear(64, 64), nn.Tanh()),
    "encoder": encoder,
    "gpt": lambda: (Gpt(), torch.randint(VOCABULARY, (2, TOKENS))),
    "llama": lambda: (Llama(), torch.randn(2, TOKENS, WIDTH)),
    "resnet": resnet,
    "mobilenet": mobilenet,
    "lstm": lambda: (Lstm(), torch.randn(2, 6, 16)),
    "unet": lambda: (UNet(), torch.randn(2, 3, 16, 16)),
}
LARGE: dict[str, Callable[[], Network]] = {"resnet50": resnet50, "gpt2": gpt2}


def export(kind: str, exporter: str, form: str, file: Path) -> None:
    """`exporter` is torchscript or dynamo, and `form` is static, dynamic or f16."""
    torch.manual_seed(0)
    module, example = {**SMALL, **LARGE}[kind]()
    if form == "f16":
        module = module.half()
        example = example.half() if example.is_floating_point() else example
    options: dict[str, Any] = {"dynamo": exporter == "dynamo", "input_names": ["x"]}
    if form == "dynamic" and exporter == "dynamo":
        options["dynamic_shapes"] = ({0: "batch"},)
    elif form == "dynamic":
        options["dynamic_axes"] = {"x": {0: "batch"}}
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        torch.onnx.export(module.eval(), (example,), file, **options)

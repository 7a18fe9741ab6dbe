"""Whole models for bench/speed.py, as cases whose weights are seeded constants."""

from __future__ import annotations

from pathlib import Path


class Case:
    def __init__(self, title: str) -> None:
        self.lines = ["lockstep 5", f"# {title}"]

    def add(self, *words: object) -> str:
        name = f"n{len(self.lines)}"
        self.lines.append(" ".join(map(str, (name, "=", *words))))
        return name

    def weight(self, *extents: int, terms: int = 100) -> str:
        """Scaled so that a sum of `terms` products is about as large as one operand."""
        limit = f"{(3 / terms) ** 0.5:.3g}"
        return self.add(
            "const", list(extents), f"range=[-{limit},{limit}] uniform", len(self.lines)
        )

    def linear(self, x: str, inputs: int, outputs: int) -> str:
        return self.add(
            "linear", x, self.weight(outputs, inputs, terms=inputs), self.weight(outputs)
        )

    def conv(self, x: str, inputs: int, outputs: int, window: int, stride: int = 1) -> str:
        """With the bias that a folded batch norm leaves."""
        w = self.weight(outputs, inputs, window, window, terms=inputs * window**2)
        attributes = f"stride={[stride] * 2} pads={[window // 2] * 4}"
        return self.add("conv", x, w, self.weight(outputs), attributes)

    def layer_norm(self, x: str, width: int) -> str:
        return self.add("layer_norm", x, self.weight(width, terms=1), self.weight(width))


def resnet_50() -> Case:
    case = Case("ResNet-50, on one image of 224x224")
    x = case.add("relu", case.conv(case.add("input [1,3,224,224] uniform 1"), 3, 64, 7, 2))
    x = case.add("max_pool", x, "window=[3,3] stride=[2,2] pads=[1,1,1,1]")
    channels = 64
    for width, blocks in (64, 3), (128, 4), (256, 6), (512, 3):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            y = case.add("relu", case.conv(x, channels, width, 1))
            y = case.add("relu", case.conv(y, width, width, 3, stride))
            y = case.conv(y, width, 4 * width, 1)
            if block == 0:
                x = case.conv(x, channels, 4 * width, 1, stride)
            x, channels = case.add("relu", case.add("add", x, y)), 4 * width
    case.linear(case.add("reduce_mean", x, "axes=[2,3]"), channels, 1000)
    return case


def gpt_2() -> Case:
    tokens, words, width, heads = 64, 50257, 768, 12
    case = Case(f"GPT-2, on {tokens} tokens")
    ids = case.add(f"input i32[1,{tokens}] range=[0,{words - 1}] uniform 1")
    table = case.weight(words, width, terms=width)
    x = case.add("add", case.add("gather", table, ids, "axis=0"), case.weight(tokens, width))
    for _ in range(12):
        packed = case.linear(case.layer_norm(x, width), width, 3 * width)
        qkv = []
        for start in 0, width, 2 * width:
            part = case.add("slice", packed, f"axis=2 start={start} stop={start + width}")
            part = case.add("reshape", part, f"shape={[1, tokens, heads, width // heads]}")
            qkv.append(case.add("permute", part, "axes=[0,2,1,3]"))
        y = case.add("permute", case.add("attention", *qkv, "causal=1"), "axes=[0,2,1,3]")
        y = case.add("reshape", y, f"shape={[1, tokens, width]}")
        x = case.add("add", x, case.linear(y, width, width))
        y = case.add(
            "gelu", case.linear(case.layer_norm(x, width), width, 4 * width), "approximate=1"
        )
        x = case.add("add", x, case.linear(y, 4 * width, width))
    case.add("linear", case.layer_norm(x, width), table)
    return case


def write_models(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, case in ("resnet-50", resnet_50()), ("gpt-2", gpt_2()):
        (folder / f"{name}.case").write_text("\n".join(case.lines) + "\n")

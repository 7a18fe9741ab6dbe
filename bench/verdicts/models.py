"""MLPs and transformer blocks with seeded weights, and how to save one as a case."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np

from lockstep import Array, Graph, Node

DATA_KINDS = ("normal", "positive", "constant", "badly-scaled")


class Model:
    """A graph under construction, with the cells of its input."""

    def __init__(self, seed: int, data: str, rows: int, width: int) -> None:
        self.random = np.random.default_rng(seed)
        self.data = data
        self.nodes = [Node("x", "input", (rows, width), [], {})]
        self.x = self.cells((rows, width), 1)

    @property
    def graph(self) -> Graph:
        return Graph(self.nodes, self.nodes[:1], self.nodes[-1:], 1, False, b"")

    @property
    def weight_bytes(self) -> int:
        return sum(node.value.nbytes for node in self.nodes if node.value is not None)

    def cells(self, shape: tuple[int, ...], terms: int) -> Array:
        """Scaled so that a sum of `terms` products with them keeps its size."""
        cells = self.random.standard_normal(shape, np.float32)
        if self.data == "positive":
            return np.asarray(np.abs(cells) * (1.25 / terms), np.float32)
        if self.data == "constant":
            return np.full(shape, self.random.uniform(0.7, 1.3) / terms, np.float32)
        if self.data == "badly-scaled":
            scales = 10 ** self.random.uniform(-3, 3, shape[-1])
            cells *= scales / math.sqrt(np.mean(scales**2))
        return np.asarray(cells / math.sqrt(terms), np.float32)

    def add(self, op: str, *parents: Node, to: tuple[int, ...] | None = None, **attrs: Any) -> Node:
        shape = np.broadcast_shapes(*(parent.shape for parent in parents)) if to is None else to
        self.nodes.append(Node(f"{op}{len(self.nodes)}", op, shape, list(parents), attrs))
        return self.nodes[-1]

    def const(self, cells: Any) -> Node:
        value = np.asarray(cells, np.float32)
        node = self.add("const", to=value.shape)
        node.value = value
        return node

    def matmul(self, left: Node, right: Node) -> Node:
        return self.add("matmul", left, right, to=(*left.shape[:-1], right.shape[-1]))

    def dense(self, x: Node, width: int, has_bias: bool = True) -> Node:
        y = self.matmul(x, self.const(self.cells((x.shape[-1], width), x.shape[-1])))
        return self.add("add", y, self.const(self.cells((width,), 1) / 8)) if has_bias else y

    def moved(self, x: Node, shape: tuple[int, ...], axes: tuple[int, ...]) -> Node:
        """A reshape, if it changes anything, and then a permute."""
        x = x if shape == x.shape else self.add("reshape", x, to=shape, shape=shape)
        return self.add("permute", x, to=tuple(shape[axis] for axis in axes), axes=axes)

    def mean(self, x: Node) -> Node:
        return self.add("reduce_mean", x, to=(x.shape[0], 1), axes=(1,), keep=1)

    def norm(self, x: Node, is_rms: bool) -> Node:
        x = x if is_rms else self.add("sub", x, self.mean(x))
        variance = self.add("add", self.mean(self.add("mul", x, x)), self.const(1e-5))
        x = self.add("div", x, self.add("sqrt", variance))
        return self.add("mul", x, self.const(1 + self.cells(x.shape[-1:], 1) / 8))

    def attention(self, x: Node, is_llama: bool) -> Node:
        rows, width = x.shape
        heads = max(width // 64, 2)
        split = (rows, heads, width // heads)
        q, k, v = (
            self.moved(self.dense(x, width, not is_llama), split, axes)
            for axes in ((1, 0, 2), (1, 2, 0), (1, 0, 2))
        )
        scores = self.add("mul", self.matmul(q, k), self.const(split[2] ** -0.5))
        mask = np.triu(np.full((rows, rows), -np.inf if is_llama else np.finfo("f4").min), 1)
        weights = self.add("softmax", self.add("add", scores, self.const(mask)), axis=2)
        mixed = self.matmul(weights, v)
        joined = self.moved(mixed, mixed.shape, (1, 0, 2))
        return self.dense(
            self.add("reshape", joined, to=x.shape, shape=x.shape), width, not is_llama
        )

    def gelu(self, x: Node) -> Node:
        cubic = self.add("mul", self.add("mul", self.add("mul", x, x), x), self.const(0.044715))
        inner = self.add("mul", self.add("add", x, cubic), self.const(math.sqrt(2 / math.pi)))
        gate = self.add("add", self.add("tanh", inner), self.const(1))
        return self.add("mul", self.add("mul", x, self.const(0.5)), gate)

    def feed_forward(self, x: Node, is_llama: bool) -> Node:
        width = x.shape[-1]
        if not is_llama:
            return self.dense(self.gelu(self.dense(x, 4 * width)), width)
        gate, up = (self.dense(x, width * 8 // 3, False) for _ in range(2))
        silu = self.add("mul", gate, self.add("sigmoid", gate))
        return self.dense(self.add("mul", silu, up), width, False)

    def save(self, case: Path) -> None:
        """Writes the case, and its data in one file beside it."""
        lines = ["lockstep 3"]
        with case.with_suffix(".bin").open("wb") as data:
            for node in self.nodes:
                words = [node.name, "=", node.op, *(parent.name for parent in node.parents)]
                for key, value in node.attrs.items():
                    words.append(f"{key}={list(value) if isinstance(value, tuple) else value}")
                if not node.parents:
                    words.append(f'{list(node.shape)} file "{case.stem}.bin" offset={data.tell()}')
                    data.write((self.x if node.value is None else node.value).tobytes())
                lines.append(" ".join(words))
        case.write_text("\n".join([*lines, ""]))


def mlp(seed: int, data: str, rows: int, widths: list[int]) -> Model:
    model = Model(seed, data, rows, widths[0])
    x = model.nodes[0]
    for width in widths[1:-1]:
        x = model.add("relu", model.dense(x, width))
    model.dense(x, widths[-1])
    return model


def transformer(seed: int, data: str, rows: int, width: int, blocks: int, is_llama: bool) -> Model:
    """Llama's blocks have an RMS norm and SwiGLU. The others, GPT-2's, a layer norm and gelu."""
    model = Model(seed, data, rows, width)
    x = model.nodes[0]
    for _ in range(blocks):
        x = model.add("add", x, model.attention(model.norm(x, is_llama), is_llama))
        x = model.add("add", x, model.feed_forward(model.norm(x, is_llama), is_llama))
    return model


def random_model(seed: int) -> Model:
    """An MLP of 2 to 24 layers, or 1 to 12 transformer blocks."""
    random = np.random.default_rng([seed, 1])
    data = DATA_KINDS[seed % len(DATA_KINDS)]
    rows = int(random.integers(4, 17))
    if random.integers(2):
        return mlp(seed, data, rows, random.integers(16, 257, random.integers(3, 26)).tolist())
    width, blocks = 16 * int(random.integers(2, 7)), int(random.integers(1, 13))
    return transformer(seed, data, rows, width, blocks, bool(random.integers(2)))

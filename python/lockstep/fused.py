"""What the adapters share in calling a runtime's fused kernels."""

from __future__ import annotations

import numpy as np

from lockstep import Node
from lockstep.source import number


def word(node: Node, key: str, usual: float) -> str:
    return number(node.attrs.get(key, np.float32(usual)))


def eps(node: Node) -> str:
    return word(node, "eps", 1e-5)


def has_empty_operand(node: Node) -> bool:
    """An empty batch is ordinary, and does not count. Fused kernels are not meant for the rest."""
    x, *others = node.parents
    return 0 in x.shape[1:] or 0 in node.shape[1:] or any(0 in other.shape for other in others)


def scores_shape(node: Node) -> tuple[int, ...]:
    """That of an attention's weights."""
    return (*node.shape[:-1], node.parents[1].shape[-2])

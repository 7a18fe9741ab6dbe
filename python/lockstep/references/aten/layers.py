"""Norms, attention and losses, which stay whole since they have error rules of their own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from lockstep.references import UnfitShapes
from lockstep.references.aten.indexing import gather
from lockstep.references.aten.products import composite
from lockstep.references.aten.table import Out, lowers
from lockstep.references.graph import (
    Extent,
    Node,
    Number,
    Word,
    apply,
    broadcast_to,
    cast,
    fold,
    replaced,
    reshape,
    scalar,
    take,
    where,
    widened,
)

_NO_REDUCTION, _MEAN = 0, 1


def _affine(weight: Node | None, bias: Node | None) -> tuple[Node | None, Node | None]:
    """A norm takes a bias only after a weight."""
    if bias and not weight:
        weight = broadcast_to(scalar(1, bias.type), bias.shape)
    return weight, bias


@lowers("layer_norm")
def _layer_norm(
    x: Node, normalized_shape: Sequence[Extent], weight: Any, bias: Any, eps: Number, out: Out
) -> Node:
    axis = x.rank - len(normalized_shape)
    return composite("layer_norm", out, x, *_affine(weight, bias), axis=axis, eps=Word(eps))


@lowers("rms_norm")
def _rms_norm(
    x: Node, normalized_shape: Sequence[Extent], weight: Any, eps: Number, out: Out
) -> Node:
    eps = torch.finfo(torch.float32).eps if eps is None else eps
    return composite("rms_norm", out, x, weight, axis=x.rank - len(normalized_shape), eps=Word(eps))


@lowers("group_norm")
def _group_norm(x: Node, num_groups: Extent, weight: Any, bias: Any, eps: Number, out: Out) -> Node:
    return composite("group_norm", out, x, *_affine(weight, bias), groups=num_groups, eps=Word(eps))


@lowers("instance_norm")
def _instance_norm(
    x: Node, weight: Any, bias: Any, use_input_stats: bool, momentum: Number, eps: Number, out: Out
) -> Node:
    """Without running statistics."""
    return _group_norm(x, x.shape[1], weight, bias, eps, out)


@lowers("batch_norm")
def _batch_norm(
    x: Node,
    weight: Any,
    bias: Any,
    running_mean: Node,
    running_var: Node,
    momentum: Number,
    eps: Number,
    out: Out,
) -> Node:
    """With given statistics. `decompositions` has the other kind."""
    statistics = [apply("detach", s) if s.has_gradient else s for s in (running_mean, running_var)]
    return composite("batch_norm", out, x, *statistics, *_affine(weight, bias), eps=Word(eps))


@lowers("scaled_dot_product_attention")
def _attention(
    query: Node,
    key: Node,
    value: Node,
    attn_mask: Node | None,
    is_causal: bool,
    scale: Number,
    enable_gqa: bool,
    out: Out,
) -> Node:
    def stretched(x: Node, keeps_heads: bool) -> Node:
        own = 3 if keeps_heads else 2
        return broadcast_to(x, (*out.shape[:-own], *x.shape[-own:]))

    if key.shape[-2] != value.shape[-2]:
        raise UnfitShapes("scaled_dot_product_attention needs as many values as keys")
    keeps_heads = enable_gqa and len(out.shape) > 2
    parents = [stretched(query, False), stretched(key, keeps_heads), stretched(value, keeps_heads)]
    attrs = {
        "causal": int(is_causal),
        "safe": 1,
        **({} if scale is None else {"scale": Word(scale)}),
    }
    if attn_mask and attn_mask.type == "bool":
        return Node("attention", [*parents, attn_mask], out.type, out.shape, **attrs)
    return composite("attention", out, *parents, attn_mask, **attrs)


def _reduced(losses: Node, target: Node, weight: Node | None, reduction: int, ignore: int) -> Node:
    """The losses of the targets, weighted by class. An ignored target has a loss of 0 already."""
    is_ignored = apply("equal", target, ignore)
    shares = where(is_ignored, 0, scalar(1, losses.type))
    if weight:
        shares = where(is_ignored, 0, take(weight, where(is_ignored, 0, target), 0))
        losses = losses * shares
    if reduction == _NO_REDUCTION:
        return losses
    axes = range(losses.rank)
    total = fold("reduce_sum", widened(losses), axes)
    return total / fold("reduce_sum", widened(shares), axes) if reduction == _MEAN else total


@lowers("cross_entropy_loss")
def _cross_entropy(x: Node, target: Node, weight: Any, reduction: int, ignore_index: int) -> Any:
    if target.type == x.type:
        return NotImplemented
    target = reshape(cast(target, "i64"), replaced(x.shape, min(1, x.rank - 1)))
    losses = Node("cross_entropy", (x, target), x.type, target.shape, ignore=ignore_index)
    return _reduced(losses, target, weight, reduction, ignore_index)


@lowers("nll_loss_nd", "nll_loss", "nll_loss2d")
def _nll_loss(x: Node, target: Node, weight: Any, reduction: int, ignore_index: int) -> Node:
    axis = min(1, x.rank - 1)
    target = reshape(cast(target, "i64"), replaced(x.shape, axis))
    is_ignored = apply("equal", target, ignore_index)
    index = reshape(where(is_ignored, 0, target), replaced(x.shape, axis, 1))
    losses = where(is_ignored, 0, -reshape(gather(x, axis, index), target.shape))
    return _reduced(losses, target, weight, reduction, ignore_index)

"""Ops that are traced as other ATen ops: by PyTorch's decompositions, or a few of our own."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch._decomp import decomposition_table

from lockstep.references.aten.overloads import Op, is_composite, is_random


def _batch_norm(
    x: Any,
    weight: Any,
    bias: Any,
    mean: Any,
    variance: Any,
    training: bool,
    momentum: float,
    eps: float,
    _: bool,
) -> Any:
    """Training. ATen's own op writes to the running statistics, but its schema does not say so."""
    swapped = x.transpose(0, 1)
    channels = swapped.reshape(1, x.shape[1], -1)
    if mean is not None:
        with torch.no_grad():
            new_variance, new_mean = torch.var_mean(channels.float(), (0, 2))
            mean.copy_(momentum * new_mean + (1 - momentum) * mean.float())
            variance.copy_(momentum * new_variance + (1 - momentum) * variance.float())
    normal = torch.ops.aten.group_norm(channels, x.shape[1], weight, bias, eps)
    return normal.reshape(swapped.shape).transpose(0, 1).contiguous()


def _cosine_similarity(x: Any, y: Any, dim: int = 1, eps: float = 1e-8) -> Any:
    """ATen's own clamps the norms in place and unseen by autograd, which no graph can follow."""
    dtype = torch.result_type(x, y)
    units = [
        side / torch.linalg.vector_norm(side, 2, dim, keepdim=True).clamp_min(eps)
        for side in torch.broadcast_tensors(x.to(dtype), y.to(dtype))
    ]
    return (units[0] * units[1]).sum(dim)


_OWN: dict[Op, Callable[..., Any]] = {
    torch.ops.aten.batch_norm.default: _batch_norm,
    torch.ops.aten.cosine_similarity.default: _cosine_similarity,
}


@cache
def decomposition(op: Op) -> Callable[..., Any] | None:
    if op in _OWN:
        return _OWN[op]
    if is_composite(op):
        key = torch._C.DispatchKey.CompositeImplicitAutograd
        return lambda *args, **kwargs: op._op_dk(key, *args, **kwargs)
    found: Callable[..., Any] | None = decomposition_table.get(op)
    return None if is_random(op) else found

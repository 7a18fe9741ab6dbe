"""What an ATen op's schema and tags say about it."""

from __future__ import annotations

from functools import cache
from typing import Any

import torch

Op = Any


def name_of(op: Op) -> str:
    """`add` for every overload of aten.add, and `prims.add` for an op of another namespace."""
    name = op.overloadpacket.__name__
    return str(name if op.namespace == "aten" else f"{op.namespace}.{name}")


@cache
def is_query(op: Op) -> bool:
    """Whether it only asks about a tensor, as for its sizes, and computes nothing."""
    asks = name_of(op).startswith(("sym_", "is_contiguous", "is_same_size", "result_type"))
    return (
        asks or op.namespace in ("prim", "profiler") or not torch._C._dispatch_has_kernel(op.name())
    )


@cache
def is_mutating(op: Op) -> bool:
    return bool(op._schema.is_mutable)


@cache
def is_composite(op: Op) -> bool:
    """Whether eager PyTorch itself runs it as other ops."""
    key = torch._C.DispatchKey.CompositeImplicitAutograd
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), key))


def is_random(op: Op) -> bool:
    return torch.Tag.nondeterministic_seeded in op.tags


@cache
def functional_twin(op: Op) -> Op | None:
    """The overload that returns what `op` writes to its first argument, or to `out`."""
    written = [a.name for a in op._schema.arguments if a.alias_info and a.alias_info.is_write]
    if op.namespace != "aten" or written not in (["self"], ["out"]) or is_random(op):
        return None
    name = name_of(op)
    if written == ["self"]:
        name = f"__{name[3:]}" if name.startswith("__i") else name.removesuffix("_")

    def signature(overload: Op) -> list[str]:
        return [str(a.type) for a in overload._schema.arguments if a.name != "out"]

    packet = getattr(torch.ops.aten, name, None)
    twins = [getattr(packet, overload) for overload in packet.overloads()] if packet else []
    return next((t for t in twins if not is_mutating(t) and signature(t) == signature(op)), None)


def why_inexpressible(op: Op) -> str:
    if is_random(op):
        return "it draws random numbers. Pass them in as an input, or call eval() on a module"
    if torch.Tag.data_dependent_output in op.tags:
        return "it gives Python a cell's value, as item() and `if tensor:` do. Try torch.where"
    if torch.Tag.dynamic_output_shape in op.tags:
        return "the shape of its result depends on the cells. Try torch.where"
    if op.namespace not in ("aten", "prims"):
        return "it is a custom op. Write it in PyTorch's own ops"
    return "no graph of Lockstep's ops computes it"

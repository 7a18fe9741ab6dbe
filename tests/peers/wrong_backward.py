"""PyTorch with one planted bug in a backward pass, chosen by the option `fault`.

A fault edits the gradient `g` that an op gives its first operand `x`. The forward pass is right.
"""

import torch

from lockstep.scope import SEAM
from lockstep.torch_composites import has_no_kernel
from lockstep.torch_source import TORCH_OPS, TORCH_TYPES, Torch, torch_source

NAME = "wrong-backward"
CONTRACT = "torch"
OPTIONS = {"threads": "", "device": "cpu", "fault": ""}
OPS = TORCH_OPS
TYPES = TORCH_TYPES
_expands = has_no_kernel

FAULTS = {
    "sigmoid-scale": ("sigmoid", "g * 1.001"),
    "softmax-tail": ("softmax", "g * (torch.arange(x.numel()).view(x.shape) < x.numel() // 8 * 8)"),
    "max-tie": ("reduce_max", "torch.where((x == x.amax()).sum() > 1, -g, g)"),
    "relu-leak": ("relu", "torch.where(x < 0, 1e-6, g)"),
    "matmul-bf16": ("matmul", "g.bfloat16().to(g.dtype)"),
    "norm-last-row": ("layer_norm", "torch.cat([g[:-1], g[-1:] * 0.99]) if x.ndim > 1 else g"),
    "conv-border": ("conv", "torch.cat([g[..., :-1], g[..., -1:] * 0], -1)"),
    "attention-scale": (
        "attention",
        "g * (1 + 0.5 / max(x.shape[-1], 1)) if x.shape[-2] > 4 else g",
    ),
}

_EDITED = """
def edited(operand):
    if not operand.requires_grad or not operand.numel():
        return operand
    x, alias = operand.detach(), operand.view_as(operand)
    alias.register_hook(lambda g: g if g is None else {})
    return alias
"""

sound_operands = Torch.operands


def start(options):
    torch.set_num_threads(1)
    op = FAULTS[options["fault"]][0]

    def operands(writer, node):
        first, *others = sound_operands(writer, node)
        return [f"edited({first})" if node.op == op else first, *others]

    Torch.operands = operands


def source(graph, options):
    return (
        torch_source(graph, options, "graph") + SEAM + _EDITED.format(FAULTS[options["fault"]][1])
    )

"""`quantize` and `dequantize` as source for the kernels of PyTorch's quantised tensors."""

from __future__ import annotations

from lockstep import Declined, Node

QUANTISATION_TYPES = {op: ["f32", "i8", "u8"] for op in ("quantize", "dequantize")}

_DTYPES = {"i8": "torch.qint8", "u8": "torch.quint8"}


def _by_cell(node: Node, operand: str) -> str:
    """PyTorch has no blocks, so each cell becomes a channel with the scale of its block."""
    axis = node.attrs["axis"]
    extent = node.shape[axis]
    block = min(node.attrs["block"], extent)
    return f"{operand}.repeat_interleave({block}, {axis}).narrow({axis}, 0, {extent}).flatten()"


def quantisation(node: Node, operands: list[str]) -> str:
    if 0 in node.shape:
        raise Declined("PyTorch has no quantised tensor without cells")
    x, scale, *given = operands
    zero = given[0] if given else f"torch.zeros_like({scale}, dtype=torch.int64)"
    if "block" in node.attrs:
        kind, arguments = "channel", f"{x}.flatten(), {_by_cell(node, scale)}, "
        arguments += f"{_by_cell(node, zero)}, 0"
    elif "axis" in node.attrs:
        axis = node.attrs["axis"] % len(node.shape)
        if axis > 1 and len(node.shape) in (4, 5):
            x += ".contiguous()"  # With channels last, it takes scales only along axis 0 or 1.
        kind, arguments = "channel", f"{x}, {scale}, {zero}, {axis}"
    else:
        kind, arguments = "tensor", f"{x}, {scale}.item(), {zero}.item()"
    if node.op == "quantize":
        result = f"torch.quantize_per_{kind}({arguments}, {_DTYPES[node.type]}).int_repr()"
    else:
        result = f"torch._make_per_{kind}_quantized_tensor({arguments}).dequantize()"
    return f"{result}.reshape({node.shape})" if "block" in node.attrs else result

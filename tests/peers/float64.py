"""The composites as PyTorch computes them in float64: outside truth for their expansions."""

import torch

OPS = ["silu", "linear", "mul"]


def linear(node, x, weight, bias=None):
    x = x.T if node.attrs.get("trans_x") else x
    weight = weight.T if node.attrs.get("trans_w") else weight
    if "alpha" not in node.attrs and "beta" not in node.attrs:
        return torch.nn.functional.linear(x, weight, bias)
    rows = x.reshape(-1, x.shape[-1])
    bias = torch.zeros((), dtype=torch.float64) if bias is None else bias
    scales = {key: float(node.attrs.get(key, 1)) for key in ("alpha", "beta")}
    return torch.addmm(bias, rows, weight.T, **scales).reshape(node.shape)


def prepare(graph, options):
    def run(*inputs):
        values = {node.name: torch.tensor(x) for node, x in zip(graph.inputs, inputs)}
        for node in graph.nodes:
            parents = [values[parent.name].double() for parent in node.parents]
            if node.op == "linear":
                values[node.name] = linear(node, *parents).float()
            elif node.op == "silu":
                values[node.name] = torch.nn.functional.silu(*parents).float()
            elif node.op == "mul":
                values[node.name] = torch.mul(*parents).float()
        return [values[node.name].numpy() for node in graph.outputs]

    return run

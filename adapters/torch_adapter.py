"""PyTorch, op by op."""

from __future__ import annotations

import torch

from lockstep import Graph, Options
from lockstep.torch_source import check_options, torch_source

NAME = CONTRACT = "torch"
VERSION = torch.__version__
OPTIONS = {"threads": "", "device": "cpu"}
TAKES = ("broadcast", "empty", "forward_strides", "in_place", "threads")

start = check_options


def source(graph: Graph, options: Options) -> str:
    return torch_source(graph, options, "graph")

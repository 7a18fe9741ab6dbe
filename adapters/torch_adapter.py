"""PyTorch, op by op."""

from __future__ import annotations

import torch

from lockstep import Array, Graph, Options
from lockstep.scope import load_source
from lockstep.scripts.with_torch import torch_idiom
from lockstep.spellings import declaration
from lockstep.switches import aten
from lockstep.timing import Timed
from lockstep.torch_composites import has_no_kernel
from lockstep.torch_quantised import QUANTISATION_TYPES
from lockstep.torch_source import (
    TORCH_OPS,
    TORCH_TYPES,
    Torch,
    check_options,
    torch_source,
    torch_timed,
)

NAME = CONTRACT = "torch"
VERSION = torch.__version__
OPTIONS = {"threads": "", "device": "cpu"}
OPS = [*TORCH_OPS, *QUANTISATION_TYPES]
TYPES = {**TORCH_TYPES, **QUANTISATION_TYPES}
TAKES = ("broadcast", "empty", "forward_strides", "in_place", "threads")

start = check_options
_expands = has_no_kernel
_idiom = torch_idiom
switches = aten.switches
_SPELLINGS = declaration(Torch.spellings)


def source(graph: Graph, options: Options) -> str:
    return torch_source(graph, options, "graph") + aten.settings(graph.off)


def timed(graph: Graph, options: Options, inputs: list[Array]) -> Timed:
    writer = Torch(graph, options)
    scope = load_source(writer.head + writer.write(preallocates=True), graph)
    return torch_timed(writer, scope["graph"], inputs)

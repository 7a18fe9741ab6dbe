"""PyTorch through torch.compile, which needs a C++ compiler on the CPU."""

from __future__ import annotations

import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
import torch._dynamo

from lockstep import Array, Declined, Graph, Options
from lockstep.features import inductor as inductor_features
from lockstep.scope import load_source
from lockstep.scripts.with_torch import compiled_idiom
from lockstep.spellings import declaration
from lockstep.switches import inductor
from lockstep.timing import Timed
from lockstep.torch_composites import has_no_kernel
from lockstep.torch_packs import sharing_libraries
from lockstep.torch_source import (
    TORCH_OPS,
    TORCH_TYPES,
    Torch,
    check_options,
    torch_source,
    torch_timed,
)

NAME = CONTRACT = "torch-compile"
VERSION = torch.__version__
OPTIONS = {"threads": "", "device": "cpu", "backend": "inductor"}
OPS = TORCH_OPS
TYPES = TORCH_TYPES
TAKES = ("broadcast", "empty", "forward_strides", "in_place", "dynamic")
SLOW = True

# As in training: the forward graph is compiled, and autograd then calls a compiled backward graph.
_COMPILED_VJP = """

def vjp(function, *operands, eager_vjp=vjp):
    return eager_vjp(torch.compile(function, {keywords}, fullgraph=True), *operands)


vjp = torch.compiler.disable(vjp)
"""

# Where SLEEF is a library of its own, as in conda, Inductor's test of each instruction set fails to
# link, and it writes scalar loops without a word.
_VECTORISE = """

import ctypes
import torch._inductor.config

ctypes.CDLL(torch._C.__file__, ctypes.RTLD_GLOBAL)  # so that conda's build vectorises too
torch._inductor.config.cpp.vec_isa_ok = True
"""
_HAS_SEPARATE_SLEEF = b"/libsleef.so" in Path("/proc/self/maps").read_bytes()

_MARK_BATCH = ("for x in tensors:", "    torch._dynamo.maybe_mark_dynamic(x, 0)")

_expands = has_no_kernel
_idiom = compiled_idiom
switches = inductor.switches
_SPELLINGS = declaration(Torch.spellings)
features = inductor_features.features


@contextmanager
def _compiling_a_pack() -> Iterator[None]:
    with sharing_libraries(), inductor_features.watching():
        yield


def start(options: Options) -> None:
    check_options(options)
    # Otherwise each case would fail, and pass for a finding.
    for program in (os.environ.get("CXX", "g++"), "openssl"):
        if options["backend"] == "inductor" and not shutil.which(program):
            raise FileNotFoundError(f"Inductor needs `{program}` on the PATH")
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    # Either would have each case run eagerly, and pass for a compiled one.
    torch._dynamo.config.suppress_errors = False
    is_compiling = torch.compile(lambda x: x + torch.compiler.is_compiling(), backend="eager")
    if not is_compiling(torch.zeros(())):
        raise RuntimeError(
            "torch.compile is switched off, as by TORCHDYNAMO_DISABLE or TORCH_COMPILE_DISABLE"
        )


def source(graph: Graph, options: Options) -> str:
    """Without the reset, Dynamo would soon give up on a function that keeps changing."""
    if inductor.DYNAMO.name in graph.off:
        return torch_source(graph, options, "graph")
    if any(n.op == "elu" and not math.isfinite(n.attrs.get("alpha", 1)) for n in graph.nodes):
        raise Declined("Inductor's elu multiplies a zero by alpha, even by one that is not finite")
    keywords = f"{inductor.keywords(options, graph.off)}, dynamic={graph.dynamic == 'all'}"
    has_gradient = any(node.op == "gradient" for node in graph.nodes)
    compiled = f"torch.compile(graph, {keywords}, fullgraph={not has_gradient})"
    setup = _VECTORISE if _HAS_SEPARATE_SLEEF and "inductor" in keywords else ""
    setup += _COMPILED_VJP.format(keywords=keywords) if has_gradient else ""
    setup += f"\n\ntorch.compiler.reset()\ncompiled = {compiled}\n"
    marks = _MARK_BATCH if graph.dynamic == "batch" else ()
    return torch_source(graph, options, "compiled", marks) + setup


def timed(graph: Graph, options: Options, inputs: list[Array]) -> Timed:
    compiled = load_source(source(graph, options), graph)["compiled"]
    return torch_timed(
        Torch(graph, options), lambda *x: [y.contiguous() for y in compiled(*x)], inputs
    )

"""Where the source of a case runs."""

from __future__ import annotations

import importlib
import sys
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from lockstep import Graph, Runner
from lockstep.source import large_consts, needs_ml_dtypes

SEAM = "\n# ---\n"
"""May stand between top-level statements, so that the parts that repeat are compiled once."""

# One real module for all cases, since a tracing compiler looks globals up by their module's name.
_NAME = "lockstep_case"
_MODULE = sys.modules[_NAME] = ModuleType(_NAME)


@lru_cache(maxsize=64)
def _compiled(source: str) -> CodeType:
    return compile(source, "<case>", "exec", dont_inherit=True)


def unload_source() -> None:
    """Lets go of the last graph's weights before the next arrive."""
    vars(_MODULE).clear()
    _MODULE.__name__ = _NAME


def load_source(source: str, graph: Graph, model_file: str = "") -> dict[str, Any]:
    """The names that it defines, which replace those of the last source.

    A model's runner may have to outlive later graphs, so its names are its own. `MODEL` is its
    bytes, or else the path that is given.
    """
    scope: dict[str, Any] = {"__name__": _NAME} if graph.onnx else vars(_MODULE)
    unload_source()
    scope.update(np=np, MODEL=model_file or graph.onnx, CONSTS=large_consts(graph))
    if needs_ml_dtypes(graph):
        scope["ml_dtypes"] = importlib.import_module("ml_dtypes")
    for part in source.split(SEAM):
        exec(_compiled(part), scope)
    return scope


def scope_of(runner: Runner) -> dict[str, Any]:
    """The names that the source of a runner defines."""
    return runner.__globals__

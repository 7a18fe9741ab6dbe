"""The patterns that Inductor rewrote, its counters, and the kernels that it wrote or called."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from torch._dynamo.utils import counters
from torch._inductor import metrics, pattern_matcher
from torch._inductor.graph import GraphLowering

from lockstep import Graph, Options, Runner

_CALL = re.compile(r"(?:extern_kernels|torch\.ops)\.([\w.]+)\(")
_COMMENT = re.compile(r"^\s*#(?!pragma).*", re.MULTILINE)
# What a C++ kernel calls is what tells one way of generating it from another.
_HELPER = re.compile(r"\b(?:at::vec::|std::)?(?!static_|decl)([a-z]\w+)(?:<[^;=()]*>)?\(")
_METHOD = re.compile(r"\.([a-z]\w*)\(")
_VECTOR = re.compile(r"Vectorized(N?)<([\w:]+)")
_KERNEL = re.compile(r"cpp_pybinding\(.*?r'''(.*?)'''", re.DOTALL)
_OPENMP = re.compile(r"#pragma omp (\w+)")

_PLAIN_C = re.compile(r"(tmp|align).*|x\d+|\w+_t|kernel|for|if|float|double|bool|data|get")

_seen: set[str] = set()


def features_of_code(code: str) -> Iterator[str]:
    yield from (f"extern kernel: {name}" for name in _CALL.findall(_COMMENT.sub("", code)))
    for kernel in _KERNEL.findall(code):
        names = {*_HELPER.findall(kernel), *_METHOD.findall(kernel)}
        helpers = (name for name in names if not _PLAIN_C.fullmatch(name))
        yield from (f"kernel calls: {re.sub('helper.*', 'helper', name)}" for name in helpers)
        yield from (f"kernel has: omp {word}" for word in _OPENMP.findall(kernel))
        for wide, type_name in _VECTOR.findall(kernel):
            yield f"kernel has: {'several vectors' if wide else 'a vector'} of {type_name}"


def _watched(entry: Any) -> Any:
    apply = entry.apply

    def noting(self: Any, match: Any, *rest: Any) -> Any:
        ops = sorted({str(node.target).removeprefix("aten.").split(".")[0] for node in match.nodes})
        name = self.handler.__name__ if hasattr(self, "handler") else " ".join(ops)
        _seen.add(f"pattern: {name}")
        return apply(self, match, *rest)

    return patch.object(entry, "apply", noting)


@contextmanager
def watching() -> Iterator[None]:
    """Notes the features of what is compiled meanwhile, in place of the earlier ones."""
    _seen.clear()
    counters.clear()
    metrics.reset()
    with ExitStack() as stack:
        for entry in pattern_matcher.PatternEntry.__subclasses__():
            stack.enter_context(_watched(entry))
        with patch.object(
            GraphLowering, "save_output_code", lambda code: _seen.update(features_of_code(code))
        ):
            yield
    counts = {**counters["inductor"], **vars(metrics)}
    _seen.update(
        f"counter: {name}"
        for name, count in counts.items()
        if isinstance(count, (int, list)) and count and not re.search("^_|^[A-Z]|cache", name)
    )


def features(graph: Graph, options: Options, runner: Runner) -> list[str]:
    names = sorted(_seen)
    _seen.clear()
    return names

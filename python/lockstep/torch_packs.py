"""Building all the C++ kernels of a pack with one call of the compiler.

Inductor makes a library of each stretch of a graph between two calls of ATen or oneDNN, and most of
the time for each goes to PyTorch's header and to the linker. Here the same kernels, under the same
flags, share one. What fails is run again without this.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any
from unittest.mock import patch

import torch._functorch.config
import torch._inductor.config
from torch._inductor.async_compile import AsyncCompile
from torch._inductor.codecache import CppPythonBindingsCodeCache

_HEADER = "#include <torch/csrc/inductor/cpp_prefix.h>"
_ENTRY = 'extern "C"'

_DISPATCH = """
extern "C" void kernel(int64_t which, uintptr_t address) {{
    const int64_t* words = reinterpret_cast<const int64_t*>(address);
    switch (which) {{ {} }}
}}
"""


class _Library:
    """It is built when the first of its kernels is called."""

    def __init__(self) -> None:
        self._sources: list[str] = []
        self._cases: list[str] = []

    @property
    def is_built(self) -> bool:
        return "_entry" in vars(self)

    def add(self, types: list[str], source: str) -> Callable[..., None]:
        which = len(self._sources)
        body = source.replace(_HEADER, "").replace(_ENTRY, "__attribute__((noipa))")
        arguments = ", ".join(f"({name})words[{i}]" for i, name in enumerate(types))
        self._sources.append(f"namespace k{which} {{\n{body}\n}}\n")
        self._cases.append(f"case {which}: return k{which}::kernel({arguments});")
        return partial(self._call, which)

    @cached_property
    def _entry(self) -> Any:
        source = "\n".join([_HEADER, *self._sources, _DISPATCH.format("\n".join(self._cases))])
        return CppPythonBindingsCodeCache.load_pybinding(["int64_t", "uintptr_t"], source)

    def _call(self, which: int, *arguments: Any) -> None:
        words = array("q", (x if isinstance(x, int) else x.data_ptr() for x in arguments))
        self._entry(which, words.buffer_info()[0])


def _can_share(types: list[str], source: str) -> bool:
    takes_words = all(name.endswith(("*", "int64_t")) for name in types)
    return takes_words and source.count("#include") == source.count(_HEADER) == source.count(_ENTRY)


@contextmanager
def sharing_libraries() -> Iterator[None]:
    """No pack comes twice, so its graphs are not cached either."""
    build_alone = AsyncCompile.cpp_pybinding
    library = _Library()

    def build(self: Any, types: list[str], source: str) -> Any:
        nonlocal library
        if not _can_share(types, source):
            return build_alone(self, types, source)
        library = _Library() if library.is_built else library
        return library.add(types, source)

    no_graph_cache = torch._inductor.config.patch(fx_graph_cache=False)
    no_autograd_cache = torch._functorch.config.patch(enable_autograd_cache=False)
    with patch.object(AsyncCompile, "cpp_pybinding", build), no_graph_cache, no_autograd_cache:
        yield

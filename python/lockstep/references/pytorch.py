"""A PyTorch function as a reference."""

from __future__ import annotations

import contextlib
import logging
import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._dynamo.source import ConstantSource
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

from lockstep.errors import Untraceable
from lockstep.references import Body, Tensor, UnfitShapes
from lockstep.references.aten.table import DTYPES
from lockstep.references.constants import Constants
from lockstep.references.graph import is_symbolic
from lockstep.references.recorder import record
from lockstep.references.template import Template

_COST_OF_SYMBOLS = 32
"""A symbolic trace takes about as long as this many on real tensors."""


@dataclass
class _Family:
    """Inputs of the same types and ranks, with 0s and 1s in the same places."""

    templates: list[Template] = field(default_factory=list)
    bodies: dict[tuple[int, ...], Body] = field(default_factory=dict)
    """For the extents at which no template held."""


def _is_worth_symbols(inputs: Sequence[Tensor], misses: int) -> bool:
    """A symbolic trace is tried less often as misses mount, since it may hold for few shapes.

    Families with an extent of 0 or 1 are many, and most are rare. So they first have to earn it.
    """
    is_common = all(n >= 2 for x in inputs for n in x.shape)
    is_power_of_two = misses & (misses - 1) == 0
    return is_power_of_two and (is_common or misses >= _COST_OF_SYMBOLS)


class Traced:
    """Traces `function`, which takes only tensors, and keeps its large consts in `folder`.

    New shapes are first traced on real tensors. That gives PyTorch's own errors, and fills any
    cache that the function keeps with tensors that it can use later. A second trace, on symbolic
    shapes, then stands for all the shapes at which its guards hold.
    """

    def __init__(self, function: Callable[..., Any], folder: Path, device: str = "cpu") -> None:
        self._function = function
        self._device = device
        self._constants = Constants(folder)
        self._families: dict[tuple[Any, ...], _Family] = defaultdict(_Family)
        self._is_steady = False

    def run(self, *inputs: Any) -> Any:
        return self._function(*inputs)

    def body(self, inputs: Sequence[Tensor]) -> Body:
        key = tuple((x.type, *(min(n, 2) for n in x.shape)) for x in inputs)
        family = self._families[key]
        extents = tuple(n for x in inputs for n in x.shape if n >= 2)
        if extents in family.bodies:
            return family.bodies[extents]
        for template in family.templates:
            if body := template.fill(extents):
                return body
        body = self._concrete_body(inputs)
        if not self._is_steady:
            self._check_steadiness(inputs)
        family.bodies[extents] = body
        if _is_worth_symbols(inputs, misses=len(family.bodies)):
            # Not every op takes symbolic shapes, and the concrete trace has found no fault.
            with contextlib.suppress(Exception):
                family.templates.append(self._symbolic_template(inputs))
        return body

    def _check_steadiness(self, inputs: Sequence[Tensor]) -> None:
        """What goes round PyTorch's ops shows as a const that changes from one trace to another."""
        with contextlib.suppress(UnfitShapes):
            if self._concrete_body(inputs) != self._concrete_body(inputs, cell=1):
                raise Untraceable(
                    "Lockstep cannot trace the reference: its graph changes from call to call. It"
                    " draws random numbers, keeps a count, or reads cells outside PyTorch's ops."
                )
            self._is_steady = True

    def _concrete_body(self, inputs: Sequence[Tensor], cell: int = 0) -> Body:
        tensors = [
            torch.full(x.shape, cell, dtype=DTYPES[x.type], device=self._device) for x in inputs
        ]
        try:
            with _modules_restored():
                recording = record(self._function, tensors)
        except Untraceable:
            raise
        except Exception as error:
            raise UnfitShapes(f"{type(error).__name__}: {error}") from error
        body = Template(recording, self._constants).fill()
        assert body
        return body

    def _symbolic_template(self, inputs: Sequence[Tensor]) -> Template:
        shape_env = ShapeEnv(duck_shape=False, allow_scalar_outputs=False)
        symbols: list[Any] = []

        def extent(n: int) -> Any:
            if n < 2:
                return n
            source = ConstantSource(f"extent{len(symbols)}")
            symbols.append(shape_env.create_symbol(n, source, DimDynamic.DYNAMIC))
            return shape_env.create_symintnode(symbols[-1], hint=n, source=source)

        fake_mode = FakeTensorMode(shape_env=shape_env, allow_fallback_kernels=False)
        with (
            _quietly(),
            _symbolic_math(),
            _modules_restored(),
            enable_python_dispatcher(),
            fake_mode,
        ):
            tensors = [
                torch.empty([extent(n) for n in x.shape], dtype=DTYPES[x.type], device=self._device)
                for x in inputs
            ]
            recording = record(self._function, tensors, fake_mode)
        guards = [guard.expr for guard in shape_env.guards]
        guards += [a.expr for each in shape_env.deferred_runtime_asserts.values() for a in each]
        return Template(recording, self._constants, symbols, guards)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The concrete trace has given the function's warnings, and a symbolic one may fail unseen."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)


def _symbolic_math() -> Any:
    """`math.sqrt` would tie a trace to one width, and nearly every attention calls it."""
    plain = math.sqrt
    return mock.patch("math.sqrt", lambda n: torch.sym_sqrt(n) if is_symbolic(n) else plain(n))


@contextlib.contextmanager
def _modules_restored() -> Iterator[None]:
    """Undoes what the function assigns to the attributes of any module."""
    saved: dict[int, tuple[dict[str, Any], dict[str, Any]]] = {}

    def saving(method: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(module: Any, *args: Any, **kwargs: Any) -> Any:
            own = vars(module)
            for table in (
                own,
                *(own.get(name, {}) for name in ("_parameters", "_buffers", "_modules")),
            ):
                saved.setdefault(id(table), (table, dict(table)))
            return method(module, *args, **kwargs)

        return wrapper

    module = torch.nn.Module
    names = ("__setattr__", "register_buffer", "register_parameter")
    wrappers: dict[str, Any] = {name: saving(getattr(module, name)) for name in names}
    try:
        with mock.patch.multiple(module, **wrappers):
            yield
    finally:
        for table, contents in saved.values():
            table.clear()
            table.update(contents)

"""The fusions, the library calls and the instructions of what XLA has compiled."""

from __future__ import annotations

import re
from collections.abc import Iterator

import jax
import numpy as np

from lockstep import Graph, Options, Runner
from lockstep.scope import scope_of

_COMPUTATION = re.compile(r"^(?:ENTRY )?%?([\w.-]+) [^\n]*\{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
_OPCODE = re.compile(r" = .*?[\])}] ([a-z][a-z-]*)\(")
_FUSION = re.compile(r"kind=k(\w+), calls=%?([\w.-]+)(.*)")
_EMITTER = re.compile(r'"kind":"(\w+)"')
_CALL = re.compile(r'custom_call_target="([^"]+)"')
_PLUMBING = {"parameter", "constant", "tuple", "get-tuple-element", "fusion"}


def _opcodes(body: str) -> set[str]:
    return set(_OPCODE.findall(body)) - _PLUMBING


def features_of_hlo(text: str) -> Iterator[str]:
    bodies = dict(_COMPUTATION.findall(text))
    fused = set()
    for kind, name, rest in _FUSION.findall(text):
        fused.add(name)
        kind = " ".join([kind.lower(), *_EMITTER.findall(rest)])
        root = _opcodes(bodies[name].partition("ROOT ")[2].partition("\n")[0])
        yield from (f"{kind} fusion, ending in: {opcode}" for opcode in root)
        yield from (f"{kind} fusion, holding: {opcode}" for opcode in _opcodes(bodies[name]))
    for name in bodies.keys() - fused:
        yield from (f"not fused: {opcode}" for opcode in _opcodes(bodies[name]))
    yield from (f"library call: {target}" for target in _CALL.findall(text))


def features(graph: Graph, options: Options, runner: Runner) -> Iterator[str]:
    """With arguments like those of the run, JAX finds the executable in its cache."""
    inputs = [np.zeros(node.shape, node.dtype) for node in graph.inputs]
    placed = jax.device_put(inputs, jax.devices(options["device"])[0])
    return features_of_hlo(scope_of(runner)["compiled"].lower(*placed).compile().as_text())

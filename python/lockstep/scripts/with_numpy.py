"""The call for NumPy and for JAX, which both take NumPy's arrays."""

from __future__ import annotations

from lockstep import Node
from lockstep.scripts import Draft, FailingCall
from lockstep.scripts.statements import parts_of

_WITHOUT_X64 = 'jax.config.update("jax_enable_x64", False)'
_ON_THE_CPU = 'jax.config.update("jax_platforms", "cpu")'


def as_array(node: Node) -> list[str]:
    return ["got = np.asarray(got)"]


def input_lines(call: FailingCall) -> list[str]:
    place = call.literals.assign_placed
    return [line for x in call.inputs for line in place(x.variable, x.cells, x.placing)]


def numpy_idiom(call: FailingCall) -> Draft:
    parts = parts_of(call.source)
    lines = [*parts.before_run, *input_lines(call)]
    return Draft(lines, f"graph({call.arguments})", as_array, parts.imports)


def jax_idiom(call: FailingCall) -> Draft | None:
    if call.options["device"] != "cpu":
        return None
    parts = parts_of(call.source)
    *definitions, compiling = (text for text in parts.before_run if text != _WITHOUT_X64)
    compiled = compiling.removeprefix("compiled = ")
    lines = [_ON_THE_CPU, *definitions, *input_lines(call)]
    return Draft(lines, f"{compiled}({call.arguments})", as_array, parts.imports)

"""Turns a finding into a Mismatch that says what is wrong, what it needs, and how to repeat it."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lockstep.checking.examples import Example, Hazard, example_of
from lockstep.checking.needs import expects_nan, needs_of
from lockstep.checking.snippet import Snippet, number_text
from lockstep.dtypes import dtype_of
from lockstep.errors import Mismatch

if TYPE_CHECKING:
    from lockstep._native import Attempt, Finding

_SHOWN_CELLS = 4
_MOST_SHOWN_CODE = 4000


def _what_is_wrong(failure: Attempt, snippet: Snippet) -> Iterator[str]:
    if failure["fault"]:
        yield f"{snippet.candidate} fails: {failure['message']}"
        return
    names, place = snippet.names, failure["output"]
    results = [result.tensor for result in names.sized.body.results]
    kind = [*results, *(names.sized.inputs[i] for i in names.varied)][place].type
    wrong = "never written" if failure["is_unwritten"] else "wrong"
    yield (
        f"{snippet.candidate} differs from its reference: {names.of_output(place)} is {wrong} in "
        f"{failure['wrong_cells']:,} of {failure['all_cells']:,} cells"
    )
    scalar = dtype_of(kind).type
    for at, wanted, got, allowed in failure["cells"][:_SHOWN_CELLS]:
        limits = f" (allowed: {allowed})" if allowed else ""
        yield (
            f"  at {list(at)}: expected {number_text(scalar(wanted))}, "
            f"got {number_text(scalar(got))}{limits}"
        )


def _remedies(finding: Finding, example: Example, snippet: Snippet) -> Iterator[str]:
    failure, signature = finding["failure"], snippet.signature
    needed = Hazard.nan if expects_nan(failure) else Hazard(0)
    for hazards, _ in finding["input_needs"]:
        needed |= hazards
    if words := [f'"{name}"' for name, bit in Hazard.__members__.items() if bit & needed]:
        yield f"If the function need not support that, pass exclude=[{', '.join(words)}]."
    for name, spec, given, (_, is_plain) in zip(
        signature.names, signature.specs, example.inputs, finding["input_needs"]
    ):
        if given.type in ("i32", "i64") and not spec.range and not is_plain:
            yield f'If {name} holds only some integers, give its spec a range, as "range=[0, 99]".'
    excuse = failure["excuse"].strip()
    if excuse and not needed & (Hazard.nan | Hazard.inf | Hazard.huge):
        yield f"If it is meant to be this inexact, pass contract={excuse!r}."
    if failure["fault"] in ("raises TypeError", "raises AttributeError"):
        yield f'It was given arrays of {snippet.framework}. For others, pass arrays="numpy" or so.'


def mismatch_of(
    finding: Finding, example: Example, snippet: Snippet, path: Path | None
) -> Mismatch:
    signature, names = snippet.signature, snippet.names
    needs = needs_of(finding, example, signature.dims, names)
    earlier = example_of(finding["earlier"]) if finding["earlier"] else None
    code = snippet.code(example, earlier, path, finding["failure"]["fault"])
    shapes = ", ".join(
        f"{name} is {given.type}{list(given.shape)}"
        for name, given in zip(signature.names, example.inputs)
    )
    lines = [*_what_is_wrong(finding["failure"], snippet), f"  where {shapes}", ""]
    lines.append(f"It needs {'; '.join(needs)}." if needs else "It needs nothing special.")
    lines += _remedies(finding, example, snippet)
    if len(code) <= _MOST_SHOWN_CODE:
        lines += ["", "To repeat it:", textwrap.indent(code, "    ")]
    else:
        lines += ["", "The attribute `code` of this exception repeats it."]
    if path:
        verb = "was replayed from" if finding["is_replayed"] else "is tried first next time, from"
        lines += ["", f"This case {verb} {path}"]
    error = Mismatch("\n".join(lines))
    error.needs, error.code = tuple(needs), code
    return error

"""Turns a search without a failure into a report, if it judged enough."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from lockstep.checking.host import Host
from lockstep.checking.report import Report
from lockstep.checking.signature import Dim
from lockstep.errors import NotJudged

if TYPE_CHECKING:
    from lockstep._native import Attempt, Examination, Tally

_LEAST_CASES = 5
_LEAST_SHARE = 0.2
_BLUNT = 0.25
_FEW_VALUES = 16


def _is_enough(tally: Tally) -> bool:
    run = tally["agreed"] + tally["unjudged"] + tally["reference_failed"]
    return tally["agreed"] >= max(_LEAST_CASES, _LEAST_SHARE * run, tally["reference_failed"])


def _what_failed(attempt: Attempt) -> str:
    if not attempt["cells"]:
        return attempt["message"]
    _, wanted, got, _ = attempt["cells"][0]
    return f"it gives {got:.9g} for {wanted:.9g}"


def _notes(found: Examination, host: Host, is_complete: bool) -> list[str]:
    """With `is_complete`, also what is usual in a pass."""
    forward, backward, samples = found["forward"], found["backward"], found["samples"]
    notes = []
    if host.varied and host.graphs.has_parameters:
        notes.append(
            "the gradients of the reference's parameters were not checked; for those, pass them "
            "as inputs, as with torch.func.functional_call"
        )
    if found["is_saved_open"] and host.store and host.store.path.exists():
        notes.append(f"the saved failure could not be judged, and is kept in {host.store.path}")
    blunt = {"results": forward, "gradients": backward}
    if kinds := [kind for kind, tally in blunt.items() if tally["resolution"] > _BLUNT]:
        notes.append(
            f"on normal data, rounding could hide a large error in the {' and '.join(kinds)}; "
            "if the candidate takes a wider type, check that too"
        )
    if count := forward["reference_failed"] + backward["reference_failed"]:
        notes.append(
            f"in {count:,} cases the candidate fails, but so does the reference when it is run, "
            f"so they do not count; in the first, {_what_failed(samples['reference_failed'])}"
        )
    if count := forward["declined"] + backward["declined"]:
        notes.append(f"the candidate declined {count:,} cases: {samples['declined']['message']}")
    if host.graphs.takes_none:
        notes.append(
            f"the reference refused every size that was tried, first {host.graphs.first_refusal}"
        )
    elif host.graphs.refusals:
        notes.append(
            f"the reference refused {host.graphs.refusals:,} sizes, which `dims` could leave out; "
            f"the first was {host.graphs.first_refusal}"
        )
    if is_complete and (count := forward["unjudged"] + backward["unjudged"]):
        notes.append(
            f"{count:,} cases could not be judged; in the first, {samples['unjudged']['message']}. "
            'A range in a spec, as in "f32[n] range=[0.1, 4]", keeps to data that means something'
        )
    if is_complete and (count := forward["not_run"] + backward["not_run"]):
        notes.append(f"{count:,} cases were not run; in the first, {samples['not_run']['message']}")
    return notes


def _gaps(found: Examination, dims: Sequence[Dim]) -> Iterator[str]:
    """What a pass has not shown, though its user may well think so."""
    for dim, least, greatest in zip(dims, found["least_sizes"], found["greatest_sizes"]):
        listed = dim.values if len(dim.values) <= _FEW_VALUES else ()
        if missed := [f"{value:,}" for value in listed if not least <= value <= greatest]:
            yield f"no case with {dim.name} = {' or '.join(missed)} agreed; try more `seconds`"
    tallies = found["forward"], found["backward"]
    if any(0 < tally["agreed"] == tally["only_close"] for tally in tallies):
        yield "every case was too large to judge in full; name an extent, so that it can be small"


def report_of(found: Examination, host: Host, seed: int) -> Report:
    forward, backward = found["forward"], found["backward"]
    wanted = {"": forward, " with gradients": backward} if host.varied else {"": forward}
    for kind, tally in wanted.items():
        if not _is_enough(tally):
            summary = f"only {tally['agreed']:,} cases{kind} were judged, which is too few to pass"
            notes = _notes(found, host, is_complete=True)
            cause = host.graphs.first_cause if host.graphs.refusals else None
            raise NotJudged("\n  ".join([summary, *notes])) from cause
    ranges = zip(found["least_sizes"], found["greatest_sizes"])
    sharpness = [
        None if math.isnan(t["resolution"]) else t["resolution"] for t in (forward, backward)
    ]
    return Report(
        cases=forward["agreed"] + backward["agreed"],
        unjudged=sum(t["unjudged"] + t["reference_failed"] for t in (forward, backward)),
        resolution=sharpness[0],
        gradient_resolution=sharpness[1],
        sizes={dim.name: ends for dim, ends in zip(host.signature.dims, ranges)},
        most_cells=found["most_cells"],
        only_close=forward["only_close"] + backward["only_close"],
        seed=seed,
        notes=(*_notes(found, host, is_complete=False), *_gaps(found, host.signature.dims)),
    )

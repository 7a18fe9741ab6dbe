"""repro.py: a script that shows a finding without Lockstep."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lockstep import Array, Graph, Options
from lockstep.scope import SEAM
from lockstep.scripts import Draft, FailingCall, Idiom, Input
from lockstep.scripts.literals import Literals
from lockstep.scripts.statements import joined, names_read, used_imports
from lockstep.scripts.trial import run_script
from lockstep.scripts.verdict import Allowed, judging
from lockstep.scripts.with_numpy import as_array, input_lines
from lockstep.source import large_consts
from lockstep.wire import Payload

_IMPORTS = ["import ctypes", "from pathlib import Path", "import ml_dtypes", "import numpy as np"]
_PERTURB = "ctypes.CDLL(None).mallopt(-6, 165)  # glibc: bytes left unwritten hold 0x5a"
_FILES = {
    "MODEL": 'MODEL = Path(__file__).with_name("model.onnx").read_bytes()',
    "DATA": 'DATA = np.load(Path(__file__).with_name("data.npz"))',
}


@dataclass
class Failure:
    graph: Graph
    options: Options
    source: str
    placings: list[str]
    symptom: str
    """The name of its kind, or an exception's type and message."""
    earlier_calls: list[list[Array]]
    """The inputs that the same session had before."""


@dataclass
class Script:
    text: str
    data: dict[str, Array]

    def save(self, folder: Path) -> Path:
        (folder / "data.npz").unlink(missing_ok=True)
        if self.data:
            np.savez_compressed(folder / "data.npz", **self.data)  # type: ignore[arg-type]
        (folder / "repro.py").write_text(self.text, encoding="utf-8")
        return folder / "repro.py"


class Author:
    """The payload has the inputs, then each output's value, bounds and where a NaN will do."""

    def __init__(self, failure: Failure, payload: Payload) -> None:
        self.failure = failure
        graph, stem = failure.graph, "x"
        while re.search(rf"(?m)^(def |class )?{stem}\d*\b", failure.source):
            stem += "_"
        names = [f"{stem}{place}" for place in range(len(graph.inputs))]
        self.inputs = [
            Input(name if len(names) > 1 else stem, payload.array(node.shape, node.dtype), placing)
            for name, node, placing in zip(names, graph.inputs, failure.placings)
        ]
        self.allowed = [Allowed.read(node, payload) for node in graph.outputs]

    def new_call(self) -> FailingCall:
        failure = self.failure
        return FailingCall(failure.graph, failure.options, failure.source, self.inputs, Literals())

    def calling_and_judging(self, call: FailingCall, draft: Draft) -> list[str]:
        outputs = call.graph.outputs
        watches_inputs = self.failure.symptom == "changed-input"
        cells = f"[each.tobytes() for each in [{call.arguments}]]"
        lines = [f"before = {cells}"] if watches_inputs else []
        is_sole = len(outputs) == 1 and not watches_inputs
        if is_sole:
            lines.append(f"[got] = {draft.call}")
        elif draft.call != "results":
            lines.append(f"results = {draft.call}")
        if watches_inputs:
            lines += [f"agrees = before == {cells}", 'print("the inputs are intact:", agrees)']
        elif not is_sole:
            lines.append("agrees = True")
        for place, (node, allowed) in enumerate(zip(outputs, self.allowed)):
            allowed = allowed.widened() if draft.widens_bf16 and node.type == "bf16" else allowed
            lines += [] if is_sole else ["", f"got = results[{place}]"]
            lines += [*draft.reading(node), *([""] if is_sole else [])]
            lines += judging(node.name, allowed, call.literals)
            lines += [] if is_sole else ["agrees &= right.all()"]
        agrees = "right.all()" if is_sole else "agrees"
        lines.append(f'print("all as expected" if {agrees} else "wrong")')
        return [*lines, f"raise SystemExit(0 if {agrees} else 1)"]

    def finished(self, call: FailingCall, body: str, imports: list[str], perturbs: bool) -> Script:
        """Adds what the body takes for granted."""
        head = []
        if "CONSTS" in names_read(body):
            weights = large_consts(call.graph).items()
            items = ", ".join(f"{name!a}: {call.literals.expression(x)}" for name, x in weights)
            head.append(f"CONSTS = {{{items}}}")
        read = names_read("\n".join([*head, body]))
        head[:0] = [line for name, line in _FILES.items() if name in read]
        body = "\n".join([*([_PERTURB] if perturbs else []), *head, body])
        lines = [*used_imports([*_IMPORTS, *imports], body), "", body, ""]
        return Script("\n".join(lines), call.literals.large)

    def in_idiom(self, idiom: Idiom) -> Script | None:
        call, failure = self.new_call(), self.failure
        is_plain_call = not failure.earlier_calls and failure.symptom != "changed-input"
        if not is_plain_call or not (draft := idiom(call)):
            return None
        body = joined([*draft.lines, "\n".join(self.calling_and_judging(call, draft))])
        return self.finished(call, body, draft.imports, failure.symptom == "unwritten")

    def as_it_ran(self, perturbs: bool) -> Script:
        call = self.new_call()
        lines = [call.source.replace(SEAM, "\n").strip("\n"), ""]
        if self.failure.earlier_calls:
            lines.append("# The same session ran other sizes first.")
        for inputs in self.failure.earlier_calls:
            lines.append(f"run({', '.join(call.literals.expression(x) for x in inputs)})")
        draft = Draft([*lines, *input_lines(call)], f"run({call.arguments})", as_array)
        body = "\n".join([*draft.lines, *self.calling_and_judging(call, draft)])
        return self.finished(call, body, [], perturbs)


def write_reproducer(
    folder: Path, failure: Failure, payload: Payload, idiom: Idiom | None, seconds: float
) -> None:
    """Writes the short script if that fails alike, and otherwise the very source that ran.

    repro.log has what the script printed, if it failed. Each has a third of the `seconds`.
    """
    author = Author(failure, payload)
    faithful = author.as_it_ran(perturbs=True)
    script = faithful.save(folder)  # A campaign may end before the rest is done.
    if failure.symptom == "hang":
        return
    short = (idiom and author.in_idiom(idiom)) or author.as_it_ran(failure.symptom == "unwritten")
    ending = run_script(short.save(folder), seconds / 3)
    if not ending.fails_as(failure.symptom) and short.text != faithful.text:
        ending = run_script(faithful.save(folder), seconds / 3)
    if ending.fails():
        script.with_suffix(".log").write_text(ending.log(), encoding="utf-8")

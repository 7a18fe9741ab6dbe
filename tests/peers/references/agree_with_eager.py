"""Usage: agree_with_eager.py ORACLE [PATTERN]

Writes each traced reference as cases whose pins are eager PyTorch's results. `oracle diff` then
holds the pins to the words that a contract allows the graph, so there is no tolerance to pick.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from table import ROWS
from torch.utils._pytree import tree_leaves

from lockstep.references import Tensor
from lockstep.references.aten.table import DTYPES, type_of
from lockstep.references.pytorch import Traced

TORCH_CONTRACT = Path(__file__).parents[3] / "contracts" / "torch.contract"
# Where the graph and PyTorch reach one real number by different steps.
ALGEBRA = "allow real-algebra\nallow any-order\nallow extra-precision\nallow zero-sign\n"
EAGER = """
allow any-nan  # a pin is written without its NaN's sign
bound log_softmax cross_entropy ulp=2 for f16 bf16  # it rounds the sum, and then its logarithm
"""

TRACED_AT = {"b": 3, "h": 2, "m": 5, "n": 7, "d": 8}
REUSED_AT = {"b": 4, "h": 3, "m": 7, "n": 9, "d": 12}
ALL_EQUAL = dict.fromkeys("bhmnd", 4)
SPECIAL_VALUES = [math.nan, math.inf, -math.inf, 0.0, -0.0, 1.0, -1.0]


def drawn(spec, float_type, sizes, special):
    name, extents, least, most = re.fullmatch(r"(\w+)\[(.*)\](?:(.+):(.+))?", spec).groups()
    dtype = DTYPES[float_type if name == "T" else name]
    shape = [sizes.get(n) or int(n) for n in extents.split(",") if n]
    if dtype == torch.bool:
        return torch.rand(shape) < 0.5
    if not dtype.is_floating_point:
        return torch.randint(int(least), int(most) + 1, shape).to(dtype)
    cells = torch.empty(shape).uniform_(float(least or -1), float(most or 1))
    if special:
        places = torch.randperm(cells.numel())[: len(SPECIAL_VALUES)]
        cells.view(-1)[places] = torch.tensor(SPECIAL_VALUES)[: len(places)]
    return cells.to(dtype)


def described(tensor):
    return Tensor(type_of(tensor.dtype), tuple(tensor.shape))


def listed(tensor):
    cells = tensor.float() if tensor.is_floating_point() else tensor.long()
    words = ", ".join(map(repr, cells.flatten().tolist()))
    return f"{type_of(tensor.dtype)}{list(tensor.shape)} {{{words}}}"


def run_eagerly(traced, body, inputs):
    """What stands for each of the body's results."""
    after = [x.clone() for x in inputs]
    eager = [leaf for leaf in tree_leaves(traced.run(*after)) if leaf is not None]
    written = [r.written_input for r in body.results if r.written_input is not None]
    for i, (x, y) in enumerate(zip(inputs, after)):
        assert i in written or listed(x) == listed(y), f"the write to input {i} is lost"
    return eager + [after[i] for i in written]


def case_text(inputs, statements, pins):
    lines = ["lockstep 6"]
    lines += [f"x{i} = {'param' if i else 'input'} {listed(x)}" for i, x in enumerate(inputs)]
    lines += [*statements, "output " + " ".join(pins)]
    lines += [f"expect {name} {listed(y)}" for name, y in pins.items()]
    return "\n".join(lines) + "\n"


def case_of(traced, inputs):
    body = traced.body([described(x) for x in inputs])
    eager = run_eagerly(traced, body, inputs)
    assert [r.tensor for r in body.results] == [described(y) for y in eager]
    names = [result.node for result in body.results]
    assert len(set(names)) == len(names) and all(name.startswith("n") for name in names)
    return case_text(inputs, [body.statements], dict(zip(names, eager)))


def gradient_case_of(traced, inputs):
    body = traced.body([described(x) for x in inputs])
    assert body.no_gradients is None
    varied = {i: x.requires_grad_() for i, x in enumerate(inputs) if x.is_floating_point()}
    eager = zip(body.results, run_eagerly(traced, body, inputs))
    floats = {r.node: y for r, y in eager if y.dtype == torch.float32}
    seeds = {name: torch.rand_like(y) - 0.5 for name, y in floats.items()}
    sum((floats[name] * seed).sum() for name, seed in seeds.items()).backward(
        inputs=list(varied.values())
    )
    lines = [body.statements, *(f"d{name} = param {listed(seed)}" for name, seed in seeds.items())]
    pairs = " ".join(f"{name} d{name}" for name in seeds)
    lines += [f"dx{i} = gradient x{i} {pairs}" for i in varied]
    pins = {f"dx{i}": torch.zeros_like(x) if x.grad is None else x.grad for i, x in varied.items()}
    return case_text(inputs, lines, pins)


def write_cases(name, row, type, folder):
    kind = "algebra" if row.algebra else "steps"
    calls = []
    traced = Traced(lambda *xs: (calls.append(1), row.function(*xs))[1], folder)

    def write(label, sizes, special=False):
        inputs = [drawn(spec, type, sizes, special) for spec in row.inputs]
        text = case_of(traced, inputs)
        assert all(f"= {op} " in text for op in row.keeps.split()), "a composite is decomposed"
        (folder / f"{name}-{type}-{label}.{kind}.case").write_text(text)

    write("first", TRACED_AT)
    calls.clear()
    write("second", REUSED_AT)
    is_reused = len(calls) == 1
    if row.special:
        write("special", REUSED_AT, special=True)
    if type == "f32" and row.gradients:
        inputs = [drawn(spec, type, REUSED_AT, False) for spec in row.inputs]
        text = gradient_case_of(traced, inputs)
        (folder / f"{name}-gradient.algebra.case").write_text(text)
    if type == row.types[0]:
        write("equal", ALL_EQUAL)
        write("one", {**TRACED_AT, "h": 1, "d": 2, "m": 3, "n": 3})
    assert is_reused or not row.symbolic, "it is traced again for new sizes"


def failures(oracle, folder, kind, liberties):
    cases = sorted(folder.glob(f"*.{kind}.case"))
    if not cases:
        return []
    contract = folder / f"{kind}.contract"
    contract.write_text(TORCH_CONTRACT.read_text() + liberties)
    command = [oracle, "diff", "--json", "--sanitizer=none", "--contract", contract, *cases]
    report = json.loads(subprocess.run(command, capture_output=True, text=True).stdout)
    print(f"{kind}: {report['passed']} cases agree")
    return [
        " ".join(str(case.get(key, "")) for key in ("path", "message", "excuse", "cells"))
        for case in report["cases"]
        if case["outcome"] != "ok"
    ]


def main(folder, oracle, pattern=""):
    torch.set_num_threads(1)
    wrong = []
    for name, row in ROWS.items():
        for type in row.types if re.search(pattern, name) else ():
            torch.manual_seed(1)
            try:
                write_cases(name, row, type, folder)
            except Exception as error:
                wrong.append(f"{name} in {type}: {error!r}")
    wrong += failures(oracle, folder, "steps", EAGER)
    wrong += failures(oracle, folder, "algebra", EAGER + ALGEBRA)
    sys.exit("\n".join(wrong) or None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])

"""`check` and `load`."""

from __future__ import annotations

import importlib.util
import math
import os
import secrets
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from lockstep import _native
from lockstep.checking.contracts import contracts_for, includes_default
from lockstep.checking.examples import Hazard, example_of
from lockstep.checking.failures import mismatch_of
from lockstep.checking.frameworks import Torch, framework_named, is_torch_tensor
from lockstep.checking.graphs import Graphs
from lockstep.checking.host import Callee, Host, without_expanded
from lockstep.checking.memory import Memory
from lockstep.checking.passes import report_of
from lockstep.checking.report import Report, listeners
from lockstep.checking.signature import Dims, Signature, is_tensor
from lockstep.checking.snippet import Snippet, is_literal
from lockstep.checking.store import Store, read_example
from lockstep.references import Reference

if TYPE_CHECKING:
    from lockstep._native import Examination

__all__ = ["Report", "check", "load"]

File = Union[str, "os.PathLike[str]"]

_MAX_MEMORY = 2.0**31


def _name_of(function: object, otherwise: str) -> str:
    name = getattr(function, "__name__", "")
    return name if isinstance(name, str) and name.isidentifier() else otherwise


def _excluded(exclude: Iterable[str] | None) -> int:
    hazards = 0
    for word in [exclude] if isinstance(exclude, str) else exclude or ():
        if str(word).lower() not in Hazard.__members__:
            raise ValueError(f"`exclude` has {word!r}; write some of {list(Hazard.__members__)}")
        hazards |= Hazard[word.lower()]
    return hazards


def _usual_arrays(reference: object, inputs: Sequence[object]) -> str:
    for example in filter(is_tensor, inputs):
        if is_torch_tensor(example):
            return "torch"
        return "jax" if type(example).__module__.startswith("jax") else "numpy"
    return "torch" if callable(reference) else "numpy"


def _open_reference(
    reference: Callable[..., Any] | File, signature: Signature, folder: Path, device: str
) -> tuple[Reference, Callee | None]:
    # Each is imported only here, since the first needs PyTorch.
    if callable(reference):
        from lockstep.references.pytorch import Traced

        traced = Traced(signature.of_tensors(reference), folder, device)
        return traced, Callee(traced.run, Torch(device))
    if not isinstance(reference, (str, os.PathLike)):
        raise TypeError(
            "`reference` must be a PyTorch function or module, or a .case or .onnx file"
        )
    from lockstep.references.stored import Stored

    return Stored(Path(reference), folder), None


def _open_store(
    saves: bool | File, candidate: object, reference: object, signature: Signature
) -> Store | None:
    """A check is known by its test or script, and by its arguments."""
    if saves is False:
        return None
    if not isinstance(saves, (bool, str, os.PathLike)):
        raise TypeError("`saves` must be True, False or a folder")
    name = _name_of(candidate, "candidate")
    test = os.environ.get("PYTEST_CURRENT_TEST", sys.argv[0]).removesuffix(" (call)")
    against = _name_of(reference, "") if callable(reference) else str(reference)
    identity = [test, name, against, *(spec.text for spec in signature.specs)]
    folder = Path(".lockstep" if isinstance(saves, bool) else saves)
    numbers = [repr(x) for x in signature.arguments if isinstance(x, (int, float, tuple))]
    store = Store(folder, name, identity + [x for x in numbers if is_literal(x)])
    store.adopt(Store(folder, name, identity))  # An earlier release went by the specs alone.
    return store


def _conclude(found: Examination, host: Host, spell: Callable[..., Snippet], seed: int) -> Report:
    __tracebackhide__ = True
    finding = found["finding"]
    if finding is None:
        if host.store:
            host.store.forget_call()
        report = report_of(found, host, seed)
        if host.store and not found["is_saved_open"]:
            host.store.forget_failure()
        for listener in listeners:
            listener(report)
        return report
    sized = host.graphs.sized(finding["example"][0])
    example = without_expanded(example_of(finding["example"]), sized.written)
    if host.store:
        host.store.keep_failure(example)
    path = host.store.path if host.store else None
    error = mismatch_of(finding, example, spell(host.names(sized)), path)
    raise error from host.last_exception if finding["failure"]["fault"][:6] == "raises" else None


def check(
    candidate: Callable[..., Any],
    reference: Callable[..., Any] | File,
    inputs: Sequence[object],
    *,
    dims: Dims | None = None,
    contract: File | None = None,
    gradients: bool | Sequence[int] = False,
    seconds: float = 10,
    seed: int | None = None,
    device: str = "cpu",
    exclude: Iterable[str] = (),
    arrays: str | None = None,
    saves: bool | File = True,
) -> Report:
    """Checks `candidate` against `reference` on many sizes, layouts and kinds of data.

    Raises Mismatch with a reduced case if they differ by more than rounding explains, and
    NotJudged if too little could be judged.

    reference: a PyTorch function or module, or the path of a case file or an ONNX model.
    inputs: for each argument a spec such as "bf16[rows, d]" or "i64[n] range=[0, d-1]", an example
        tensor, or any other value, which is passed as it is. A named extent varies.
    dims: the values that a name may take, as in {"d": range(8, 8193, 8)}.
    contract: a contract's name or path, or lines to add to the default one.
    gradients: True for those of all float inputs, or the places of some among `inputs`.
    seconds: how long to search. Tracing, compiling and reducing come on top.
    exclude: what the candidate need not support: "nan", "inf", "huge", "strides", "offsets".
    arrays: what the candidate takes: "torch", "numpy" or "jax". By default it is what the example
        tensors are, or else "torch" for a PyTorch reference and "numpy" for a file.
    saves: the folder for failures, which are tried first next time. True means `.lockstep`.
    """
    __tracebackhide__ = True
    if not callable(candidate):
        raise TypeError("`candidate` must be the function to test, and not a result of calling it")
    if not isinstance(seconds, (int, float)) or not 0 < seconds < math.inf:
        raise ValueError(f"`seconds` is {seconds!r}; write a number above 0")
    if seed is not None and (not isinstance(seed, int) or not 0 <= seed < 2**64):
        raise ValueError(f"`seed` is {seed!r}; write None, or an integer from 0 to 2**64 - 1")
    seed = secrets.randbits(32) if seed is None else seed
    device = str(device)
    signature = Signature(inputs, dims, reference if callable(reference) else candidate)
    varied = signature.varied(gradients)
    if callable(reference) and not importlib.util.find_spec("torch"):
        raise ImportError(
            "a function as the reference is traced with PyTorch; install that, or give the path "
            "of a .case or .onnx file"
        )
    framework = framework_named(arrays or _usual_arrays(reference, inputs), device)
    if varied and framework.name == "numpy":
        raise ValueError('NumPy has no gradients; write arrays="torch" or arrays="jax"')
    excluded = _excluded(exclude) | framework.lacks
    contracts = contracts_for(contract, [spec.type for spec in signature.specs])
    store = _open_store(saves, candidate, reference, signature)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lockstep-")))
        source, eager = _open_reference(reference, signature, folder, device)
        graphs = Graphs(source, signature, varied)
        graphs.pin_examples()
        tested = Callee(signature.of_tensors(candidate), framework)
        host = Host(tested, eager, graphs, signature, varied, store)
        stack.enter_context(framework.scope())
        if store:
            stack.callback(store.close)
        saved = store.saved() if store else None
        found = _native.examine(
            host=host,
            dims=tuple(dim.raw() for dim in signature.dims),
            graph_path=os.fsencode(folder / "reference.case"),
            can_call_reference=eager is not None,
            contracts=contracts,
            has_screen=includes_default(contract),
            gradients=bool(varied),
            excluded=excluded,
            seed=seed,
            seconds=seconds,
            max_memory=_MAX_MEMORY,
            saved=saved,
        )
        against = _name_of(reference, "reference") if eager and framework.name == "torch" else None
        name = _name_of(candidate, "candidate")
        name = "candidate" if name == against else name
        return _conclude(
            found,
            host,
            lambda names: Snippet(framework.name, device, name, against, signature, names),
            seed,
        )


def load(path: File, *, arrays: str = "torch", device: str = "cpu") -> list[Any]:
    """The tensors of a case that `check` saved, with their layouts, and then any cotangents."""
    inputs = read_example(Path(path)).inputs
    return framework_named(arrays, str(device)).tensors([Memory(given) for given in inputs])

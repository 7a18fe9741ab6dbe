"""The process in which an adapter runs.

Its arguments are the adapter's file, its options, the names of the elementwise ops, and the lines
NAME=VALUE that switches add to its environment.
"""

from __future__ import annotations

import faulthandler
import gc
import importlib.util
import json
import math
import os
import platform
import struct
import sys
import threading
import traceback
import warnings
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from lockstep import Array, Declined, Graph, Options, Runner
from lockstep.dtypes import ML_TYPES
from lockstep.features import Feedback
from lockstep.layout import placer, placing
from lockstep.original import Session, read_original, save_results
from lockstep.reproducer import Failure, write_reproducer
from lockstep.scope import load_source, unload_source
from lockstep.scripts.trial import die_with_parent
from lockstep.source import ELEMENTWISE_OPS
from lockstep.switches import switch_table
from lockstep.timing import Timed, median_seconds, ready_to_time
from lockstep.unwritten import FRESH_BYTE, fill_cached_blocks, unwritten_cells
from lockstep.wire import Channel, Payload, Status, read_graph


class Mishap(Exception):
    """A result that is wrong in something other than its values."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


def load(file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("lockstep_adapter", file)
    if spec is None or spec.loader is None:
        raise ImportError(f"{file} is no Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(file.parent))
    spec.loader.exec_module(module)
    if not hasattr(module, "prepare") and not hasattr(module, "source"):
        raise ImportError("it defines neither prepare(graph, options) nor source(graph, options)")
    ops = getattr(module, "OPS", None)
    if isinstance(ops, str) and ops.lower() != "all":
        raise TypeError('its OPS must be a list of names, or "all"')
    if isinstance(getattr(module, "TAKES", None), str):
        raise TypeError("its TAKES must be a list of names")
    return module


def declared_types(adapter: ModuleType) -> dict[str, str | list[str]]:
    """Its TYPES in the longest form: by op, with "*" for the other ops."""
    types = getattr(adapter, "TYPES", ["f32"])
    table: dict[str, str | list[str]] = {"*": ["f32"]}
    for op, names in (types if isinstance(types, dict) else {"*": types}).items():
        if isinstance(names, str) and names.lower() == "all":
            table[op] = "all"
        elif isinstance(names, (list, tuple, set, frozenset)) and names:
            table[op] = [str(name).lower() for name in names]
        else:
            raise TypeError('its TYPES must be a list of names, "all", or a dict of those by op')
    return table


def uninstalled_types(file: Path, types: dict[str, str | list[str]]) -> list[str]:
    """The types that a built-in adapter does without. Any other must get what it asks for."""
    wanted = [t for t in ML_TYPES if any(names == "all" or t in names for names in types.values())]
    if not wanted or importlib.util.find_spec("ml_dtypes"):
        return []
    if not file.parent.samefile(Path(__file__).parent.parent):
        raise ModuleNotFoundError(f"{wanted[0]} in its TYPES needs the Python package ml_dtypes")
    return wanted


def parse_options(text: str, known: dict[str, str] | None) -> Options:
    options = dict(known or {})
    for item in filter(None, (item.strip() for item in text.split(","))):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or (known is not None and key.lower() not in known):
            choices = "KEY=VALUE" if known is None else ", ".join(f"{k}=" for k in known)
            raise ValueError(f"it has no option `{item}`; it takes: {choices or 'none'}")
        options[key if known is None else key.lower()] = value
    return options


class Host:
    def __init__(self, file: Path, options: str) -> None:
        self.file = file
        self.adapter = load(file)
        self.types = declared_types(self.adapter)
        self.uninstalled = uninstalled_types(file, self.types)
        self.options = parse_options(options, getattr(self.adapter, "OPTIONS", None))
        if hasattr(self.adapter, "start"):
            self.adapter.start(self.options)
        self.switches = switch_table(self.adapter, self.options)
        self.graph = Graph([], [], [], 1, False, b"")
        self.runner: Runner | None = None
        self.written: list[Array] = []
        self.timed: Timed | None = None
        self.session = Session()
        self.is_in_session = False
        self.model_file = ""
        self.feedback = Feedback()
        # For a compiler: the request and the consts that `runner` was made from.
        self.compiled: tuple[dict[str, Any], bytes] | None = None

    def describe(self) -> bytes:
        declared = vars(self.adapter)
        contract = str(declared.get("CONTRACT", "ieee"))
        beside = self.file.parent / contract
        ops = declared.get("OPS")
        description = {
            "name": str(declared.get("NAME", self.file.stem)),
            "version": str(declared.get("VERSION", "")),
            "contract": str(beside) if beside.is_file() else contract,
            "ops": ops if ops is None or isinstance(ops, str) else list(ops),
            "types": self.types,
            "uninstalled": self.uninstalled,
            "takes": list(declared.get("TAKES", ["broadcast", "empty"])),
            "onnx": bool(declared.get("ONNX", False)),
            "external": declared.get("ONNX") == "external",
            # A list of ops says how much of Lockstep's own export the runtime takes.
            "original": bool(declared.get("ONNX")) and (ops is None or isinstance(ops, str)),
            "spellings": declared.get("_SPELLINGS", {}),
            "features": "features" in declared,
            "steps": "_expands" in declared,
            "slow": bool(declared.get("SLOW", False)),
            "switches": self.switches,
            "platform": f"Python {platform.python_version()}, NumPy {np.__version__}",
        }
        return json.dumps(description).encode()

    def prepare(self) -> Runner:
        runner: Runner
        if hasattr(self.adapter, "prepare"):
            runner = self.adapter.prepare(self.graph, self.options)
        else:
            source = self.adapter.source(self.graph, self.options)
            runner = load_source(source, self.graph, self.model_file)["run"]
        return runner

    def time(self, request: dict[str, Any], payload: Payload) -> bytes:
        """On the inputs of the last run."""
        if self.timed is None:
            inputs = [written.copy() for written in self.written]
            runner = self.runner or self.prepare()
            self.timed = ready_to_time(self.adapter, self.graph, self.options, runner, inputs)
        return struct.pack("=d", median_seconds(self.timed, request["time_us"] / 1e6))

    def call(self, placings: list[str], fresh_byte: int) -> list[Array]:
        inputs = [placer(how)(x) for how, x in zip(placings, self.written)]
        self.runner = self.runner or self.prepare()
        if self.is_in_session:
            self.session.runner = self.runner
            self.session.note_call(self.written)
        sizes = {math.prod(node.shape) * node.dtype.itemsize for node in self.graph.outputs}
        fill_cached_blocks(sizes, fresh_byte)
        returned = self.runner(*inputs)
        count = len(self.graph.outputs)
        if returned is None or isinstance(returned, np.ndarray) or len(returned) != count:
            raise TypeError(f"it must return a list with an array for each output, {count} in all")
        results = [np.asarray(result) for result in returned]
        for node, result in zip(self.graph.outputs, results):
            if result.dtype != node.dtype:
                raise TypeError(f"`{node.name}` is of type {result.dtype}, not {node.dtype}")
            if result.shape != node.shape:
                shapes = f"{list(result.shape)}, but should be {list(node.shape)}"
                raise Mishap(Status.WRONG_SHAPE, f"the shape of `{node.name}` is {shapes}")
        for node, before, after in zip(self.graph.inputs, self.written, inputs):
            if before.tobytes() != after.tobytes():
                raise Mishap(Status.CHANGED_INPUT, f"the call changed the cells of `{node.name}`")
        return results

    def run(self, request: dict[str, Any], payload: Payload) -> bytes:
        self.written = [payload.array(node.shape, node.dtype) for node in self.graph.inputs]
        placings = [placing(*how) for how in request["placings"]]
        is_new_pack = "pack" in request and self.runner is None
        with (
            getattr(self.adapter, "_compiling_a_pack", nullcontext)()
            if is_new_pack
            else nullcontext()
        ):
            results = self.call(placings, FRESH_BYTE)
        cells = b"".join(result.tobytes() for result in results)
        return cells + unwritten_cells(results, lambda byte: self.call(placings, byte))

    def screen(self) -> bytes:
        """Writing a source compiles nothing, as `prepare` might."""
        if not hasattr(self.adapter, "prepare"):
            self.adapter.source(self.graph, self.options)
        return b""

    def features(self) -> bytes:
        runner = self.runner
        if runner is None:
            return b""
        return self.feedback.collect(
            lambda: self.adapter.features(self.graph, self.options, runner)
        )

    def reproduce(self, request: dict[str, Any], payload: Payload) -> bytes:
        folder = Path(payload.take(request["folder"]).decode(errors="surrogateescape"))
        symptom = payload.take(request["symptom"]).decode(errors="replace")
        if self.graph.onnx:
            (folder / "model.onnx").write_bytes(self.graph.onnx)
        if hasattr(self.adapter, "source"):
            source = self.adapter.source(self.graph, self.options)
            placings = [placing(*how) for how in request["placings"]]
            earlier = self.session.calls_before(self.graph) if self.is_in_session else []
            failure = Failure(self.graph, self.options, source, placings, symptom, earlier)
            idiom = getattr(self.adapter, "_idiom", None)
            write_reproducer(folder, failure, payload, idiom, request["patience"])
        return b""

    def save(self, request: dict[str, Any], payload: Payload) -> bytes:
        file = Path(os.fsdecode(payload.take(request["results_file"])))
        inputs = [payload.array(node.shape, node.dtype).copy() for node in self.graph.inputs]
        save_results(self.prepare()(*inputs), file)
        return b""

    def take_file(self, file: str, needs_bytes: bool) -> None:
        """Keeps the model's path for an adapter that opens files, and otherwise reads its bytes.

        The runtime needs the path as text, so a file whose name is not printable is read too.
        """
        is_opened = hasattr(self.adapter, "_OPENS_FILES") and file.isprintable() and not needs_bytes
        self.model_file = file if is_opened else ""
        if file and not is_opened:
            self.graph.onnx = Path(file).read_bytes()

    def take_graph(self, request: dict[str, Any], payload: Payload) -> None:
        self.runner = self.timed = None
        self.is_in_session = False
        unload_source()
        if "original" in request:
            gc.collect()  # A runner and its globals hold each other, and so a piece's weights.
        expands = getattr(self.adapter, "_expands", None)
        self.graph = read_graph(request["graph"], payload, expands)
        self.graph.off = frozenset(self.switches[place]["name"] for place in request["off"])
        original = request.get("original")
        file = read_original(original, payload, self.graph) if original else ""
        self.take_file(file, needs_bytes="folder" in request)
        is_whole = original and original["whole"]
        if self.graph.off:  # What only an old session gets wrong must not seem cured by a switch.
            self.session = Session()
        if not is_whole or "results_file" in request or self.graph.off:
            return
        # A reproducer's model has its weights inside, and so other bytes.
        if self.session.model != self.graph.onnx and "folder" not in request:
            self.session = Session(self.graph.onnx)
        self.runner, self.is_in_session = self.session.runner, True

    def take_graph_or_reuse(self, request: dict[str, Any], payload: Payload) -> None:
        asked = {key: value for key, value in request.items() if key != "reuse"}
        last, self.compiled = self.compiled, None
        if "reuse" in request and last and last[0] == asked and payload.skip(last[1]):
            self.compiled = last
            return
        self.take_graph(request, payload)
        if getattr(self.adapter, "SLOW", False) and "original" not in request:
            self.compiled = asked, payload.taken()

    def answer(self, request: dict[str, Any], payload: Payload) -> tuple[Status, bytes]:
        try:
            if "graph" in request:
                self.take_graph_or_reuse(request, payload)
            if "screen" in request:
                return Status.DONE, self.screen()
            if "features" in request:
                return Status.DONE, self.features()
            if "results_file" in request:
                return Status.DONE, self.save(request, payload)
            if "time_us" in request:
                return Status.DONE, self.time(request, payload)
            work = self.reproduce if "folder" in request else self.run
            return Status.DONE, work(request, payload)
        except Declined as reason:
            return Status.DECLINED, summary(reason, named=False)
        except Mishap as mishap:
            return mishap.status, summary(mishap, named=False)
        except Exception as error:
            traceback.print_exc(limit=-6)
            return Status.FAILED, summary(error)


def summary(error: BaseException, named: bool = True) -> bytes:
    first_line = str(error).strip().partition("\n")[0]
    text = f"{type(error).__name__}: {first_line}" if named else first_line
    return text.encode(errors="replace")


def tie_forks_to_host(channel: Channel) -> None:
    """A forked child must neither outlive the host, nor hide its crash by holding the socket."""
    forking_thread = [threading.main_thread()]

    def note_thread() -> None:
        forking_thread[0] = threading.current_thread()

    def in_child() -> None:
        channel.abandon()
        # The signal comes when the forking thread ends, which for any other may be far too soon.
        if forking_thread[0] is main_thread:
            die_with_parent()

    main_thread = forking_thread[0]
    os.register_at_fork(before=note_thread, after_in_child=in_child)


def main() -> None:
    channel = Channel()
    die_with_parent()  # a runtime that hangs must not outlive the process that waits for it
    tie_forks_to_host(channel)
    faulthandler.enable()
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    ELEMENTWISE_OPS.extend(sys.argv[3].split())
    for line in sys.argv[4].splitlines():
        name, _, value = line.partition("=")
        os.environ[name] = value
    try:
        host = Host(Path(sys.argv[1]), sys.argv[2])
    except Exception as error:
        channel.send(Status.FAILED, summary(error))
        return
    channel.send(Status.DONE, host.describe())
    gc.freeze()  # or each full collection would walk all that the runtime has imported
    while (message := channel.receive()) is not None:
        reply = host.answer(*message)
        if reply[0] != Status.DONE:
            host.compiled = None
        sys.stdout.flush()
        channel.send(*reply)

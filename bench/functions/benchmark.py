"""How well `lockstep.check` and `assert_close` tell buggy kernels from sound ones."""

from __future__ import annotations

import argparse
import json
import multiprocessing
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from kernels import KERNELS
from kernels.description import TYPES
from trials import TOLERANCES, Outcome, Trial, attempt

VERSION = 1  # of a line in the results file
MODES = {
    "bugs": "lockstep.check on each bug",
    "sound": "lockstep.check on each sound kernel",
    "assert-close": "torch.testing.assert_close on both",
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/functions/run", description=__doc__)
    parser.add_argument("mode", choices=MODES, help="; ".join(map(": ".join, MODES.items())))
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=list(KERNELS))
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    parser.add_argument("--bugs", nargs="+", metavar="NAME", help="default: all")
    parser.add_argument("--seeds", nargs="+", type=int, help="default: 1, or 1 to 20 for `sound`")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument(
        "--results",
        type=Path,
        default=Path(__file__).parents[2] / "build/functions.jsonl",
        help="runs that are in this file are not repeated, unless they ended in an error",
    )
    options = parser.parse_args()
    known = {bug.name for name in options.kernels for bug in KERNELS[name].bugs}
    if unknown := set(options.bugs or ()) - known:
        parser.error(f"no bug {min(unknown)}; these kernels have {', '.join(sorted(known))}")
    if options.jobs < 1:
        parser.error("--jobs must be 1 or more")
    return options


def selected(options: argparse.Namespace) -> Iterator[Trial]:
    tools = TOLERANCES if options.mode == "assert-close" else ["check"]
    for seed in options.seeds or (range(1, 21) if options.mode == "sound" else [1]):
        for name in options.kernels:
            for float_type in options.types:
                bugs: list[str | None] = [] if options.mode == "bugs" else [None]
                if options.mode != "sound":
                    bugs += [
                        bug.name
                        for bug in KERNELS[name].bugs
                        if float_type in bug.types and bug.name in (options.bugs or [bug.name])
                    ]
                yield from (Trial(t, name, float_type, bug, seed) for bug in bugs for t in tools)


def recorded(path: Path) -> dict[Trial, Outcome]:
    outcomes = {}
    for number, line in enumerate(path.read_text().splitlines(), 1):
        try:
            entry = json.loads(line)
            if entry["version"] != VERSION:
                raise ValueError(f"version {entry['version']}, not {VERSION}")
            outcomes[Trial(**entry["trial"])] = Outcome(**entry["outcome"])
        except (ValueError, KeyError, TypeError) as failure:
            sys.exit(f"{path}:{number}: not a result ({failure}); remove the line")
    return {trial: outcome for trial, outcome in outcomes.items() if outcome.verdict != "error"}


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def show(trial: Trial, outcome: Outcome) -> None:
    cells = trial._replace(bug=trial.bug or "sound")
    row(*cells, outcome.verdict, outcome.seconds, outcome.message.partition("\n")[0][:100])


def run_all(trials: Sequence[Trial], path: Path, jobs: int) -> dict[Trial, Outcome]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as log:
        outcomes = recorded(path)
        left = [trial for trial in trials if trial not in outcomes]
        print(f"{len(trials) - len(left)} of {len(trials)} runs are already in {path}")
        heading("Tool", "Kernel", "Type", "Bug", "Seed", "Verdict", "Seconds", "Message")
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
            for trial, outcome in zip(left, pool.map(attempt, left)):
                outcomes[trial] = outcome
                entry = {"version": VERSION, "trial": trial._asdict(), "outcome": outcome._asdict()}
                print(json.dumps(entry), file=log, flush=True)
                show(trial, outcome)
    return {trial: outcomes[trial] for trial in trials}


def summarise(outcomes: Mapping[Trial, Outcome], tool: str) -> None:
    """A row for each kernel, for each type and for all."""
    trials = [trial for trial in outcomes if trial.tool == tool]
    groups = {name: [t for t in trials if t.kernel == name] for name in KERNELS}
    groups |= {name: [t for t in trials if t.float_type == name] for name in TYPES}
    groups["all"] = trials

    def alarms(among: Sequence[Trial]) -> str:
        count = sum(outcomes[trial].verdict == "alarm" for trial in among)
        return f"{count} of {len(among)}" if among else ""

    # A test that also fails the sound kernel says nothing about the bug.
    passed = {t for t in trials if t.bug is None and outcomes[t].verdict == "pass"}
    heading(
        tool, "Bugs caught", "Where the sound one passes", "False alarms", "Not judged", "Errors"
    )
    for name, group in groups.items():
        bugs, sound = [t for t in group if t.bug], [t for t in group if not t.bug]
        told = [t for t in bugs if t._replace(bug=None) in passed]
        verdicts = Counter(outcomes[trial].verdict for trial in group)
        if group:
            row(name, *map(alarms, (bugs, told, sound)), verdicts["not judged"], verdicts["error"])


def main() -> int:
    options = arguments()
    trials = list(dict.fromkeys(selected(options)))
    if not trials:
        sys.exit("none of those bugs is in those types")
    outcomes = run_all(trials, options.results, options.jobs)
    for tool in dict.fromkeys(trial.tool for trial in trials):
        summarise(outcomes, tool)
    return int(any(outcome.verdict == "error" for outcome in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main())

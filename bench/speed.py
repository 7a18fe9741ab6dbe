#!/usr/bin/env python3
"""Times bench/cases on the fast runtime and its peers, and prints a table in Markdown."""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

from speed_models import write_models

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / "build/release/bin"
CASES = ROOT / "bench/cases"
MODELS = ROOT / "build/bench/models"
PEERS = ("numpy", "torch", "onnxruntime", "jax")
TURNS = 7
GROUPS = {
    "memory": "At memory speed",
    "layout": "Layouts and chains",
    "exact": "More exact work",
    "products": "Matrix products",
    "convolutions": "Convolutions",
    "layers": "Layers",
    "models": "Whole models",
}


@dataclass
class Row:
    case: Path
    times: dict[str, float]

    @property
    def title(self) -> str:
        """The case's first comment."""
        return self.case.read_text().splitlines()[1].removeprefix("# ")

    @property
    def best_peer(self) -> str:
        return min(PEERS, key=self.times.__getitem__)

    @property
    def ratio(self) -> float:
        return self.times[self.best_peer] / self.times["fast"]

    def bytes_moved(self) -> int:
        """Its sources and outputs, once each."""
        shapes = re.findall(r"= (?:input|param|const) (\[.*?\])", self.case.read_text())
        values = run(BIN / "oracle", "eval", "--backend", "fast", self.case)
        shapes += re.findall(r"^\w+ (\[.*?\])", values, re.MULTILINE)
        return 4 * sum(int(math.prod(json.loads(shape))) for shape in shapes)


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(2)
    return done.stdout


def measure(*arguments: object) -> list[Row]:
    rows: dict[str, Row] = {}
    for line in map(json.loads, run(BIN / "oracle", "bench", "--json", *arguments).splitlines()):
        row = rows.setdefault(line["case"], Row(Path(line["case"]), {}))
        row.times[line["backend"]] = line["median_us"]
        if line["busy"] and len(row.times) == 1:
            print(f"The machine is too busy to trust the times of {row.case}.", file=sys.stderr)
    return list(rows.values())


def measure_model(case: Path, *options: object) -> Row:
    """With one peer at a time, since all of them together would need over 20 GB.

    The time for `fast` is the one that was taken in turns with the best peer.
    """
    pairs = {p: measure(case, "--backend=fast", f"--backend={p}", *options)[0] for p in PEERS}
    row = Row(case, {peer: pair.times[peer] for peer, pair in pairs.items()})
    row.times["fast"] = pairs[row.best_peer].times["fast"]
    return row


def fast_time(case: Path, threads: int) -> float:
    return measure(case, "--threads", threads, "--time", "1")[0].times["fast"]


def measure_bandwidth() -> tuple[float, float]:
    """With the largest add's share of it. They take turns, since others share the memory."""
    add, cores = CASES / "memory/add-24.case", len(os.sched_getaffinity(0))
    turns = [
        (float(run(BIN / "bench-bandwidth")), 12 * 2**24 / (fast_time(add, cores) * 1e-6))
        for _ in range(TURNS)
    ]
    return statistics.median(b for b, _ in turns), statistics.median(a / b for b, a in turns)


def print_table(groups: dict[str, list[Row]], bandwidth: float) -> None:
    print(f"| Work, in microseconds | fast | {' | '.join(PEERS)} | Speed | Bandwidth |")
    print("|---" + "|--:" * (len(PEERS) + 3) + "|")
    for title, rows in groups.items():
        mean = statistics.geometric_mean(row.ratio for row in rows)
        print(f"| **{title}** {'| ' * (len(PEERS) + 1)}| **{mean:.2f}** | |")
        for row in rows:
            times = " | ".join(f"{row.times[name]:,.0f}" for name in ("fast", *PEERS))
            share = row.bytes_moved() / (row.times["fast"] * 1e-6) / bandwidth
            print(f"| `{row.title}` | {times} | {row.ratio:.2f} | {share:.0%} |")


def draw_chart(groups: dict[str, list[Row]]) -> str:
    """A bar for each row, from 1 to its ratio, on a scale of logarithms."""

    def x_of(ratio: float) -> float:
        return 420 + 90 * math.log2(min(max(ratio, 0.4), 10))

    marks, y = [], 40
    for title, rows in groups.items():
        y += 26
        marks.append(f'<text x="8" y="{y}" font-weight="bold">{title}</text>')
        for row in rows:
            y += 20
            left, right = sorted((x_of(1), x_of(row.ratio)))
            colour = "#2166ac" if row.ratio >= 1 else "#b35806"
            marks += [
                f'<text x="20" y="{y}">{escape(row.title)}</text>',
                f'<rect x="{left:.0f}" y="{y - 12}" width="{right - left + 1:.0f}" height="15"'
                f' fill="{colour}"/>',
                f'<text x="{right + 6:.0f}" y="{y}">{row.ratio:.2f} ({row.best_peer})</text>',
            ]
    grid = [
        f'<path d="M{x_of(ratio):.0f} 50V{y + 8}" stroke="#ccc"/>'
        f'<text x="{x_of(ratio):.0f}" y="44" text-anchor="middle">{ratio:g}</text>'
        for ratio in (0.5, 1, 2, 4, 8)
    ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 {y + 16}"'
            ' font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="white"/>',
            '<text x="8" y="20" font-size="15">Speed as a multiple of the best peer\'s</text>',
            *grid,
            *marks,
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="the interpreter with the peers")
    parser.add_argument("--time", default="1s", help="for each case on each backend")
    parser.add_argument("--chart", type=Path, help="draw the ratios in this SVG file")
    given = parser.parse_args()

    # Otherwise JAX writes a model's weights into its program, and takes minutes to compile that.
    os.environ["JAX_USE_SIMPLIFIED_JAXPR_CONSTANTS"] = "1"
    bandwidth, share = measure_bandwidth()
    write_models(MODELS)
    options = ("--python", given.python, "--time", given.time)
    rows = [measure_model(model, *options) for model in sorted(MODELS.glob("*.case"))]
    rows += measure(CASES, *(f"--backend={name}" for name in ("fast", *PEERS)), *options)
    groups = {
        title: [row for row in rows if row.case.parent.name == folder]
        for folder, title in GROUPS.items()
    }
    print_table(groups, bandwidth)
    exp = CASES / "exact/exp.case"
    # The best of each, since a host may put two virtual cores on one real core for a while.
    ones, twos = zip(*((fast_time(exp, 1), fast_time(exp, 2)) for _ in range(TURNS)))
    gain = min(ones) / min(twos)
    print(f"\nThe bandwidth is {bandwidth / 1e9:.1f} GB/s.")
    print(f"Timed in turns with it, the add of 2^24 gets {share:.0%}.")
    print(f"Two threads are {gain:.2f} times as fast as one on `exp`.")
    if given.chart:
        given.chart.write_text(draw_chart(groups))


if __name__ == "__main__":
    main()

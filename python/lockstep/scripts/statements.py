"""Taking apart the source of a built-in adapter, and keeping what a script uses."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass
class Parts:
    """The top-level statements of a source, other than the one that defines `run`."""

    imports: list[str]
    before_run: list[str]
    after_run: list[str]


def parts_of(source: str) -> Parts:
    parts, lines = Parts([], [], []), source.split("\n")
    others = parts.before_run
    for statement in ast.parse(source).body:
        text = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            parts.imports.append(text)
        elif re.match(r"(def )?run\b", text):
            others = parts.after_run
        else:
            others.append(text)
    return parts


def names_read(text: str) -> set[str]:
    nodes = ast.walk(ast.parse(text))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def used_imports(imports: Iterable[str], text: str) -> list[str]:
    read = names_read(text)
    return [line for line in dict.fromkeys(imports) if line.split()[-1].split(".")[0] in read]


def joined(statements: list[str]) -> str:
    """Without the functions that nothing calls, and with blank lines around the others."""
    read = names_read("\n".join(statements))
    spaced = []
    for text in statements:
        if not (function := re.match(r"def (\w+)", text)):
            spaced.append(text)
        elif function[1] in read:
            spaced.append(f"\n{text}\n")
    return "\n".join(spaced).strip("\n").replace("\n\n\n", "\n\n")

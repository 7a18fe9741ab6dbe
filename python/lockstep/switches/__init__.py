"""An adapter's switches, for triage/culprit.c. Each module here has those of a built-in runtime."""

from __future__ import annotations

from collections.abc import Iterable
from types import ModuleType
from typing import Any

from lockstep import Options, Switch

_NO_STAGE = -1


def switch_table(adapter: ModuleType, options: Options) -> list[dict[str, Any]]:
    """Each stage is followed by its parts, which name it by its place."""
    table: list[dict[str, Any]] = []

    def add(switches: Iterable[Switch], stage: int) -> None:
        for switch in switches:
            if not isinstance(switch, Switch) or not switch.name:
                raise TypeError(f"a switch must be a lockstep.Switch with a name, not {switch!r}")
            if switch.environment and "=" not in switch.environment[1:]:
                raise ValueError(f"the environment of the switch {switch.name} must be NAME=VALUE")
            texts = {key: str(getattr(switch, key)) for key in ("name", "how", "environment")}
            table.append({**texts, "stage": stage})
            add(switch.parts, len(table) - 1)

    if callable(getattr(adapter, "switches", None)):
        add(adapter.switches(options), _NO_STAGE)
    return table

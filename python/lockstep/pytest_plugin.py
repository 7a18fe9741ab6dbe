"""Has pytest print a line for each `lockstep.check` that passed."""

from __future__ import annotations

from collections.abc import Generator

import pytest

from lockstep.checking.report import Report, listeners

_PROPERTY = "lockstep"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, None]:
    """A property reaches the summary from another process too, and is kept in JUnit's XML."""

    def keep(report: Report) -> None:
        item.user_properties.append((_PROPERTY, str(report)))

    listeners.append(keep)
    yield
    listeners.remove(keep)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    lines = [
        f"{test.nodeid}: {text}"
        for outcome in ("passed", "failed")
        for test in terminalreporter.getreports(outcome)
        for name, text in getattr(test, "user_properties", ())
        if name == _PROPERTY and test.when == "call"
    ]
    if lines:
        terminalreporter.section("lockstep")
        terminalreporter.write_line("\n".join(lines))

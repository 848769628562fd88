"""What the urmock fixture gives a test."""

from __future__ import annotations

import gc
import json
import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import pytest

from ._library import Finding, Library

if TYPE_CHECKING:
    from collections.abc import Sequence
    from contextlib import AbstractContextManager
    from typing import Literal

    _Scalar = bool | int | float | str

_Self = TypeVar("_Self", bound="Hook")


class Hook:
    """A fault, answer, recording or hold. It lasts until it is removed, its with block ends, or its test does."""

    def __init__(self, library: Library, item: int) -> None:
        self._library = library
        self._id = item
        self._is_removed = False

    def remove(self) -> None:
        if not self._is_removed:
            self._is_removed = True
            self._library.number("remove", self._id)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


@dataclass(frozen=True)
class Call:
    """A call that has ended. Its parameters are named and spelled as in a trace."""

    entry_point: str
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    error: str | None
    """A name such as "OUT_OF_DEVICE_MEMORY", or None if the call succeeded."""


class Recording(Hook):
    """The calls to some entry points."""

    @property
    def calls(self) -> list[Call]:
        """The calls so far, oldest first."""
        count = self._library.number("recorded_count", self._id)
        lines = (json.loads(self._library.recorded(self._id, index)) for index in range(count))
        return [Call(line["call"], line.get("in", {}), line.get("out", {}), line.get("error")) for line in lines]


class Hold(Hook):
    """Keeps commands from running."""

    @property
    def held(self) -> int:
        """The number of commands that it holds."""
        return self._library.number("held", self._id)

    def step(self) -> bool:
        """Lets the oldest command run, and reports whether there was one."""
        return self._library.number("hold_step", self._id) == 1


class Mock:
    """One test's view of the simulated machine.

    An argument called entry_points is a name such as "urMemBufferCreate", or a pattern such as "urUSM*Alloc".
    An error is a name such as "OUT_OF_DEVICE_MEMORY".
    """

    def __init__(self, library: Library, mock: int, levels: dict[str, str]) -> None:
        self._library = library
        self._id = mock
        self._levels = levels

    def _number(self, name: str, *arguments: str | int | None) -> int:
        __tracebackhide__ = True
        return self._library.number(name, self._id, *arguments)

    def fail(self, entry_points: str, error: str) -> Hook:
        """Fails every call."""
        __tracebackhide__ = True
        return Hook(self._library, self._number("fail", entry_points, self._library.number("result", error)))

    def fail_once(self, entry_points: str, error: str) -> Hook:
        """Fails the next call."""
        __tracebackhide__ = True
        return self.fail_nth(entry_points, 1, error)

    def fail_nth(self, entry_points: str, n: int, error: str) -> Hook:
        """Fails the nth call from now, counting from 1."""
        __tracebackhide__ = True
        return Hook(self._library, self._number("fail_nth", entry_points, n, self._library.number("result", error)))

    def answer(self, query: str, value: _Scalar | Sequence[_Scalar]) -> Hook:
        """Answers a query such as "DEVICE_INFO_MAX_WORK_GROUP_SIZE". The device enforces what it then claims."""
        __tracebackhide__ = True
        return Hook(self._library, self._number("answer_text", query, None, json.dumps(value)))

    def count(self, entry_points: str) -> int:
        """Returns how many calls have begun since the fixture was set up, whether or not they failed."""
        __tracebackhide__ = True
        return self._number("count", entry_points)

    def reset_counts(self) -> None:
        self._number("reset_counts")

    def record(self, entry_points: str = "*") -> Recording:
        """Records the calls from now on."""
        __tracebackhide__ = True
        return Recording(self._library, self._number("record", entry_points, None, 0))

    def hold(self, kernel: str | None = None) -> Hold:
        """Keeps the commands that are enqueued from now on from running, or only the launches of one kernel."""
        return Hold(self._library, self._number("hold", kernel, None))

    def set_profile(self, name_or_path: str | os.PathLike[str]) -> None:
        """Simulates another machine until the test ends: one that is built in, or that of a YAML file."""
        __tracebackhide__ = True
        self._number("set_profile", os.fspath(name_or_path))

    def set_schedule(self, schedule: str) -> None:
        """Sets when commands run until the test ends: "late", "eager" or "random:N"."""
        __tracebackhide__ = True
        self._number("set_schedule", schedule)

    def set_level(self, kind: str, level: Literal["fail", "warn", "off"]) -> None:
        """Sets what a kind of finding does in this test."""
        __tracebackhide__ = True
        self._number("set_level", kind, level)
        self._levels[kind] = level

    def findings(self) -> list[Finding]:
        """Returns the findings so far that have not been claimed."""
        return self._library.findings("peek", self._id)

    def claim(self, kind: str) -> list[Finding]:
        """Removes the findings of one kind so far and returns them, so that they do not fail the test.

        A command that nothing has waited for has not run yet, and so has made no finding. The leaks are
        the memory that the test has allocated and not yet released.
        """
        __tracebackhide__ = True
        if kind.lower() == "leak":
            gc.collect()
        return self._library.findings("claim", self._id, kind)

    def expect(self, kind: str, match: str = "") -> AbstractContextManager[list[Finding]]:
        """Claims the findings of one kind when the with block ends, as pytest.raises does an exception.

        It fails the test unless there is one, and the regular expression is found in the report of each.
        The list that it gives is filled in then.
        """
        return _Expectation(self, kind, match)


class _Expectation:
    def __init__(self, mock: Mock, kind: str, match: str) -> None:
        self._mock = mock
        self._kind = kind
        self._match = match
        self._claimed: list[Finding] = []

    def __enter__(self) -> list[Finding]:
        return self._claimed

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        __tracebackhide__ = True
        # A misuse often makes its call fail too, and the test may catch that further out.
        self._claimed += self._mock.claim(self._kind)
        if not self._claimed and raised is None:
            pytest.fail(f"no finding of the kind {self._kind} was made")
        for finding in self._claimed:
            if not re.search(self._match, finding.text):
                pytest.fail(f"the finding does not match {self._match!r}:\n{finding}")

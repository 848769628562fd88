"""Collects the findings of one test, phase by phase."""

from __future__ import annotations

import gc
import os
from contextlib import suppress

from ._library import Finding, Library, UrmockError

# A process that starts to use the device takes its first mark from this. If the ID in it is the
# process's own, that also keeps its findings for the test that it begins next.
TEST_VARIABLE = "URMOCK_TEST"

LEAKS_AT_EXIT = "at-exit"


class Loader:
    """Loads the library only on demand, because the forked children of a process that has it cannot use the device."""

    def __init__(self) -> None:
        self._library: Library | None = None

    def is_loaded(self) -> bool:
        self._library = self._library or Library.if_loaded()
        return self._library is not None

    def load(self) -> Library:
        self._library = self._library or Library()
        return self._library


def _count_promotions() -> int:
    """Counts the collections that have moved objects into the oldest generation."""
    return sum(generation["collections"] for generation in gc.get_stats()[1:])


class Watch:
    """Makes each of a test's phases a test of the C API, so that a finding fails the phase that caused it."""

    def __init__(self, loader: Loader, name: str) -> None:
        self._loader = loader
        self._name = name
        self._is_marked = False
        # These are IDs of the C API, or 0. The second outlasts its phase, and only judges leaks.
        self._phase = 0
        self._leak_check = 0
        self._promotions = 0
        self.levels: dict[str, str] = {}
        """What the test has said of each kind of finding, for its later phases."""
        self.found: list[Finding] = []
        """The findings that have not been reported yet."""

    def begin_phase(self) -> None:
        self._promotions = _count_promotions()
        if self._loader.is_loaded():
            self._mark()
        os.environ[TEST_VARIABLE] = f"{os.getpid()} {self._name}"
        self._join_if_loaded()

    def _mark(self) -> None:
        if not self._is_marked:
            self._loader.load().mark(self._name)
            self._is_marked = True

    def _join_if_loaded(self) -> None:
        # The library refuses a forked child. It tells the launcher itself if that tries to use the device.
        with suppress(UrmockError):
            if self._loader.is_loaded():
                self.join()

    def join(self) -> Library:
        """Loads the library if need be, and takes over what it has found in this phase."""
        library = self._loader.load()
        if not self._phase:
            self._phase = library.number("begin", self._name)
            self._is_marked = True
            library.number("set_leaks", self._phase, LEAKS_AT_EXIT)
            self._apply_levels(self._phase)
        return library

    def _apply_levels(self, test: int) -> None:
        for kind, level in self.levels.items():
            self._loader.load().number("set_level", test, kind, level)

    def end_phase(self, *, collect_garbage: bool = False) -> None:
        self._join_if_loaded()
        os.environ.pop(TEST_VARIABLE, None)
        phase, self._phase = self._phase, 0
        if phase:
            library = self._loader.load()
            if collect_garbage and library.number("count", phase, "*") > 0:
                # A full collection takes far longer than a small test, whose objects are all still young.
                gc.collect(1 if _count_promotions() == self._promotions else 2)
            self.found += library.findings("end", phase)

    def begin_leak_check(self, which: str) -> None:
        """Has the objects that are made from now on judged by end_leak_check."""
        self._mark()
        library = self._loader.load()
        self._leak_check = library.number("begin", self._name)
        library.number("set_leaks", self._leak_check, which)

    @property
    def checks_leaks(self) -> bool:
        return self._leak_check != 0

    def end_leak_check(self, *, judge: bool) -> None:
        check, self._leak_check = self._leak_check, 0
        library = self._loader.load()
        if judge:
            gc.collect()
        else:
            library.number("set_leaks", check, LEAKS_AT_EXIT)
        self._apply_levels(check)
        self.found += library.findings("end", check)

    def close(self) -> None:
        if self._is_marked:
            self._loader.load().mark(None)

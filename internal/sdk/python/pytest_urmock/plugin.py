"""The hooks and the fixture that pytest finds. Outside of "urmock run" the hooks do nothing."""

from __future__ import annotations

import os
import warnings
from typing import TYPE_CHECKING, Any

import pytest

from . import UrmockWarning
from ._library import LIBRARY_VARIABLE
from ._mock import Mock
from ._watch import LEAKS_AT_EXIT, Loader, Watch

if TYPE_CHECKING:
    from collections.abc import Generator, Iterator

    # What a wrapper is sent has no public type before pluggy 1.3.
    _Wrapper = Generator[None, Any, None]

_LEAKS = "urmock_leaks"
_LEAKS_HELP = "which objects that a test makes must be gone when it ends: memory, all, or at-exit for none"
_PLUGIN_NAME = "urmock-watcher"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(_LEAKS, _LEAKS_HELP, default=LEAKS_AT_EXIT)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{_LEAKS}(which='memory'): {_LEAKS_HELP}")
    _check_leaks(config.getini(_LEAKS))
    if os.environ.get(LIBRARY_VARIABLE):
        config.pluginmanager.register(_Watcher(), _PLUGIN_NAME)


def pytest_runtest_setup(item: pytest.Item) -> None:
    """Makes a mistake in a marker an error of its test."""
    _leaks_of(item)


def _leaks_of(item: pytest.Item) -> str:
    marker = item.get_closest_marker(_LEAKS)
    return _check_leaks(*marker.args, **marker.kwargs) if marker else str(item.config.getini(_LEAKS))


def _check_leaks(which: str = "memory") -> str:
    if which not in ("memory", "all", LEAKS_AT_EXIT):
        raise pytest.UsageError(f"{_LEAKS} is memory, all or {LEAKS_AT_EXIT}, not {which!r}")
    return which


@pytest.fixture
def urmock(request: pytest.FixtureRequest) -> Iterator[Mock]:
    """Injects faults into the simulated device, counts its calls and claims its findings."""
    watcher = request.config.pluginmanager.get_plugin(_PLUGIN_NAME)
    if not isinstance(watcher, _Watcher):
        pytest.fail("the urmock fixture needs the simulated device: start pytest with 'urmock run -- pytest'", False)
    watch = watcher.watch
    library = watch.join()
    mock = library.number("begin", None)
    yield Mock(library, mock, watch.levels)
    watch.found += library.findings("end", mock)


class _Watcher:
    """Fails each test with its findings."""

    def __init__(self) -> None:
        self._loader = Loader()
        self.watch = Watch(self._loader, "")
        self._has_passed = True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> _Wrapper:
        self.watch, self._has_passed = Watch(self._loader, item.nodeid), True
        self.watch.begin_phase()
        yield
        self.watch.end_phase()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> _Wrapper:
        # Starting here leaves out what fixtures have made, some of which outlive the test.
        leaks = _leaks_of(item)
        if leaks != LEAKS_AT_EXIT:
            self.watch.begin_leak_check(leaks)
        self.watch.begin_phase()
        yield
        # What the test has left in cycles would otherwise be released during a later one.
        self.watch.end_phase(collect_garbage=True)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> _Wrapper:
        self.watch.begin_phase()
        yield
        self.watch.end_phase()
        if self.watch.checks_leaks:
            # pytest keeps the values of fixtures a little longer, and a traceback keeps a test's variables.
            getattr(item, "funcargs", {}).clear()
            self.watch.end_leak_check(judge=self._has_passed)

    def pytest_runtest_logfinish(self) -> None:
        self.watch.close()

    # As the outermost wrapper it has the last word, so that neither a skip nor an xfail hides a finding.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> _Wrapper:
        report = (yield).get_result()
        self._has_passed = self._has_passed and report.passed and not hasattr(report, "wasxfail")
        found, self.watch.found = self.watch.found, []
        failures = [f.text for f in found if not f.is_warning or not _warn(item, f.text)]
        if failures:
            _fail(item, report, "\n".join(failures))


def _warn(item: pytest.Item, text: str) -> bool:
    """Reports False if the user's filters make an error of the warning."""
    try:
        warnings.warn_explicit(text, UrmockWarning, item.location[0], (item.location[1] or 0) + 1)
    except UrmockWarning:
        return False
    return True


def _fail(item: pytest.Item, report: pytest.TestReport, text: str) -> None:
    if report.failed:
        add_section = getattr(report.longrepr, "addsection", None)
        if add_section:
            add_section("urmock", text)
        else:
            report.longrepr = f"{report.longrepr}\n{text}"
        return
    try:
        pytest.fail(text, pytrace=False)
    except pytest.fail.Exception:
        report.longrepr = item.repr_failure(pytest.ExceptionInfo.from_current())
    report.outcome = "failed"
    vars(report).pop("wasxfail", None)

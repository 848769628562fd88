"""The C API of liburmock.so, as urmock/urmock.h declares it."""

from __future__ import annotations

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

LIBRARY_VARIABLE = "URMOCK_LIBRARY"


class UrmockError(Exception):
    """The library refused a request, such as one that names no entry point."""


@dataclass(frozen=True)
class Finding:
    """One misuse of the device, however often it happened."""

    kind: str
    """A name such as "data-race". It is empty in a remark on the test itself."""
    message: str
    text: str
    """The whole report, with source lines."""
    entry_point: str
    kernel: str
    file: str
    """With line, the first source line in the report, if it has one."""
    line: int
    repeats: int
    is_warning: bool

    def __str__(self) -> str:
        return self.text


class _Finding(ctypes.Structure):
    _fields_ = (
        *((name, c_char_p) for name in ("kind", "message", "text", "entry_point", "kernel", "file")),
        ("line", c_int),
        ("repeats", c_int),
        ("is_warning", c_bool),
    )


class _Findings(ctypes.Structure):
    _fields_ = (("count", c_size_t), ("items", POINTER(_Finding)))


class _Call(ctypes.Structure):
    _fields_ = (("entry_point", c_char_p), ("params", c_void_p), ("result", c_int), ("json", c_char_p))


_ID = c_uint64

# Each function's result, and then its parameters. A signed result is -1 on failure, and any other is 0 or NULL.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "error": (c_char_p,),
    "mark": (None, c_char_p),
    "result": (c_int, c_char_p),
    "free_findings": (None, POINTER(_Findings)),
    "begin": (_ID, c_char_p),
    "end": (POINTER(_Findings), _ID),
    "peek": (POINTER(_Findings), _ID),
    "claim": (POINTER(_Findings), _ID, c_char_p),
    "set_level": (c_bool, _ID, c_char_p, c_char_p),
    "set_leaks": (c_bool, _ID, c_char_p),
    "set_profile": (c_bool, _ID, c_char_p),
    "set_schedule": (c_bool, _ID, c_char_p),
    "fail": (_ID, _ID, c_char_p, c_int),
    "fail_nth": (_ID, _ID, c_char_p, c_int, c_int),
    "answer_text": (_ID, _ID, c_char_p, c_void_p, c_char_p),
    "remove": (c_bool, _ID),
    "count": (c_int64, _ID, c_char_p),
    "reset_counts": (c_bool, _ID),
    "record": (_ID, _ID, c_char_p, c_char_p, c_size_t),
    "recorded_count": (c_int64, _ID),
    "recorded": (c_bool, _ID, c_size_t, POINTER(_Call)),
    "hold": (_ID, _ID, c_char_p, c_void_p),
    "hold_step": (c_int, _ID),
    "held": (c_int64, _ID),
}


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


class Library:
    """Calls the library's functions by their names without "urmock_", and raises their errors."""

    def __init__(self, mode: int = ctypes.DEFAULT_MODE) -> None:
        library = ctypes.CDLL(os.environ[LIBRARY_VARIABLE], mode)
        self._functions = {name: library["urmock_" + name] for name in _SIGNATURES}
        for name, (result, *parameters) in _SIGNATURES.items():
            self._functions[name].restype = result
            self._functions[name].argtypes = parameters

    @classmethod
    def if_loaded(cls) -> Library | None:
        """Returns the library if the process has loaded it already."""
        try:
            return cls(os.RTLD_NOLOAD)
        except (KeyError, OSError):
            return None

    def _call(self, name: str, *arguments: object) -> Any:
        __tracebackhide__ = True
        function = self._functions[name]
        result = function(*(a.encode(errors="backslashreplace") if isinstance(a, str) else a for a in arguments))
        is_signed = function.restype in (c_int, c_int64)
        failed = result == -1 if is_signed else function.restype is not None and not result
        if failed:
            raise UrmockError(_text(self._functions["error"]()))
        return result

    def number(self, name: str, *arguments: str | int | None) -> int:
        """Calls a function that returns an ID, a count or whether it succeeded."""
        __tracebackhide__ = True
        return int(self._call(name, *arguments))

    def mark(self, name: str | None) -> None:
        self._call("mark", name)

    def findings(self, name: str, *arguments: str | int) -> list[Finding]:
        """Calls a function that returns a list of findings."""
        __tracebackhide__ = True
        found = self._call(name, *arguments)
        try:
            return [
                Finding(
                    kind=_text(f.kind),
                    message=_text(f.message),
                    text=_text(f.text),
                    entry_point=_text(f.entry_point),
                    kernel=_text(f.kernel),
                    file=_text(f.file),
                    line=f.line,
                    repeats=f.repeats,
                    is_warning=f.is_warning,
                )
                for f in found.contents.items[: found.contents.count]
            ]
        finally:
            self._call("free_findings", found)

    def recorded(self, recording: int, index: int) -> str:
        """Returns a recorded call as a line of a trace."""
        call = _Call()
        self._call("recorded", recording, index, call)
        return _text(call.json)

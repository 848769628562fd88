"""The pytest plugin of urmock. "urmock run -- pytest" loads it; see docs/python.md.

These names are for annotations, and for tests that look at what the fixture returns.
"""

from ._library import Finding, UrmockError
from ._mock import Call, Hold, Hook, Mock, Recording


class UrmockWarning(UserWarning):
    """A finding that does not fail its test, or a fault that failed no call."""


__all__ = ["Call", "Finding", "Hold", "Hook", "Mock", "Recording", "UrmockError", "UrmockWarning"]

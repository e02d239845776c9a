"""The package's exceptions. A file that cannot be opened raises OSError instead."""

from ._verdicts import Refused, SchemeVerdict, Verdict


class Error(Exception):
    """Something was refused, and `reason` says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class InputError(Error, ValueError):
    """An argument or a file cannot be used, or is damaged."""


class Rejected(Error):
    """A check failed. `verdict` is its name, such as "bad_signature"."""

    def __init__(self, verdict: Verdict | SchemeVerdict | Refused, reason: str) -> None:
        super().__init__(reason)
        self.args = (verdict, reason)
        self.verdict = verdict

    def __str__(self) -> str:
        return f"{self.verdict}: {self.reason}"

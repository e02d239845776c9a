"""Rows, from files and from a receiver."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple

from . import _native
from ._errors import InputError
from ._verdicts import Verdict

StrPath = str | PathLike[str]
Paths = StrPath | Iterable[StrPath]
Instant = float | datetime | None


class Row(NamedTuple):
    """What became of one frame, with the fields of `wayseal verify --format jsonl`.

    Only the verdict "valid" vouches for the other fields.
    """

    item: int
    verdict: Verdict
    signature: Literal["valid", "invalid", "unchecked"]
    file: str | None
    signer: str | None
    psid: int | None
    ssp: str | None
    time: str | None
    location: dict[str, float] | None
    reason: str | None
    warnings: list[str]
    payload: str | None
    received: str | None
    source: str | None
    interface: int | None
    issuer: str | None
    message: str | None
    station: int | None
    latitude: float | None
    longitude: float | None
    speed: float | None
    heading: float | None
    findings: list[str]


# Row._make runs Python code for each row, which would cost a tenth of the speed.
_row = partial(tuple.__new__, Row)


def _listed(paths: Paths) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]


def _seconds(now: Instant) -> float | None:
    if not isinstance(now, datetime):
        return now
    if now.tzinfo is None:
        raise InputError("a datetime needs its zone, such as tzinfo=timezone.utc")
    return now.timestamp()


def verify_file(
    path: StrPath,
    trust: Paths = (),
    certs: Paths = (),
    crl: Paths = (),
    *,
    at: Literal["capture", "message", "now"] | float | datetime = "capture",
    policy: StrPath | None = None,
    payload: bool = False,
    threads: int = 0,
    memory: int = 1024,
) -> Iterator[Row]:
    """Yield a row for each frame of a capture, a log or hex text.

    The arguments are those of `wayseal verify`. A damaged file raises InputError after the rows
    before the damage.
    """
    if isinstance(at, str) and at not in ("capture", "message", "now"):
        raise InputError('`at` is "capture", "message", "now", a datetime, or seconds since 1970')
    clock, now = (at, None) if isinstance(at, str) else ("", _seconds(at))
    setup = (_listed(trust), _listed(certs), _listed(crl), policy, memory)
    blocks = _native.Blocks(path, setup, now, clock, payload, threads)
    return map(_row, chain.from_iterable(blocks))


class Receiver:
    """Verifies messages as they come, and remembers certificates and replays.

    `now` is a datetime or seconds since 1970, and by default the system's clock. `wsmp_psid` is
    the PSID that the frame was labelled with, which must be the signed one.
    """

    def __init__(
        self,
        trust: Paths = (),
        certs: Paths = (),
        crl: Paths = (),
        *,
        policy: StrPath | None = None,
        memory: int = 1024,
    ) -> None:
        setup = (_listed(trust), _listed(certs), _listed(crl), policy, memory)
        self._native = _native.Receiver(setup)

    def add_anchor(self, certificate: bytes) -> None:
        """Trust a certificate, and the chains below it."""
        self._native.add_anchor(certificate)

    def add_certificate(self, certificate: bytes) -> None:
        """Make a certificate known. It is trusted only if it chains to an anchor."""
        self._native.add_certificate(certificate)

    def add_crl(self, crl: bytes) -> None:
        """Load a revocation list."""
        self._native.add_crl(crl)

    def verify(self, spdu: bytes, now: Instant = None, *, wsmp_psid: int | None = None) -> Row:
        """The row of one message."""
        return self.verify_many([spdu], now, wsmp_psid=wsmp_psid)[0]

    def verify_many(
        self, spdus: Iterable[bytes], now: Instant = None, *, wsmp_psid: int | None = None
    ) -> list[Row]:
        """The rows that the messages would get one by one, several times faster."""
        return list(map(_row, self._native.verify_many(list(spdus), wsmp_psid, _seconds(now))))

    def receive(self, spdu: bytes, now: Instant = None, *, wsmp_psid: int | None = None) -> bytes:
        """The data of a valid message. Any other, or one that holds no data, raises Rejected."""
        return self._native.receive(spdu, wsmp_psid, _seconds(now))

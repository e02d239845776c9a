"""Traceable ring signatures. Profile A has no written proof and no outside review."""

from . import _native

Authorities = _native.RingAuthorities
Receiver = _native.RingReceiver
Roadside = _native.Roadside
Vehicle = _native.Vehicle

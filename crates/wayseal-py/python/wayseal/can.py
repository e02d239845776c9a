"""Signed CAN FD frames, under BLS keys. An extended ID has its top bit set."""

from . import _native

sign = _native.can_sign
verify = _native.can_verify

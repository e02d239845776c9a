"""Warnings between licence plates."""

from . import _native

Receiver = _native.PlateReceiver
issue = _native.plate_issue
send = _native.plate_send
setup = _native.plate_setup

"""Warnings and channels between licence plates."""

from . import _native

Call = _native.Call
Channel = _native.Channel
Receiver = _native.PlateReceiver
answer = _native.plate_answer
issue = _native.plate_issue
send = _native.plate_send
setup = _native.plate_setup

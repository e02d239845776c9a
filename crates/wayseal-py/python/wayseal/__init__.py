"""Verify IEEE 1609.2 and ETSI TS 103 097 messages, and say why one fails."""

from . import bls, can, ecqv, group, ibe, ibs, plate, ring, update
from ._errors import Error, InputError, Rejected
from ._native import Key, Pki, Sender, Wallet
from ._verdicts import SchemeVerdict, Verdict
from ._verify import Receiver, Row, verify_file

__all__ = [
    "Error",
    "InputError",
    "Key",
    "Pki",
    "Receiver",
    "Rejected",
    "Row",
    "SchemeVerdict",
    "Sender",
    "Verdict",
    "Wallet",
    "bls",
    "can",
    "ecqv",
    "group",
    "ibe",
    "ibs",
    "plate",
    "ring",
    "update",
    "verify_file",
]

"""The names of verdicts. The native module compiles only if this file has all of them."""

from typing import Literal

# Of an IEEE 1609.2 message.
Verdict = Literal[
    "not_v2x",
    "unsigned",
    "encrypted",
    "malformed",
    "unsupported",
    "unknown_signer",
    "bad_signature",
    "unknown_issuer",
    "bad_certificate",
    "revoked",
    "outside_validity",
    "not_permitted",
    "outside_region",
    "stale",
    "future",
    "copy",
    "replay",
    "valid",
]

# Of the pairing schemes.
SchemeVerdict = Literal[
    "valid",
    "not_v2x",
    "unsigned",
    "malformed",
    "unsupported",
    "bad_signature",
    "encrypted",
    "stale",
    "future",
    "replay",
    "outside_validity",
    "revoked",
    "revocation_unknown",
    "other_group",
    "older_epoch",
    "newer_epoch",
    "group_expired",
    "expired",
    "other_target",
    "rollback",
    "changed_image",
    "untraceable",
    "not_permitted",
    "no_ring",
]

# An authority that turns a request down.
Refused = Literal["refused"]

"""Group-signed software updates."""

from . import _native

sign = _native.update_sign
verify = _native.update_verify

"""Identity-based signatures."""

from . import _native

extract = _native.extract
public_key = _native.public_key
setup = _native.ibs_setup
sign = _native.ibs_sign
verify = _native.ibs_verify

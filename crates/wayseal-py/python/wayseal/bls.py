"""BLS short signatures."""

from . import _native

aggregate = _native.bls_aggregate
generate = _native.bls_generate
public_key = _native.public_key
sign = _native.bls_sign
verify = _native.bls_verify
verify_aggregate = _native.bls_verify_aggregate
verify_batch = _native.bls_verify_batch

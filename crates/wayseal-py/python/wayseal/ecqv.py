"""ECQV implicit certificates, and ECDSA on digests."""

from . import _native

SecretKey = _native.SecretKey
extract = _native.ecqv_extract
issue = _native.ecqv_issue
validate = _native.ecqv_validate
validate_batch = _native.ecqv_validate_batch
verify = _native.ecdsa_verify
verify_batch = _native.ecqv_verify_batch

"""Identity-based key encapsulation."""

from . import _native

decapsulate = _native.ibe_decapsulate
encapsulate = _native.ibe_encapsulate
extract = _native.extract
public_key = _native.public_key
setup = _native.ibe_setup

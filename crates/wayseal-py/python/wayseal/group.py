"""The manager of a group whose members sign software updates."""

from . import _native

Manager = _native.GroupManager

"""A group whose members sign software updates: its manager, its join and its judge."""

from . import _native

Manager = _native.GroupManager
accept = _native.group_accept
judge = _native.group_judge
request = _native.group_request

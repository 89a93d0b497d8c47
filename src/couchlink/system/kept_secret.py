"""A secret of this installation's own, from which keys that outlast a restart are derived."""

import contextlib
import secrets
from pathlib import Path

from couchlink.system.files import Unreadable, Unwritable, home, read_bounded, write_atomically

_SIZE = 32
_made: dict[Path, bytes] = {}


def kept_secret(file_name: str) -> bytes:
    """Made at first use. One that cannot be kept is still good until Couchlink stops."""
    secret = _made.setdefault(path := home() / file_name, secrets.token_bytes(_SIZE))
    try:
        if len(kept := read_bounded(path, _SIZE)) == _SIZE:
            return kept
    except Unreadable as error:
        if not error.missing:  # it may well be whole, and invites depend on it
            return secret
    with contextlib.suppress(Unwritable):
        write_atomically(path, secret, private=True)
    return secret


def damaged_secret(file_name: str) -> Path | None:
    """The file, if `kept_secret` would replace it."""
    with contextlib.suppress(Unreadable):
        if len(read_bounded(path := home() / file_name, _SIZE)) != _SIZE:
            return path
    return None

"""Opens the connection to an IRC server, and puts its failures in words."""

import asyncio
import errno
import os
import socket
import ssl
from pathlib import Path

from couchlink.lobby.place import Place
from couchlink.lobby.wire import Broken
from couchlink.system.errors import CouchlinkError

CONNECT_WITHIN = 15.0  # seconds


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """Always verifies: against the system's authorities, or against the one in `ca_file`."""
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise CouchlinkError(f"Cannot read a PEM certificate from {ca_file}: {error.strerror}.") from error


async def dial(place: Place, tls: ssl.SSLContext | None) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    try:
        async with asyncio.timeout(CONNECT_WITHIN):
            try:  # IPv4 where there is any, because that is the address which the game needs
                return await asyncio.open_connection(place.host, place.port, ssl=tls, family=socket.AF_INET)
            except OSError as error:
                if not isinstance(error, socket.gaierror) and error.errno != errno.ENETUNREACH:
                    raise
                return await asyncio.open_connection(place.host, place.port, ssl=tls)
    except OSError as error:
        raise Broken(f"Cannot connect to {place.host}, port {place.port}: {_cause(error, place.tls)}.") from error


def _cause(error: OSError, tls: bool) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate cannot be trusted ({error.verify_message})"
    if isinstance(error, ssl.SSLError) or (tls and isinstance(error, ConnectionResetError)):
        return "it does not speak TLS there; ircs:// is mostly on port 6697"
    if isinstance(error, socket.gaierror):
        return "no such name was found"
    if isinstance(error, TimeoutError):
        return "it does not answer"
    if isinstance(error, ConnectionRefusedError):
        return "nothing is listening there"
    return os.strerror(error.errno) if error.errno else str(error)

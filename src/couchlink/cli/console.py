"""Lines typed into a running command."""

import asyncio
import contextlib
import sys
import threading
from collections.abc import Callable

MAX_LINE = 4096  # bytes; longer lines are cut


def on_typed_line(handle: Callable[[str], None]) -> None:
    """Calls `handle` on the running loop with each line of standard input. With no input, nothing happens."""
    if sys.stdin is None:
        return
    loop = asyncio.get_running_loop()

    def read() -> None:
        # Unbuffered, because Python cannot exit while a thread holds a buffered reader's lock.
        raw = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        pending = b""
        with contextlib.suppress(OSError, ValueError, RuntimeError):  # closed input, or a closed loop
            while chunk := raw.read(MAX_LINE):
                *lines, pending = (pending + chunk).split(b"\n")
                pending = pending[:MAX_LINE]
                for line in lines:
                    loop.call_soon_threadsafe(handle, line.decode(sys.stdin.encoding, "replace").strip())

    if sys.platform != "win32":
        import signal

        # A background job that reads its terminal is stopped, unless it ignores this; the read then fails.
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    threading.Thread(target=read, daemon=True).start()

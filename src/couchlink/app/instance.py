"""One app for each home folder, and how a browser gets to it without other users learning its secret."""

import contextlib
import html
import os
import subprocess
import sys
import time
from typing import Self

from couchlink.system.errors import CouchlinkError
from couchlink.system.files import home, write_atomically

STARTING_SECONDS = 15.0  # how long a second start waits for the first one's address


class Instance:
    """Holds a lock that the system gives up when the process ends, however it ends."""

    def __enter__(self) -> Self:
        folder = home().resolve()
        self._address, self._doorway = folder / "app-address.txt", folder / "app-open.html"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(folder / "app.lock", os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise CouchlinkError(f"Cannot keep Couchlink's files in {folder}: {error.strerror}.") from error
        self.is_first = _try_lock(self._lock)
        self._tidy()  # after a crash
        return self

    def __exit__(self, *_: object) -> None:
        self._tidy()
        os.close(self._lock)

    def publish(self, url: str) -> None:
        link = html.escape(url)
        page = f'<!doctype html><meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open Couchlink</a>'
        write_atomically(self._doorway, page.encode(), private=True)
        write_atomically(self._address, url.encode(), private=True)

    def running_url(self) -> str:
        end = time.monotonic() + STARTING_SECONDS
        while time.monotonic() < end:
            with contextlib.suppress(OSError):
                return self._address.read_text()
            time.sleep(0.05)
        raise CouchlinkError("Another Couchlink is starting or stopping. Try again in a moment, or close its window.")

    def open_browser(self, url: str) -> None:
        """Outside Windows all users can read a command line, so the browser gets a private file that leads on."""
        target = url if sys.platform == "win32" else self._doorway.as_uri()
        # From a process of its own, because `webbrowser` hands the browser our standard output, which may be JSON.
        opener = [sys.executable, "-I", "-c", "import sys, webbrowser; webbrowser.open(sys.argv[1])", target]
        with contextlib.suppress(OSError):  # the address has been printed
            subprocess.run(opener, stdout=sys.stderr, stderr=subprocess.DEVNULL, check=False)

    def _tidy(self) -> None:
        for path in (self._address, self._doorway) if self.is_first else ():
            with contextlib.suppress(OSError):
                path.unlink()


def _try_lock(file: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if sys.platform == "win32" or isinstance(error, BlockingIOError):  # Wine does not say why a lock failed
            return False
        raise CouchlinkError(f"Cannot lock a file in {home()}: {error.strerror}.") from error
    return True

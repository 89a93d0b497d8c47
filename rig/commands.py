"""Runs `couchlink` as a user would, and collects what it prints."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time

COUCHLINK = (sys.executable, "-m", "couchlink")


def wait_for(test, seconds=20, what=None):
    """Gives the test's first true result."""
    end = time.monotonic() + seconds
    while not (result := test()):
        if time.monotonic() > end:
            raise TimeoutError(what() if callable(what) else what)
        time.sleep(0.01)
    return result


class Command:
    """One command with --json and a home folder of its own, on a host of the test network or on this computer."""

    def __init__(self, *arguments, host=None, home=None, program=COUCHLINK, env=None, **popen):
        self._folder = None if home else tempfile.TemporaryDirectory()
        self.home = home or self._folder.name
        self.events, self.words = [], []
        self.process = (host.run if host else subprocess.Popen)(
            [*program, *map(str, arguments), "--json"],
            env=dict(env or os.environ, COUCHLINK_HOME=str(self.home)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **popen,
        )
        self._readers = [
            threading.Thread(target=lambda: self.events.extend(map(json.loads, self.process.stdout)), daemon=True),
            threading.Thread(target=lambda: self.words.extend(map(_text, self.process.stderr)), daemon=True),
        ]
        for reader in self._readers:
            reader.start()

    def all(self, name):
        return [event for event in list(self.events) if event.get("event") == name]

    def event(self, name, seconds=30):
        """The latest event of that name, once there is one."""
        return wait_for(lambda: self.all(name), seconds, lambda: f"no {name} event; it said {self.words[-10:]}")[-1]

    def said(self, text, seconds=20):
        found = lambda: [line for line in list(self.words) if text in line]  # noqa: E731
        return wait_for(found, seconds, lambda: f"never said {text!r}, but {self.words[-10:]}")[-1]

    def running(self, seconds=120):
        """Waits until the match has got going."""
        wait_for(lambda: self.event("status", seconds)["exchange"] > 15, seconds, lambda: self.words[-10:])

    def type(self, line):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def wait(self, seconds=20):
        code = self.process.wait(seconds)
        for reader in self._readers:
            reader.join(5)
        return code

    def stop(self):
        """As Ctrl+C does."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        return self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.process.kill()
            self.process.stdin.close()
            if self._folder:
                self._folder.cleanup()


def _text(line):
    return line.decode(errors="replace").rstrip()

"""Runs the event loop that suits the platform."""

import asyncio
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        # The default loop stops reading a UDP socket after one ICMP "port unreachable".
        return asyncio.SelectorEventLoop()
    import uvloop

    return uvloop.new_event_loop()


def fine_timers(on: bool) -> None:
    """Windows wakes a waiting loop only every 15.6 ms unless asked. Asking costs power, so pair each on with an off."""
    if sys.platform == "win32":
        import ctypes

        (ctypes.windll.winmm.timeBeginPeriod if on else ctypes.windll.winmm.timeEndPeriod)(1)


def run(main: Coroutine[Any, Any, T]) -> T:
    """Runs `main`. Ctrl+C cancels it, lets it clean up, and then raises KeyboardInterrupt."""
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(main)

"""Tries to read and write the game's memory, or failing a game, that of a process started as it would be."""

import contextlib
import subprocess
import sys
from pathlib import Path

import psutil

from couchlink.companion.process import open_memory
from couchlink.doctor.finding import Finding
from couchlink.doctor.game import OTHER_VERSION
from couchlink.lf2 import wire
from couchlink.lf2.memory import SPARE_SIZE, At
from couchlink.system.processes import is_couchlink, running

PTRACE_SCOPE = Path("/proc/sys/kernel/yama/ptrace_scope")
_UNUSED = At.SPARE + SPARE_SIZE  # by the game, and by a companion that may be playing it just now
_WAITER = "import ctypes, sys; b = ctypes.c_char(); print(ctypes.addressof(b), flush=True); sys.stdin.read()"
_COST = "Until then you play on seats 5-8, without input delay."
_LET_COUCHLINK_START = "Have Couchlink start the game: give --game FOLDER to host or join once."


def check_memory(program: Path | None) -> Finding:
    if sys.platform not in ("win32", "linux"):
        return Finding("memory", "warning", "It can be reached only on Windows and Linux.", "Play on seats 5-8.")
    for pid in running(program.name if program else wire.PROGRAM):
        finding = try_game(pid, "the running game")
        if psutil.pid_exists(pid):  # else it closed meanwhile, which is no fault
            return finding
    return _try_without_running_game(program)


def try_game(pid: int, what: str) -> Finding:
    try:
        memory = open_memory(pid)
    except OSError as error:
        return _denied(f"The memory of {what} (process {pid}) cannot be opened: {error.strerror}.", pid)
    with contextlib.closing(memory):
        known = False
        with contextlib.suppress(OSError):  # another version may have nothing at that address
            known = memory.read(At.GREETING, len(wire.GREETING)) == wire.GREETING
        if not known:
            return Finding("memory", "warning", f"{what.capitalize()} is not LF2 2.0a or a mod of it.", OTHER_VERSION)
        try:
            memory.write(_UNUSED, memory.read(_UNUSED, 1))
        except OSError as error:
            return _denied(f"The memory of {what} can be read but not written: {error.strerror}.", pid)
    return Finding("memory", "ok", f"Read and wrote the memory of {what}: any seat and input delay will work.")


if sys.platform == "win32":
    _SUSPENDED = 0x4

    def _try_without_running_game(program: Path | None) -> Finding:
        if program is None:
            return Finding("memory", "skipped", "LF2 is not running.", "Start it, and run this check again.")
        try:  # loaded but never run, so no window opens
            game = subprocess.Popen([program], cwd=program.parent, creationflags=_SUSPENDED)
        except OSError as error:
            return _denied(f"{program.name} cannot be started: {error.strerror}.")
        with game:
            try:
                return try_game(game.pid, "the game")
            finally:
                game.kill()

    def _denied(text: str, pid: int | None = None) -> Finding:
        advice = (
            f"In the properties of {wire.PROGRAM}, under Compatibility, "
            'turn off "Run this program as an administrator". '
            "If it is off, allow Couchlink in your antivirus program."
        )
        return Finding("memory", "failed", text, f"{advice} {_COST}")

else:

    def _try_without_running_game(program: Path | None) -> Finding:
        """Wine cannot load the game without running it, and the system's rules are the same for any child."""
        pipe = subprocess.PIPE
        try:
            with subprocess.Popen([sys.executable, "-ISc", _WAITER], stdin=pipe, stdout=pipe) as child:
                assert child.stdout
                address = int(child.stdout.readline())
                with contextlib.closing(open_memory(child.pid)) as memory:
                    memory.write(address, memory.read(address, 1))
        except (OSError, ValueError) as error:
            return _denied(f"This system lets Couchlink into the memory of no other program: {error}.")
        text = "LF2 is not running. The memory of a program that Couchlink starts can be read and written"
        if _ptrace_scope() == 1:
            text += ", but not that of one that you start yourself (Yama's ptrace_scope is 1)."
            return Finding("memory", "ok" if program else "warning", text, _LET_COUCHLINK_START)
        return Finding("memory", "ok", f"{text}.", "To try the game itself, start it and run this check again.")

    def _denied(text: str, pid: int | None = None) -> Finding:
        scope = _ptrace_scope()
        if scope == 1 and pid and _started_by_couchlink(pid):
            return Finding("memory", "ok", "Only the Couchlink that started the running game may reach its memory.")
        advice = {
            1: f"Yama's ptrace_scope is 1, which allows it only to a program's parent. {_LET_COUCHLINK_START}",
            2: "Yama's ptrace_scope is 2. Run `sudo sysctl kernel.yama.ptrace_scope=1`, and start LF2 with --game.",
            3: "Yama's ptrace_scope is 3. Set kernel.yama.ptrace_scope to 1 in /etc/sysctl.d, and restart.",
        }.get(scope, "Run the game as the same user as Couchlink, and neither in a sandbox such as Flatpak.")
        return Finding("memory", "failed", text, f"{advice} {_COST}")

    def _started_by_couchlink(pid: int) -> bool:
        with contextlib.suppress(psutil.Error):
            return any(map(is_couchlink, psutil.Process(pid).parents()))
        return False

    def _ptrace_scope() -> int:
        try:
            return int(PTRACE_SCOPE.read_text())
        except (OSError, ValueError):  # a kernel without Yama
            return 0

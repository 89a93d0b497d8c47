"""What Couchlink reads and writes in a running LF2 2.0a (docs/memory.md). Only data, and only while it waits."""

import enum
import struct
from collections.abc import Sequence
from typing import Protocol

from couchlink.lf2 import wire


class At(enum.IntEnum):
    """Every address that is used. The program has no address randomisation."""

    GREETING = 0x447900  # 14 bytes
    PACE = 0x44D02C  # int32: 1 normal, 0 fast
    PACKET = 0x44D040  # the packet just sent; the game rereads its F-key bytes after the reply
    CONTROLS = 0x44FB20  # + 80 * set; int32 each: device (0 is the keyboard), seven keys, three joystick buttons
    PAUSED_NEXT = 0x44FB60  # int32: PAUSED in the next exchange
    PAUSED_LATER = 0x44FCB0  # int32: and from the one after
    NAMES = 0x44FCC0  # 8 * 11 bytes
    SLOTS = 0x450B4C  # int32 a seat: -1 played elsewhere, 0 dead, 1-4 the control set
    RANDOM_INDEX = 0x450BCC  # int32, below 3000
    PAUSED = 0x450BFC  # int32
    RANDOM_OFFSET = 0x450C34  # int32, below 1234
    JOYSTICKS = 0x453FF0  # + 48 * (device - 1): up, down, right, left, buttons
    KEY_TABLE = 0x455378  # 300 bytes by virtual-key code; wiped at every change of screen
    SPARE = 0x459F40  # unused, between the end of the data section and the end of its page


KEY_DOWN, KEY_UP = 0x64, 0x75
KEY_TABLE_SIZE = 300
JOYSTICK_SIZE = 48
CONTROL_SET_SIZE = 80
SPARE_SIZE = 4 * len(wire.KEYS)
SLOTS_AT_HELLO = struct.pack("<8i", 0, 0, 0, 0, 1, 2, 3, 4)
_NAME_FIELD = wire.NAME_SIZE + 1
_INT = struct.Struct("<i")


class Memory(Protocol):
    """A process's memory. Both calls raise OSError when they fail."""

    def read(self, address: int, size: int) -> bytes: ...
    def write(self, address: int, data: bytes) -> None: ...
    def close(self) -> None: ...


def recognised(memory: Memory, names: Sequence[bytes]) -> bool:
    """Whether this is the 2.0a program just after it sent a hello with these names. Only reads."""
    stored = memory.read(At.NAMES + 4 * _NAME_FIELD, 4 * _NAME_FIELD).replace(b"_", b"\0")
    return (
        memory.read(At.GREETING, len(wire.GREETING)) == wire.GREETING
        and memory.read(At.SLOTS, len(SLOTS_AT_HELLO)) == SLOTS_AT_HELLO
        and [stored[at : at + wire.NAME_SIZE].split(b"\0")[0] for at in range(0, len(stored), _NAME_FIELD)] == [*names]
        and memory.read(At.SPARE, SPARE_SIZE) == bytes(SPARE_SIZE)
    )


class GameMemory:
    """A recognised game. It remembers what it changes, and `let_go` puts that back."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._originals: dict[int, bytes] = {}
        self._seats: Sequence[int] = ()
        self._controls: list[tuple[int, ...]] = []  # the player's own, for each of those seats
        self._feeding = False
        self._hurried = False
        self._true_pace = 1

    def take_seats(self, seats: Sequence[int]) -> None:
        """Puts these seats on P1, P2 and so on. All others are played elsewhere."""
        self._seats = seats
        self._controls = [struct.unpack("<11i", self._memory.read(_controls_at(n), 44)) for n in range(len(seats))]
        slots = [seats.index(seat) + 1 if seat in seats else -1 for seat in wire.SEATS]
        self._change(At.SLOTS, struct.pack("<8i", *slots))

    def show_names(self, names: Sequence[bytes]) -> None:
        self._change(At.NAMES, b"".join(name[: wire.NAME_SIZE].ljust(_NAME_FIELD, b"\0") for name in names[:8]))

    def position(self) -> int:
        """The place in the random table, as a part of a check."""
        place = self._int(At.RANDOM_INDEX) % 3000 * 1234 + self._int(At.RANDOM_OFFSET) % 1234
        return place + 1 << wire.POSITION_AT

    def paused(self) -> bool:
        return self._int(At.PAUSED) == 1

    def stays_paused(self) -> bool:
        """Whether nothing can happen in the game until the next F-key."""
        return self.paused() and self._int(At.PAUSED_NEXT) == self._int(At.PAUSED_LATER) == 1

    def fast(self) -> bool:
        """Whether the match, rather than our hurrying, has the game at F5's pace."""
        pace = self._int(At.PACE)
        if not self._hurried or pace:  # a pause, F4 and the end of a fight set it back to normal
            self._true_pace = pace
        return not self._true_pace

    def set_pace(self, hurry: bool, row: int) -> None:
        """Call before each reply. F5 toggles the same word, so for that one exchange it holds the true pace."""
        if hurry or self._hurried:
            self.fast()
            self._hurried = hurry and not row & wire.F5
            self._memory.write(At.PACE, _INT.pack(0 if self._hurried else self._true_pace))

    def hold_back_fkeys(self) -> None:
        for offset in (10, 12):
            self._memory.write(At.PACKET + offset, b"\x01")

    def held_keys(self) -> int:
        """What the players at this computer are pressing now, as a row."""
        table = self._memory.read(At.KEY_TABLE, KEY_TABLE_SIZE)
        row = 0
        for seat, (device, *codes) in zip(self._seats, self._controls, strict=True):
            down = []
            if device == 0:
                down = [0 <= code < KEY_TABLE_SIZE and table[code] == KEY_DOWN for code in codes[:7]]
            elif device > 0:
                stick = self._memory.read(At.JOYSTICKS + JOYSTICK_SIZE * (device - 1), JOYSTICK_SIZE)
                places = (0, 1, 3, 2, *(4 + button for button in codes[7:]))
                down = [0 <= place < JOYSTICK_SIZE and stick[place] != 0 for place in places]
            row |= wire.keys_on(seat, sum(key for key, held in zip(wire.KEYS, down, strict=False) if held))
        return row

    def feed_keys(self, row: int) -> None:
        """Makes the game use these keys in its next exchange, in place of the keyboard and joystick."""
        keys = (wire.keys_of(seat, row) & key for seat in self._seats for key in wire.KEYS)
        self._change(At.SPARE, bytes(KEY_DOWN if key else KEY_UP for key in keys))
        if not self._feeding:
            self._feeding = True
            for index in range(len(self._seats)):
                # A key is an offset from the key table. These lie outside it, where no change of screen wipes them.
                start = At.SPARE - At.KEY_TABLE + 7 * index
                self._change(_controls_at(index), struct.pack("<8i", 0, *range(start, start + 7)))

    def stop_feeding(self) -> None:
        if self._feeding:
            self._feeding = False
            for index in range(len(self._seats)):
                self._memory.write(_controls_at(index), self._originals[_controls_at(index)])

    def let_go(self) -> None:
        try:
            self.set_pace(False, 0)
            for address, data in self._originals.items():
                self._memory.write(address, data)
        except OSError:
            pass  # the game has closed, and its memory with it
        finally:
            self._memory.close()

    def _change(self, address: int, data: bytes) -> None:
        if address not in self._originals:
            self._originals[address] = self._memory.read(address, len(data))
        self._memory.write(address, data)

    def _int(self, address: int) -> int:
        return int.from_bytes(self._memory.read(address, 4), "little", signed=True)


def _controls_at(index: int) -> int:
    return At.CONTROLS + CONTROL_SET_SIZE * (index + 1)

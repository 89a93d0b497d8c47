"""A stand-in for LF2 2.0a, with no sockets and no clock: its seat rules, checks, pause, pace and memory layout.

It shares no code with Couchlink. Its health and its place in the random table depend on every input that it has
applied, so a wrong merge shows. Like the real game, it wipes its key table at each change of screen.
"""

import random
import struct
import zlib

GREETING = b"u can connect\0"
RAM_START, RAM_END = 0x447000, 0x45A000
PACE, PACKET, CONTROLS, NAMES, SLOTS = 0x44D02C, 0x44D040, 0x44FB20, 0x44FCC0, 0x450B4C
PAUSED, PAUSED_NEXT, PAUSED_LATER, RANDOM_INDEX, RANDOM_OFFSET = 0x450BFC, 0x44FB60, 0x44FCB0, 0x450BCC, 0x450C34
JOYSTICKS, KEY_TABLE = 0x453FF0, 0x455378
KEY_BITS = (0x80, 0x40, 0x20, 0x10, 0x08, 0x04, 0x02)
CONTROL_SETS = (b"WSADZXC", b"TGFHVBN", b"IKJLUOP", b"1234567")
F1, F4, F5, F6, F2, F3 = 0x02, 0x04, 0x08, 0x10, 0x40, 0x0200  # the high byte is the packet's byte 12
JUMP = 0x04


class GameError(Exception):
    """One of the game's own message boxes, after which it closes."""


class Ram:
    """The data section, with the interface that Couchlink has to a process's memory."""

    def __init__(self):
        self.data = bytearray(RAM_END - RAM_START)

    def read(self, address, size):
        return bytes(self.data[address - RAM_START : address - RAM_START + size])

    def write(self, address, data):
        self.data[address - RAM_START : address - RAM_START + len(data)] = data

    def close(self):
        pass


class FrameClock:
    """Two frames an exchange, of 33 ms each or 3 under F5. It makes up a stall of 100 ms, and loses the rest."""

    def __init__(self, now):
        self._last = now

    def next_packet(self, now, fast):
        """When the game, answered at `now`, sends again."""
        step = 0.003 if fast else 0.033
        for _ in range(2):
            now = max(now, self._last + step)
            self._last = max(self._last, now - 0.1) + step
        return now


class StandIn:
    def __init__(
        self, name="Ann", fourth="4", *, ram=None, hands=None, version=0x1E, data=0x11F5, dll=False, stick=False
    ):
        self.ram = ram or Ram()
        self.hands = hands  # called with the game before each packet
        self.version, self.data, self.dll, self.stick = version, data, dll, stick
        self.own_names = [each if isinstance(each, bytes) else each.encode() for each in (name, "2", "3", fourth)]
        self.exchanges = 0
        self.history = []  # (keys of the eight seats, F-keys) of each exchange in which anything could happen
        self.state = 0
        self.table = b""
        self._fkeys = 0
        self._own = bytes(8)
        self.ram.write(0x447900, GREETING)
        self._set(PACE, 1)
        for number, keys in enumerate(CONTROL_SETS, 1):
            self.ram.write(CONTROLS + 80 * number, struct.pack("<11i", stick and number == 1, *keys, 0, 1, 3))

    @property
    def seats(self):
        """Control set by seat, for those played here."""
        return {seat: slot for seat, slot in enumerate(self._slots(), 1) if slot > 0}

    @property
    def names(self):
        return [self.ram.read(NAMES + 11 * index, 11).split(b"\0")[0] for index in range(8)]

    @property
    def fast(self):
        return self._get(PACE) == 0

    @property
    def paused(self):
        return self._get(PAUSED) == 1

    def hold(self, keys, control_set=1):
        """Holds exactly these keys of one set down, on the real keyboard or joystick."""
        if self.stick and control_set == 1:
            for place, bit in zip((0, 1, 3, 2, 4, 5, 7), KEY_BITS, strict=True):
                self.ram.write(JOYSTICKS + place, bytes([bool(keys & bit)]))
            return
        for code, bit in zip(CONTROL_SETS[control_set - 1], KEY_BITS, strict=True):
            self.ram.write(KEY_TABLE + code, b"\x64" if keys & bit else b"\x75")

    def press(self, fkeys):
        self._fkeys |= fkeys

    def hello(self, greeting):
        if greeting[:14] != GREETING:
            raise GameError("Connection Lost!")
        self.ram.write(SLOTS, struct.pack("<8i", 0, 0, 0, 0, 1, 2, 3, 4))
        self.ram.write(NAMES, b"".join(name.ljust(11, b"\0") for name in self.own_names) * 2)
        return hello_of(self.own_names)

    def begin(self, reply, table):
        if (len(reply), len(table)) != (77, 3001):
            raise GameError("Connection Lost!")
        slots, self.table = self._slots(), table
        self.ram.write(NAMES, reply[32:76].replace(b"_", b"\0"))
        if self.dll:  # LF2 Multi Server's
            own = [index for index in range(8) if reply[index] == ord("0")]
            slots = [own.index(index) + 1 if index in own else 0 for index in range(8)]
            for k in range(4):
                self.ram.write(NAMES + 11 * (4 + k), table[300 + 40 * k :: 2].split(b"\0")[0][:10].ljust(11, b"\0"))
        self.ram.write(SLOTS, struct.pack("<8i", *(-1 if reply[n] == ord("1") else slots[n] for n in range(8))))
        self.state = zlib.crc32(table)

    def packet(self):
        self._set(PAUSED, self._get(PAUSED_NEXT))
        self._set(PAUSED_NEXT, self._get(PAUSED_LATER))
        if self.hands:
            self.hands(self)
        self._own = bytes(self._read_keys(slot) if slot > 0 and not self.paused else 0 for slot in self._slots())
        fkeys, self._fkeys = self._fkeys | 0x0101, 0
        checks = struct.pack(
            "<BBBBBH", (self.exchanges + 1) % 50, fkeys & 255, self.version, fkeys >> 8, self.state % 100, self.data
        )
        packet = bytes(keys | 1 for keys in self._own) + b"\1" + checks + b"\1\1\1\1\0\0"
        self.ram.write(PACKET, packet)
        return packet

    def take(self, reply):
        own = self.ram.read(PACKET, 22)
        for start, end, message in (
            (9, 10, "Connection Lost!"),
            (11, 12, "Version not matched!"),
            (13, 14, "Synchronisation Error!"),
            (14, 16, "Data Error!"),
        ):
            if len(reply) != 22 or reply[start:end] != own[start:end]:
                raise GameError(message)
        self.exchanges += 1
        paused, fkeys = self.paused, (own[10] | reply[10] | (own[12] | reply[12]) << 8) & 0xFEFE
        slots = self._slots()
        keys = bytes(0 if paused else reply[n] & 0xFE if slots[n] < 0 else self._own[n] for n in range(8))
        self._obey(fkeys)
        if paused:
            self._set(PACE, 1)
        if fkeys or not paused:
            self.history.append((keys, fkeys))
            self.state = zlib.crc32(keys + fkeys.to_bytes(2), self.state)
            self._set(RANDOM_INDEX, self.state % 3000)
            self._set(RANDOM_OFFSET, (self.state >> 12) % 1234)
            if fkeys & F4 or self.state % 199 == 0:  # a fight ends, and the screen changes
                self._set(PACE, 1)
                self.ram.write(KEY_TABLE, b"\x75" * 300)

    def _obey(self, fkeys):
        if fkeys & F1:
            self._set(PAUSED_NEXT, 1 - self._get(PAUSED))
            self._set(PAUSED_LATER, 1 - self._get(PAUSED))
        if fkeys & F2:
            self._set(PAUSED_NEXT, 0)
            self._set(PAUSED_LATER, 1)
        if fkeys & F4:
            for address, value in ((PAUSED, 0), (PAUSED_NEXT, 0), (PAUSED_LATER, 0), (PACE, 1)):
                self._set(address, value)
        if fkeys & F5:
            self._set(PACE, 1 - self._get(PACE))

    def _read_keys(self, control_set):
        device, *codes = struct.unpack("<11i", self.ram.read(CONTROLS + 80 * control_set, 44))
        if device:
            stick = self.ram.read(JOYSTICKS + 48 * (device - 1), 48)
            down = [stick[place] for place in (0, 1, 3, 2, *(4 + button for button in codes[7:]))]
        else:
            down = [self.ram.read(KEY_TABLE + code, 1) == b"\x64" for code in codes[:7]]
        return sum(bit for bit, held in zip(KEY_BITS, down, strict=True) if held)

    def _slots(self):
        return struct.unpack("<8i", self.ram.read(SLOTS, 32))

    def _get(self, address):
        return int.from_bytes(self.ram.read(address, 4), "little", signed=True)

    def _set(self, address, value):
        self.ram.write(address, struct.pack("<i", value))


def hello_of(names):
    return b"00001111" + b"0" * 24 + b"".join(name.ljust(11, b"_") for name in names) + b"\0"


def random_hands(seed, fkeys=(), fkey_chance=0.01):
    """Someone who holds random keys for a few exchanges at a time, and now and then presses one of these F-keys."""
    source = random.Random(seed)

    def hands(game):
        for control_set in range(1, 5):
            if source.random() < 0.3:
                game.hold(source.randrange(256), control_set)
        if fkeys and source.random() < fkey_chance:
            game.press(source.choice(fkeys))

    return hands


def in_step(*games):
    """Whether they have applied the same inputs, as far as each has got."""
    longest = max((game.history for game in games), key=len)
    return all(game.history == longest[: len(game.history)] for game in games)

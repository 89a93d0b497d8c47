"""What sealed datagrams hold. The first byte is the kind."""

import struct

PLAY, PATH, TUNNEL = 1, 2, 3

# kind, run, flags, send time, rows it has, first input, number of inputs, first check,
# then for the roster: ping and reach in ms, loss in percent, delay. Inputs and checks follow.
PLAY_UP = struct.Struct("<BBBdIIBIHHBB")
REPEATS, ANSWER, AUTOMATIC = 0b11, 0b100, 0b1000  # flags: how often to repeat; reply even with no news; its delay is
# kind, run, the companion's send time plus how long the hub held it, highest counter seen, datagrams opened,
# inputs it has, checks it has, rows released, first row. Rows follow.
PLAY_DOWN = struct.Struct("<BBdQQIIII")
# kind, token, whether the hub has seen the token come back. The same size both ways, and the smallest there is.
PATH_PROBE = struct.Struct("<B8s?")
# kind, the guest's member number, which of its game's sockets. The game's datagram follows.
TUNNELLED = struct.Struct("<BIB")

NO_RUN = 0
NO_PING = 0xFFFF  # not measured yet
MAX_ROWS = 80  # keeps a datagram under 1,200 bytes, which every path carries whole
MAX_TUNNELLED = 1500
REPEAT_AFTER = (0.004, 0.010, 0.018)  # seconds after the original

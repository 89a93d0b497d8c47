"""The stated baseline: a plain relay that waits for everyone and then answers everyone, as LF2 Multi Server does."""

import random
import socket
import sys

from couchlink.lf2 import wire


def serve(count):
    with socket.create_server(("", wire.PORT)) as listener:
        print('{"event": "hub"}', flush=True)
        games = []
        while len(games) < count:
            game, _ = listener.accept()
            game.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            game.sendall(wire.GREETING)
            game.recv(wire.HELLO_SIZE, socket.MSG_WAITALL)
            games.append(game)
    table = wire.random_table(random.Random(1))
    for seat, game in zip(wire.STOCK_SEATS, games, strict=False):
        game.sendall(wire.handshake([seat], [b""] * 4, table))
    while all(packets := [int.from_bytes(game.recv(22, socket.MSG_WAITALL), "little") for game in games]):
        row = 0
        for packet in packets:
            row |= packet & (wire.seat_bits(wire.SEATS) | wire.FKEYS)
        for game, packet in zip(games, packets, strict=True):
            game.sendall(wire.reply(row, packet))


if __name__ == "__main__":
    serve(int(sys.argv[1]))

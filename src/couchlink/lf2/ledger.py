"""Every input of a match, by exchange. Players, spectators and those who rejoin all read this."""

from couchlink.lf2.wire import ROW_SIZE

MAX_EXCHANGES = 1_500_000  # 27 hours of play, in 32 MB with the checks


def row_at(rows: bytes | bytearray, index: int) -> int:
    return int.from_bytes(rows[index * ROW_SIZE : (index + 1) * ROW_SIZE], "little")


class Ledger:
    __slots__ = ("complete", "last", "open", "rows")

    def __init__(self) -> None:
        self.rows = bytearray()  # the complete ones, which never change
        self.complete = 0
        self.last = 0  # the last of them, which is what nearly every reader wants
        self.open: list[int] = []  # those after them, to which some players have yet to add

    def merge(self, exchange: int, row: int) -> None:
        index = exchange - self.complete
        if index >= len(self.open):
            self.open += [0] * (index + 1 - len(self.open))
        self.open[index] |= row

    def close(self, count: int) -> None:
        """Marks the first `count` rows as complete."""
        for _ in range(count - self.complete):
            self.last = self.open.pop(0) if self.open else 0
            self.rows += self.last.to_bytes(ROW_SIZE, "little")
        self.complete = count

    def read(self, start: int, end: int) -> bytearray:
        rows = self.rows[start * ROW_SIZE : end * ROW_SIZE]
        for index in range(max(0, start - self.complete), end - self.complete):
            rows += (self.open[index] if index < len(self.open) else 0).to_bytes(ROW_SIZE, "little")
        return rows

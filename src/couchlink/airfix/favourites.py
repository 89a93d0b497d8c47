"""Lists of addresses in the old tool's `ips.txt` form, and the one that holds the user's favourites."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from couchlink.airfix.targets import Target, parse_target, tidy
from couchlink.system.errors import CouchlinkError
from couchlink.system.files import home, write_atomically

MAX_BYTES = 8 * 1024 * 1024  # room for MAX_LINES addresses in UTF-16, with remarks
MAX_LINES = 100_000  # a scan of so many takes over two minutes
MAX_PROBLEMS = 100  # bad lines reported one by one; the rest are counted
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_REMARK = re.compile(r"[#;\x1a]|(?<!:)//")  # 1A is the end-of-file mark that `copy a+b` leaves


@dataclass
class AddressList:
    targets: list[Target] = field(default_factory=list)  # each once, in the file's order
    problems: list[str] = field(default_factory=list)  # each names its line


class _Document:
    """A list's lines as they were written, so that an edit leaves the others alone."""

    def __init__(self, data: bytes, name: str) -> None:
        if len(data) > MAX_BYTES:
            raise CouchlinkError(f"{name} is larger than {MAX_BYTES >> 20} MB, so it is not a list of addresses.")
        self.encoding = json.detect_encoding(data)  # the standard library's reader of UTF-8, -16 and -32 marks
        try:
            # Remarks in a Windows code page pass through as escapes, and are written back as they were.
            text = data.decode(self.encoding, "surrogateescape")
        except UnicodeError:
            raise CouchlinkError(f"{name} is not a text file, or is cut short. Save it as UTF-8 text.") from None
        if max(text.count("\n"), text.count("\r")) > MAX_LINES:
            raise CouchlinkError(f"{name} has more than {MAX_LINES:,} lines. Split it.")
        self.lines: list[str] = _LINE.findall(text)
        self.targets: dict[int, Target] = {}  # by line, counted from 0
        self.problems: list[str] = []
        for index, line in enumerate(self.lines):
            try:
                if tidy(typed := _REMARK.split(line, maxsplit=1)[0]):
                    self.targets[index] = parse_target(typed.strip())
            except CouchlinkError as error:
                self.problems.append(f"{name}, line {index + 1}: {error}")
        if (more := len(self.problems) - MAX_PROBLEMS) > 0:
            self.problems[MAX_PROBLEMS:] = [f"{name}: {more:,} more lines are not addresses."]

    def as_list(self) -> AddressList:
        return AddressList(list(dict.fromkeys(self.targets.values())), self.problems)


def parse_list(data: bytes, name: str = "ips.txt") -> AddressList:
    return _Document(data, name).as_list()


def read_list(path: Path) -> AddressList:
    return parse_list(read_bytes(path), str(path))


def read_bytes(path: Path) -> bytes:
    """As much of a list as is needed to use it, or to refuse it for its size."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CouchlinkError(f"Cannot read {path}: {error.strerror}.") from error


class Favourites:
    """The user's own list. It is read afresh each time, because they may also edit it by hand."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "ips.txt"

    def load(self) -> AddressList:
        return self._open().as_list()

    def add(self, targets: Iterable[Target]) -> list[Target]:
        """Returns those that were not there yet."""
        return self._append({target: str(target) for target in targets})

    def import_list(self, data: bytes, name: str = "ips.txt") -> AddressList:
        """Adds the addresses of another list. Returns those that were new, and that list's bad lines."""
        other = _Document(data, name)
        lines: dict[Target, str] = {}
        for index, target in other.targets.items():
            remark = other.lines[index].partition("#")[2].strip().encode(errors="replace").decode()
            lines.setdefault(target, f"{target}  # {remark}" if remark else str(target))
        return AddressList(self._append(lines), other.problems)

    def remove(self, targets: Iterable[Target]) -> list[Target]:
        """Returns those that were there."""
        document = self._open()
        unwanted = set(targets)
        found = {index: target for index, target in document.targets.items() if target in unwanted}
        if found:
            self._save([line for index, line in enumerate(document.lines) if index not in found], document.encoding)
        return list(dict.fromkeys(found.values()))

    def _append(self, wanted: dict[Target, str]) -> list[Target]:
        document = self._open()
        present = set(document.targets.values())
        added = [target for target in wanted if target not in present]
        if added:
            lines = document.lines
            ending = "\n" if lines and lines[0].endswith("\n") and not lines[0].endswith("\r\n") else "\r\n"
            if lines and not lines[-1].endswith(("\r", "\n")):
                lines[-1] += ending
            self._save(lines + [wanted[target] + ending for target in added], document.encoding)
        return added

    def _open(self) -> _Document:
        return _Document(read_bytes(self.path) if self.path.exists() else b"", str(self.path))

    def _save(self, lines: list[str], encoding: str) -> None:
        try:
            data = "".join(lines).encode(encoding, "surrogateescape")
        except UnicodeError:
            raise CouchlinkError(f"{self.path} is damaged, and was not changed. Save it as UTF-8 text.") from None
        if len(lines) > MAX_LINES or len(data) > MAX_BYTES:
            raise CouchlinkError(f"Favourites hold {MAX_LINES:,} lines or {MAX_BYTES >> 20} MB. Nothing was added.")
        write_atomically(self.path, data)

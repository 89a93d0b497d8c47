"""Lists of addresses in the old tool's `ips.txt` form."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from couchlink.airfix.targets import Target, parse_target, tidy
from couchlink.system.errors import CouchlinkError
from couchlink.system.files import read_bounded

MAX_BYTES = 8 * 1024 * 1024  # room for MAX_LINES addresses in UTF-16, with remarks
MAX_LINES = 100_000  # a scan of so many takes over two minutes
MAX_PROBLEMS = 100  # bad lines reported one by one; the rest are counted
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_REMARK = re.compile(r"[#;]|(?<!:)//")
_ADDRESS_FIELD = re.compile(r""";[\s"']*[0-9]{1,3}(?:\.[0-9]{1,3}){3}(?::[0-9]+)?[\s"']*(?:$|[;,])""")
_OTHER_REMARK = re.compile(r"#|(?<!:)//")


@dataclass
class AddressList:
    targets: list[Target] = field(default_factory=list)  # each once, in the file's order
    problems: list[str] = field(default_factory=list)  # each names its line


class Document:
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
                if target := _read_line(line):
                    self.targets[index] = target
            except CouchlinkError as error:
                self.problems.append(f"{name}, line {index + 1}: {error}")
        if (more := len(self.problems) - MAX_PROBLEMS) > 0:
            self.problems[MAX_PROBLEMS:] = [f"{name}: {more:,} more lines are not addresses."]

    def remark(self, index: int) -> str:
        return "".join(_REMARK.split(_unmarked(self.lines[index]), maxsplit=1)[1:]).strip()

    def as_list(self) -> AddressList:
        return AddressList(list(dict.fromkeys(self.targets.values())), self.problems)


def _unmarked(line: str) -> str:
    """Without the end-of-file mark that `copy a+b` leaves. A space keeps two addresses from running together."""
    return line.replace("\x1a", " ")


def _read_line(line: str) -> Target | None:
    line = _unmarked(line)
    if not tidy(typed := _REMARK.split(line, maxsplit=1)[0]):
        return None
    if _ADDRESS_FIELD.search(_OTHER_REMARK.split(line, maxsplit=1)[0]):
        raise CouchlinkError("the address after ; would count as a remark. Put one address on each line, at its start.")
    return parse_target(typed.strip())


def parse_list(data: bytes, name: str = "ips.txt") -> AddressList:
    return Document(data, name).as_list()


def read_list(path: Path) -> AddressList:
    return parse_list(read_bytes(path), str(path))


def read_bytes(path: Path) -> bytes:
    """As much of a list as is needed to use it, or to refuse it for its size."""
    return read_bounded(path, MAX_BYTES)

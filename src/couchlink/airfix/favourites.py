"""The list that holds the user's favourite addresses."""

from collections.abc import Iterable
from pathlib import Path

from couchlink.airfix.addresslist import MAX_BYTES, MAX_LINES, AddressList, Document, read_bytes
from couchlink.airfix.targets import Target
from couchlink.system.errors import CouchlinkError
from couchlink.system.files import home, write_atomically


class Favourites:
    """The user's own list. It is read afresh each time, because they may also edit it by hand."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "ips.txt"

    def load(self) -> AddressList:
        return self._open().as_list()

    def add(self, targets: Iterable[Target]) -> list[Target]:
        """Returns those that were not there yet."""
        return self._append(dict.fromkeys(targets, ""))

    def import_list(self, data: bytes, name: str = "ips.txt") -> AddressList:
        """Adds the addresses of another list. Returns those that were new, and that list's bad lines."""
        other = Document(data, name)
        remarks: dict[Target, str] = {}
        for index, target in other.targets.items():
            remarks.setdefault(target, other.remark(index))
        return AddressList(self._append(remarks), other.problems)

    def remove(self, targets: Iterable[Target]) -> list[Target]:
        """Returns those that were there."""
        document = self._open()
        unwanted = set(targets)
        found = {index: target for index, target in document.targets.items() if target in unwanted}
        if found:
            self._save([line for index, line in enumerate(document.lines) if index not in found], document.encoding)
        return list(dict.fromkeys(found.values()))

    def _append(self, wanted: dict[Target, str]) -> list[Target]:
        """Each target comes with its remark."""
        document = self._open()
        present = set(document.targets.values())
        added = [target for target in wanted if target not in present]
        if added:
            lines = document.lines
            ending = "\n" if lines and lines[0].endswith("\n") and not lines[0].endswith("\r\n") else "\r\n"
            if lines and not lines[-1].endswith(("\r", "\n")):
                lines[-1] += ending
            new = [f"{target}{'  # ' if wanted[target] else ''}{wanted[target]}{ending}" for target in added]
            if not document.encoding.startswith("utf-8"):  # UTF-16 has no place for a code page's bytes
                new = [line.encode(errors="replace").decode() for line in new]
            self._save(lines + new, document.encoding)
        return added

    def _open(self) -> Document:
        return Document(read_bytes(self.path) if self.path.exists() else b"", str(self.path))

    def _save(self, lines: list[str], encoding: str) -> None:
        try:
            data = "".join(lines).encode(encoding, "surrogateescape")
        except UnicodeError:
            raise CouchlinkError(f"{self.path} is damaged, and was not changed. Save it as UTF-8 text.") from None
        if len(lines) > MAX_LINES or len(data) > MAX_BYTES:
            raise CouchlinkError(f"Favourites hold {MAX_LINES:,} lines or {MAX_BYTES >> 20} MB. Nothing was added.")
        write_atomically(self.path, data)

"""What counts as a host: an IPv4 address or a name."""

import re

DOTTED = re.compile(r"([0-9]{1,3})\.([0-9]{1,3})\.([0-9]{1,3})\.([0-9]{1,3})")
_NAME = re.compile(r"(?:(?!-)[a-z0-9_-]{1,63}(?<!-)\.)*(?![0-9]+$|0x[0-9a-f]*$|-)[a-z0-9_-]{1,63}(?<!-)")


def parse_host(text: str) -> str:
    """The one spelling of a host given in lower case. Raises ValueError with the cause, as a clause."""
    try:
        host = (text if text.isascii() else text.encode("idna").decode()).removesuffix(".")
    except UnicodeError:
        host = ""
    if dotted := DOTTED.fullmatch(host):
        numbers = [int(part) for part in dotted.groups()]
        plain = ".".join(map(str, numbers))
        if max(numbers) > 255:
            raise ValueError("each of its numbers must be 255 or less")
        if any(part[0] == "0" and int(part) > 7 for part in dotted.groups()):
            raise ValueError(f"Windows reads a number with a leading 0 as octal; write {plain} if you mean that")
        if numbers[0] == 0 or numbers[0] >= 224:
            raise ValueError("no single computer has it")
        return plain
    if len(host) > 253 or not _NAME.fullmatch(host):
        raise ValueError("it should look like 192.0.2.7 or game.example.org")
    return host

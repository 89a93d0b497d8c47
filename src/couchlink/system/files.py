"""Where Couchlink keeps things, and how it reads and writes them."""

import os
import tempfile
from pathlib import Path

from couchlink.system.errors import CouchlinkError


class Unreadable(CouchlinkError):
    def __init__(self, name: str, error: OSError) -> None:
        super().__init__(f"Cannot read {name}: {error.strerror}.")
        self.missing = isinstance(error, FileNotFoundError)


def home() -> Path:
    """The folder for settings, favourites, replays and the hub's identity. It may not exist yet."""
    if chosen := os.environ.get("COUCHLINK_HOME"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("couchlink", appauthor=False)


def read_bounded(path: Path, most: int, name: str = "") -> bytes:
    """At most one byte more than `most`, so that the caller can refuse a larger file. `name` is for the error."""
    try:
        with path.open("rb") as file:
            return file.read(most + 1)
    except OSError as error:
        raise Unreadable(name or str(path), error) from error


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    """Replaces the file whole or not at all.

    A new file is readable by the user alone. An existing one keeps its permissions unless it is `private`.
    """
    path = path.resolve()  # a link stays a link
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
            if not private and path.exists():
                os.chmod(name, path.stat().st_mode)
            os.replace(name, path)
        except BaseException:
            os.unlink(name)
            raise
    except OSError as error:
        raise CouchlinkError(f"Cannot write {path}: {error.strerror}. The file is as it was.") from error

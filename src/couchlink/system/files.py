"""Where Couchlink keeps things, and how it writes them."""

import os
import tempfile
from pathlib import Path

from couchlink.system.errors import CouchlinkError


def home() -> Path:
    """The folder for settings, favourites, replays and the hub's identity. It may not exist yet."""
    if chosen := os.environ.get("COUCHLINK_HOME"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("couchlink", appauthor=False)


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

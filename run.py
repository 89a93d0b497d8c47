"""`python3 run.py [ARGS]` runs `couchlink ARGS`, after installing Couchlink into .venv beside this file if needed."""

import os
import sys

if sys.version_info < (3, 11):  # noqa: UP036 - this is the one file that an old Python gets to run
    sys.exit("Couchlink needs Python 3.11 or newer. Get it from https://www.python.org/downloads/ and try again.")

# Other modules are imported where they are used, so that an ordinary start does not pay for them.
ROOT = os.path.dirname(os.path.realpath(__file__))


def _is_ours(folder: str) -> bool:
    """Whether the folder may be emptied. The first thing that we put in one is the lock."""
    try:
        return not os.path.lexists(folder) or os.path.isfile(os.path.join(folder, "lock")) or not os.listdir(folder)
    except OSError:
        return False


VENV = os.path.join(ROOT, ".venv" if _is_ours(os.path.join(ROOT, ".venv")) else ".venv-couchlink")
PYTHON = os.path.join(VENV, "Scripts", "python.exe") if sys.platform == "win32" else os.path.join(VENV, "bin", "python")
STAMP = os.path.join(VENV, "installed")  # written last, so a half-made .venv has none
LOCK = os.path.join(VENV, "lock")
OWN_CERTIFICATES = os.path.join(VENV, "certificates.pem")
CONSTRAINTS = "constraints.txt"  # the tested versions; docs/testing.md says how to renew them
BITS = 64 if sys.maxsize > 2**32 else 32
DEBIAN_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"

# A .venv works only in the folder and with the Python that it was made for.
PLACE = ascii((ROOT, sys.base_prefix, sys.version_info[:2], BITS)).encode()


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


def ensure_installed(dev: bool = False) -> None:
    """Brings .venv up to date, with the tools for testing if `dev`. Exits with a message if it cannot."""
    try:
        if _is_current(dev):
            return
        if sys.platform == "win32" and BITS == 32:
            sys.exit(
                "This is a 32-bit Python, for which Couchlink's libraries are not made. Get the 64-bit installer from "
                "https://www.python.org/downloads/ and try again."
            )
        if not _is_ours(VENV):
            sys.exit(f"{VENV} was not made by Couchlink, so it is left alone. Move it away and try again.")
        os.makedirs(VENV, exist_ok=True)
        with open(LOCK, "ab") as lock:
            _wait_for(lock.fileno())
            if not _is_current(dev):
                _install(dev)
    except OSError as error:
        sys.exit(
            f"Cannot install Couchlink: {error}\n"
            f"Close any other Couchlink, check that {ROOT} is complete and that you may write there, and try again."
        )
    except KeyboardInterrupt:
        say("Stopped. The installation will start again next time.")
        sys.exit(130)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _stamp(dev: bool) -> bytes:
    wanted = [_read(os.path.join(ROOT, name)) for name in ("pyproject.toml", CONSTRAINTS)]
    return b"\n".join([PLACE, b"dev" if dev else b"plain", *wanted])


def _installed() -> bytes:
    return _read(STAMP) if os.path.exists(STAMP) and os.path.exists(PYTHON) else b""


def _is_current(dev: bool) -> bool:
    return _installed() in (_stamp(True), _stamp(dev))


def _wait_for(lock: int) -> None:
    """Two first starts at once must not install over each other. The system frees the lock if its holder dies."""
    if sys.platform == "win32":
        import errno
        import msvcrt

        while True:
            try:
                msvcrt.locking(lock, msvcrt.LK_LOCK, 1)
                return
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # its way of giving up after ten seconds
                    raise
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)


def _install(dev: bool) -> None:
    say(f"Installing Couchlink{' and its test tools' if dev else ''} into {VENV}. This takes a minute or two.")
    stamp = _stamp(dev)
    if _installed().startswith(PLACE):
        os.remove(STAMP)
    else:
        _make_venv()
    _install_libraries(dev)
    _spell_path_in_ascii()
    with open(STAMP, "wb") as file:
        file.write(stamp)


def _install_libraries(dev: bool) -> None:
    words = _install_nearest("--editable", ".[dev]" if dev else ".")
    if words is not None and "distribution found for iroh" in words and not _is_offline(words):
        # No marker in pyproject.toml can tell musl, an old glibc or a 32-bit Python from what it has wheels for.
        say("iroh is not made for this system, so rooms cannot go through routers with it. All else will work.")
        words = _install_nearest(*libraries_but_iroh(dev))
        if words is None:
            words = _install_nearest("--no-deps", "--editable", ".")
    if words is None:
        return
    say(words)
    if _is_offline(words):
        sys.exit("Couchlink's libraries could not be fetched; see above. Check the internet connection and try again.")
    sys.exit(
        f"Couchlink's libraries could not be installed for this {BITS}-bit Python {sys.version.split()[0]}; the lines "
        "above say why. If they name no other cause, try a 64-bit Python that has been out for some months."
    )


def _install_nearest(*wanted: str) -> str | None:
    """The tested versions, or others if those cannot be had, as on a newer Python. Gives pip's words if it fails."""
    install = ("-m", "pip", "install", "--prefer-binary", *wanted)
    words = _pip(*install, "--constraint", CONSTRAINTS)
    if words is not None and not _is_offline(words) and (words := _pip(*install)) is None:
        say("The versions of its libraries that Couchlink was tested with cannot be had here, so it took the nearest.")
    return words


def libraries_but_iroh(dev: bool) -> list[str]:
    import tomllib

    project = tomllib.loads(_read(os.path.join(ROOT, "pyproject.toml")).decode())["project"]
    extras = project["optional-dependencies"]
    needs = project["dependencies"] + (extras["dev"] + extras["directory"] if dev else [])
    return [need for need in needs if not need.startswith(("iroh", "couchlink"))]


def _is_offline(pips_words: str) -> bool:
    return any(sign in pips_words for sign in ("connection broken", "ConnectionError", "timed out", "SSLError"))


def _spell_path_in_ascii() -> None:
    """The way to the source is written in UTF-8, which Python 3.11 reads in the system's code page."""
    from pathlib import Path

    for file in Path(VENV).glob("[Ll]ib/**/site-packages/*couchlink*.pth"):
        file.write_text(os.path.relpath(os.path.join(ROOT, "src"), file.parent) + "\n")


def _make_venv() -> None:
    import importlib.util
    import shutil
    import venv

    for entry in list(os.scandir(VENV)):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry)
        elif entry.path != LOCK:
            os.remove(entry)
    venv.create(VENV, symlinks=sys.platform != "win32")
    if importlib.util.find_spec("ensurepip") and _call(PYTHON, "-I", "-m", "ensurepip"):
        return
    if not (shutil.which("apt-get") and _pip_from_debian()):
        sys.exit(
            "This Python has no pip, and it could not be fetched. Check the internet connection, "
            "or install your system's package for it (python3-venv on Debian), and try again."
        )


def _pip_from_debian() -> bool:
    """Debian's Python comes without pip. Unpacking its package needs no root and leaves the system as it is."""
    import tempfile
    from pathlib import Path

    say("Fetching pip, which this Python lacks.")
    packages = ["python3-pip-whl"] + ([] if os.path.exists(DEBIAN_CERTIFICATES) else ["ca-certificates"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Package lists of our own, since the system's may be stale and only root can renew them.
        (folder / "lists" / "partial").mkdir(parents=True)
        apt = ["apt-get", "-o", f"Dir::State::Lists={folder / 'lists'}", "-o", f"Dir::Cache={folder}"]
        _call(*apt, "update")  # fails if any one source is broken, which need not be the one that has pip
        if not _call(*apt, "download", *packages, folder=name):
            return False
        if not all(_call("dpkg-deb", "--extract", str(package), str(folder / "x")) for package in folder.glob("*.deb")):
            return False
        if authorities := sorted(folder.glob("x/usr/share/ca-certificates/*/*.crt")):
            Path(OWN_CERTIFICATES).write_bytes(b"\n".join(path.read_bytes() for path in authorities))
        wheel = next(folder.glob("x/usr/share/python-wheels/pip-*.whl"), None)
        return wheel is not None and _call(PYTHON, "-I", str(wheel / "pip"), "install", "--no-index", str(wheel))


def _pip(*arguments: str) -> str | None:
    # Isolated, or a library on PYTHONPATH would count as installed.
    return _failure(PYTHON, "-I", *arguments, "--quiet", "--no-input", "--disable-pip-version-check")


def _call(*command: str, folder: str = ROOT) -> bool:
    """The step's words are shown if it fails."""
    if (words := _failure(*command, folder=folder)) is not None:
        say(words)
    return words is None


def _failure(*command: str, folder: str = ROOT) -> str | None:
    """Runs a step away from standard input and output, which are Couchlink's. Gives its words if it fails."""
    import subprocess

    # Not as an option, which pip keeps from the second pip that it starts for building.
    trust = {"PIP_CERT": OWN_CERTIFICATES} if os.path.exists(OWN_CERTIFICATES) else {}
    step = subprocess.run(
        command,
        cwd=folder,
        env={**trust, **os.environ},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return step.stdout.decode(errors="replace").strip() if step.returncode else None


def main() -> None:
    ensure_installed()
    command = [PYTHON, "-P", "-m", "couchlink", *sys.argv[1:]]  # -P: files in the current folder are not modules
    if sys.platform == "win32":
        import signal
        import subprocess

        # Windows has no exec. The console sends Ctrl+C to Couchlink too, so wait while it cleans up.
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)
        sys.exit(subprocess.call(command))
    else:
        os.execv(PYTHON, command)


if __name__ == "__main__":
    main()

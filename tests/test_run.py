"""run.py, with real pip and no network, on a small project that is built as hatchling builds ours."""

import os
import shutil
import socket
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run

ROOT = Path(__file__).parents[1]
PROJECT = """
build-system = { requires = [], build-backend = "backend", backend-path = ["."] }
project = { dependencies = ["iroh>=1", "pinned", "unpinned"], optional-dependencies = {} }
"""
BACKEND = """
import os, zipfile

def wheel(folder, name, version, files, more=""):
    info = f"{name}-{version}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\\nName: {name}\\nVersion: {version}\\n{more}"
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    files[f"{info}/RECORD"] = "".join(f"{each},,\\n" for each in files)
    with zipfile.ZipFile(os.path.join(folder, file := f"{name}-{version}-py3-none-any.whl"), "w") as archive:
        for each, text in files.items():
            archive.writestr(each, text)
    return file

def build_editable(folder, *_, **__):
    needs = "Requires-Dist: pinned\\nRequires-Dist: unpinned\\n"
    return wheel(folder, "couchlink", 1, {"_editable_impl_couchlink.pth": os.path.abspath("src")}, needs)
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "José 陳大文"
    (folder / "src/couchlink").mkdir(parents=True)
    shutil.copy(ROOT / "run.py", folder)
    main = "import pinned, unpinned, sys; print(pinned.V, unpinned.V, *sys.argv[1:])"
    files = {"pyproject.toml": PROJECT, "backend.py": BACKEND, "constraints.txt": "pinned==1\nunused==7\n"}
    for name, text in (files | {"src/couchlink/__main__.py": main}).items():
        (folder / name).write_text(text)
    exec(BACKEND, backend := {"zipfile": zipfile})
    for name in "pinned", "unpinned":
        for version in 1, 2:
            backend["wheel"](tmp_path, name, version, {f"{name}.py": f"V = {version}"})
    return folder


def start(project, *arguments, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "PYTHON"))}
    env |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": project.parent.as_uri()} | variables
    command = [sys.executable, project / "run.py", *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True, errors="replace")


@pytest.mark.timeout(400)
def test_from_the_first_start_to_an_update(project):
    """One story, because making a .venv takes seconds."""
    (own := project / ".venv/my-work.txt").parent.mkdir()
    own.write_text("mine")
    first = start(project, "host")
    assert first.stdout.split() == ["1", "2", "host"], first.stderr
    assert [*own.parent.iterdir()] == [own]

    again = start(project)
    assert (again.stdout.split(), again.stderr) == (["1", "2"], "")

    # With a code page that is not UTF-8, as Windows has anyway.
    python = shutil.which("python", path=project / ".venv-couchlink" / ("Scripts" if os.name == "nt" else "bin"))
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONPATH": ""}
    assert subprocess.check_output([python, "-P", "-m", "couchlink"], env=plain).split() == [b"1", b"2"]

    (project / "constraints.txt").write_text("pinned==3\n")
    updated = start(project)
    assert updated.returncode == 0 and "the nearest" in updated.stderr

    # As with musl or an old glibc, which no marker tells from the systems that iroh has a wheel for.
    (project / "backend.py").write_text(BACKEND.replace("Dist: pinned", "Dist: iroh\\nRequires-Dist: pinned"))
    (project / "constraints.txt").write_text("pinned==2\niroh==1\n")
    (project.parent / "iroh-1-py3-none-another_system.whl").touch()
    without = start(project)
    assert without.stdout.split() == ["2", "2"], without.stderr
    assert "iroh is not made for this system" in without.stderr and "the nearest" not in without.stderr

    (project / "backend.py").write_text(BACKEND.replace("Dist: pinned", "Dist: no-wheel-for-this-python"))
    (project / "constraints.txt").write_text("")
    refused = start(project)
    assert refused.returncode == 1 and "-bit Python" in refused.stderr and "internet" not in refused.stderr

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{closed.getsockname()[1]}"
        offline = start(project, PIP_NO_INDEX="0", PIP_INDEX_URL=index, PIP_RETRIES="1", no_proxy="*")
    assert offline.returncode == 1 and "Check the internet connection" in offline.stderr


def test_no_folder_of_someone_elses_is_emptied(project):
    (project / ".venv").write_text("a file that names pipenv's folder")
    (own := project / ".venv-couchlink/my-work.txt").parent.mkdir()
    own.write_text("mine")
    assert "left alone" in start(project).stderr
    assert [*own.parent.iterdir()] == [own]


def test_a_32_bit_python_on_windows_is_named_before_anything_is_fetched(project):
    script = "import sys; sys.platform, sys.maxsize = 'win32', 2**31 - 1; import run; run.ensure_installed()"
    assert (
        "32-bit Python"
        in subprocess.run([sys.executable, "-c", script], cwd=project, capture_output=True, text=True).stderr
    )
    assert not (project / ".venv").exists()


def test_the_libraries_without_iroh_are_all_the_others():
    plain, dev = ({Requirement(each).name for each in run.libraries_but_iroh(dev)} for dev in (False, True))
    assert {"aiohttp", "uvloop"} <= plain and not plain & {"iroh", "valkey", "pytest"}
    assert plain | {"valkey", "pytest"} <= dev and not dev & {"iroh", "couchlink", "pyinstaller"}


def test_the_constraints_name_for_each_library_a_plain_version_that_the_project_allows():
    pins = [Requirement(line) for line in (ROOT / "constraints.txt").read_text().splitlines()]
    assert pins and all(not pin.url and [each.operator for each in pin.specifier] == ["=="] for pin in pins)
    versions = {pin.name: next(iter(pin.specifier)).version for pin in pins}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for need in map(Requirement, sum(project["optional-dependencies"].values(), project["dependencies"])):
        if need.name != "couchlink":
            assert versions[canonicalize_name(need.name)] in need.specifier, need

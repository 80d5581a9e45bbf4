"""Other systems and unusual installs. scripts/test-windows runs these on Windows's build too."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

import variscope
from variscope import Cloud
from variscope.storage import recovery, schema
from variscope.storage.project_file import ProjectFile, add_results, save_as

ROOT = Path(__file__).parent.parent
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and a shell")


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b.variscope"), "file:////server/share/a%20b.variscope"),
        (PureWindowsPath(r"C:\θ\#1.variscope"), "file:///C:/%CE%B8/%231.variscope"),
        (PurePosixPath("/a/100%?.variscope"), "file:///a/100%25%3F.variscope"),
    ],
)
def test_sqlite_is_given_no_host(path, uri):
    assert schema.uri(path) == uri


def test_a_project_on_a_share():
    if not (share := os.environ.get("VARISCOPE_TEST_SHARE")):
        pytest.skip("set VARISCOPE_TEST_SHARE to a writable folder on a Windows share")
    with tempfile.TemporaryDirectory(dir=share) as folder:
        path = Path(folder, "a b.variscope")
        for value in 1, 2:
            add_results(path, Cloud([value]), False, [])
        file = ProjectFile(path)
        project = file.open()
        file.save(project)
        copy = save_as(project, path.with_stem("b")).open()
        assert [sample.cloud.get().points.item() for sample in copy.samples] == [1, 2]


def test_letters_are_not_boxes_where_qt_finds_no_fonts(tmp_path):
    # This leaves Linux without fonts, as Windows always is.
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    code = """
from PySide6.QtGui import QImage, QPainter
from variscope.gui import offscreen
application = offscreen.application()
drawn = set()
for letter in "ab2θЖ":
    image = QImage(40, 40, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        painter.drawText(10, 30, letter)
    drawn.add(bytes(image.constBits()))
print(len(drawn))
"""
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    line = [sys.executable, "-c", code]
    ended = subprocess.run(line, env=environment, capture_output=True, text=True, check=False)
    assert ended.stdout.strip() == "5", ended.stderr


# The superuser's Python may lie in a folder that others cannot enter, so the libraries are
# imported, and a kernel compiled, before the rights go.
KERNEL_AS_NOBODY = """
import os, sys, tempfile, numba, numpy, platformdirs
numba.njit(lambda x: x + 1)(1)
import variscope
for name in [name for name in sys.modules if name.startswith("variscope")]:
    del sys.modules[name]
install, tempfile.tempdir = sys.argv[1:]
if os.getuid() == 0:
    os.setuid(65534)
sys.path.insert(0, install)
import variscope
from variscope.engine.probe import double
assert variscope.__file__.startswith(install) and double(2) == 4
print(double.stats.cache_path)
"""
KERNEL = "from numba import njit\n@njit(nogil=True, cache=True)\ndef double(x):\n    return 2 * x\n"


@posix
@pytest.mark.parametrize("temporary", ["private", "open to others"])
def test_kernels_run_from_a_read_only_install_with_no_home(temporary):
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        package = top / "install" / "variscope"
        unwanted = shutil.ignore_patterns(".*", "__pycache__", "tests", "docs", "build")
        shutil.copytree(Path(variscope.__file__).parent, package, ignore=unwanted)
        (package / "engine" / "probe.py").write_text(KERNEL)
        cache = top / "tmp" / f"variscope-{os.getuid() or 65534}"
        cache.parent.mkdir()
        if temporary == "open to others":
            cache.mkdir()
            cache.chmod(0o777)
        cache.parent.chmod(0o777)
        for folder in top, *package.rglob("*/"), package:
            folder.chmod(0o555)
        environment = {
            key: value for key, value in os.environ.items() if not key.startswith(("XDG", "NUMBA"))
        }
        line = [sys.executable, "-c", KERNEL_AS_NOBODY, package.parent, cache.parent]
        ended = subprocess.run(
            line, env=environment | {"HOME": name}, capture_output=True, text=True, check=False
        )
        assert ended.returncode == 0, ended.stderr
        assert ended.stdout.startswith(str(cache) if temporary == "private" else "None")


@posix
def test_a_user_with_no_home_keeps_recovery_files_in_a_private_folder(tmp_path, monkeypatch):
    def unknown(user):
        raise KeyError(user)

    monkeypatch.setattr("pwd.getpwuid", unknown)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for name in "HOME", "VARISCOPE_HOME", "XDG_DATA_HOME":
        monkeypatch.delenv(name, raising=False)
    assert recovery.home().parent == tmp_path and recovery.home().stat().st_mode & 0o077 == 0


@posix
@pytest.mark.parametrize(
    ("installed", "chosen"),
    [
        ({"python3": "3.12", "python3.14": "3.14"}, "python3"),
        ({"python3": "3.15", "python3.11": "3.11", "python3.13": "3.13"}, "python3.13"),
        ({"python3": "3.14t", "python": "3.11"}, "python"),
        ({"python3": "3.15", "python": "3.10"}, ""),
    ],
)
def test_the_scripts_choose_a_python_that_works(tmp_path, installed, chosen):
    for name, version in installed.items():
        (tmp_path / name).write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / name).chmod(0o755)
    for tool in "dirname", "sort":
        (tmp_path / tool).symlink_to(shutil.which(tool))
    line = [shutil.which("bash"), "-c", "source scripts/environment; find_python"]
    ended = subprocess.run(
        line, cwd=ROOT, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=False
    )
    assert ended.stdout.strip() == chosen
    assert chosen or (ended.returncode == 1 and "Install Python 3.14" in ended.stderr)


def test_the_scripts_the_package_and_the_readme_name_the_same_pythons():
    script = (ROOT / "scripts" / "environment").read_text("utf-8")
    first, *_, last = map(int, re.findall(r"3\.(\d+)", re.search("python_versions=.*", script)[0]))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["requires-python"] == f">=3.{first},<3.{last + 1}"
    assert f"Python 3.{first} to 3.{last}" in (ROOT / "README.md").read_text("utf-8")

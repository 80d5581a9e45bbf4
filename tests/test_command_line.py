import html
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

import variscope
from variscope.engine.registry import KINDS
from variscope.main import execute

ANALYSES = [name for name, kind in KINDS.items() if kind.function]


@pytest.fixture
def circle(tmp_path):
    path = tmp_path / "circle.csv"
    assert execute(["example", "circle", "--n", "200", "--output", str(path)]) == 0
    return path


@pytest.fixture
def command(capsys):
    def run(*arguments):
        code = execute([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


def process(*arguments, **environment):
    screenless = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and "QT_" not in k}
    line = [sys.executable, *map(str, arguments)]
    return subprocess.run(line, env=screenless | environment, capture_output=True, text=True)


@pytest.mark.parametrize("kind", ANALYSES)
def test_json_is_the_result_of_the_api_and_is_saved(command, circle, tmp_path, kind):
    project = tmp_path / "work.variscope"
    typed = ["x^2 + y^2 = 1"] if kind == "check" else []
    source = [circle, *(f"--polynomials={text}" for text in typed)]
    code, out, _ = command(
        kind, *source, "--json", "--save", project, "--output", tmp_path / "r.csv"
    )
    result = getattr(variscope, KINDS[kind].function)(variscope.read(circle), *typed)
    assert code == 0 and json.loads(out, parse_constant=pytest.fail) == result.plain()
    assert all(hasattr(result, key) for key in json.loads(out))
    (sample,) = json.loads(command("show", project, "--json")[1])["samples"]
    assert sample["points"] == 200 and sample["name"] == "circle"
    assert [(a["kind"], a["result"]) for a in sample["analyses"]] == [(kind, result.plain())]
    assert command(kind, project, *source[1:])[1].startswith(result.summary)


def test_flags_reach_the_analysis_and_saves_add_up(command, circle, tmp_path):
    project = tmp_path / "work.variscope"
    flags = "--method", "softmax-pca", "--distance", "0.3", "--at=-1,0;0,0"
    printed = json.loads(command("local", circle, *flags, "--json", "--save", project)[1])
    assert len(printed["dimension"]) == 2 and printed["parameters"]["distance"] == 0.3
    command(
        "barcode", circle, "--landmarks", "all", "--field", "3", "--projective", "--save", project
    )
    (sample,) = json.loads(command("show", project, "--json")[1])["samples"]
    used = sample["analyses"][1]["parameters"]
    assert (used["field"], used["projective"]) == (3, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("local missing.csv", "missing.csv"),
        ("local circle.csv --method magic", "one of auto"),
        ("local circle.csv --method softmax-pca --variance 7", "variance must be"),
        ("local circle.csv --variance 0.5", "no parameter variance"),
        ("local circle.csv --output circle.csv", "overwrite the input"),
        ("local circle.csv --output no/folder.csv", "folder"),
        ("local circle.csv --save circle.csv", "not a Variscope project"),
        ("barcode circle.csv --field 4", "prime"),
        ("show circle.csv", "not a Variscope project"),
        ("example teapot --output t.csv", "no example"),
        ("barcod circle.csv", "neither a file nor a command"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(command, circle, monkeypatch, arguments, cause):
    monkeypatch.chdir(circle.parent)
    before = circle.read_bytes()
    code, out, err = command(*arguments.split())
    assert (code, out) == (2, "") and cause in err
    assert circle.read_bytes() == before


@pytest.fixture
def project(command, circle, tmp_path):
    path = tmp_path / "work.variscope"
    assert command("local", circle, "--save", path)[0] == 0
    return path


@pytest.mark.parametrize(
    "line", ["report circle.csv", "example circle", "local circle.csv", "analyse circle.csv"]
)
@pytest.mark.parametrize("name", ["work.variscope", "project.csv"])
def test_output_never_replaces_a_project(command, project, monkeypatch, line, name):
    monkeypatch.chdir(project.parent)
    target = project.rename(name)
    before = target.read_bytes()
    code, out, err = command(*line.split(), "--output", name)
    assert (code, out) == (2, "") and "project" in err and target.read_bytes() == before


def test_reading_flags_are_refused_for_a_project(command, project):
    code, out, err = command("local", project, "--transpose")
    assert (code, out) == (2, "") and "transpose" in err


@pytest.mark.skipif(sys.platform == "win32", reason="a symbolic link needs a privilege there")
@pytest.mark.parametrize("name", ["loop.csv", "loop.variscope", "n" * 300 + ".csv"], ids=len)
def test_an_impossible_path_gets_a_message(command, circle, monkeypatch, name):
    monkeypatch.chdir(circle.parent)
    for loop in "loop.csv", "loop.variscope":
        os.symlink(loop, loop)
    for line in (
        *("{}", "show {}", "local {}", "local {} --output r.csv", "analyse {}"),
        *("local circle.csv --output {}", "local circle.csv --save {}"),
        *("example circle --output {}", "report circle.csv --output {}"),
    ):
        code, _, err = command(*line.format(name).split())
        assert code == 2 and name in err, line


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_standard_output_gets_a_message(project):
    with open("/dev/full", "w") as full:
        line = [sys.executable, "-m", "variscope.main", "show", project]
        ended = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 2 and ended.stderr.count("\n") == 1 and "full" in ended.stderr


def test_a_damaged_sample_stops_neither_the_report_nor_the_listing(
    command, project, tmp_path, drawing
):
    second, page = tmp_path / "second.npy", tmp_path / "page.html"
    np.save(second, variscope.example("circle", n=100).points)
    command("local", second, "--save", project)
    with closing(sqlite3.connect(project)) as db, db:
        first = "SELECT cloud FROM samples WHERE name = 'circle'"
        db.execute(f"UPDATE chunks SET checksum = checksum + 1 WHERE payload = ({first})")
    code, _, err = command("report", project, "--output", page)
    assert code == 2 and "circle: " in err
    assert all(text in page.read_text("utf-8") for text in ("damaged", "Betti numbers 1, 1"))
    code, out, err = command("show", project)
    assert code == 2 and "second: 100 points" in out and "damaged" in err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_with_no_screen_it_names_the_commands_that_need_none():
    ended = process("-m", "variscope.main")
    assert ended.returncode == 2 and "no screen" in ended.stderr and "barcode" in ended.stderr


def test_importing_the_package_loads_no_qt():
    assert (
        process("-c", "import sys, variscope; sys.exit('PySide6' in sys.modules)").returncode == 0
    )


def test_the_report_needs_no_screen_and_keeps_text_as_text_in_a_browser(tmp_path):
    data, page = tmp_path / "a&amp;b.csv", tmp_path / "page.html"
    points = variscope.example("circle", n=200).points
    np.savetxt(data, points, delimiter=",", header="<b>x</b>,=1+1", comments="")
    ended = process("-m", "variscope.main", "report", data, "--output", page)
    assert ended.returncode == 0, ended.stderr
    source = page.read_text("utf-8")
    assert "Betti numbers 1, 1" in source and not re.search(r'(src|href)="(?!data:|#)', source)
    browser = shutil.which("chromium")
    if not browser:
        pytest.skip("Chromium is not installed")
    # The page allows no script, so a copy with a probe in place of its policy counts the images.
    probe = (
        "<script>onload = () => document.title = 'drawn ' + "
        "[...document.images].filter(image => image.naturalWidth).length</script>"
    )
    page.write_text(re.sub("<meta http-equiv.*?>", lambda _: probe, source), "utf-8")
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update", "--dump-dom"),
        f"--user-data-dir={tmp_path / 'browser'}",
        *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]
    shown = subprocess.run([browser, *flags, page.as_uri()], capture_output=True, text=True).stdout
    assert f"drawn {source.count('<img')}<" in shown and source.count("<img") >= 6
    assert "<b>" not in shown
    assert all(text in html.unescape(shown) for text in ("<b>x</b>", "=1+1", "a&amp;b"))

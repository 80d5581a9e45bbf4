"""Text tables as people save them, and the options."""

import gzip
import itertools
import random

import numpy as np
import pytest

from variscope import InputError, read
from variscope.engine import cloud, work
from variscope.engine.errors import Cancelled
from variscope.storage.readers import NeedsChoice, delimited, lines, preview, read_text

POINTS = np.round(np.random.default_rng(0).normal(0, 30, (25, 3)), 4)
INTEGERS = np.random.default_rng(1).integers(-50, 50, (25, 6))


def table(points=POINTS, separator=",", cell=str, row="{cells}", header=None):
    rows = [
        row.format(cells=separator.join(map(cell, point)), zero=index, one=index + 1)
        for index, point in enumerate(points.tolist())
    ]
    return "\n".join([header] * bool(header) + rows) + "\n"


def comma(value):
    return str(value).replace(".", ",")


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


WAYS = {
    "commas": table(),
    "commas and spaces": table(separator=", "),
    "semicolons": table(separator=";"),
    "tabs": table(separator="\t", header="x\ty\tz"),
    "runs of spaces": table(separator=" ", cell="{:12}".format, header="  x   y   z"),
    "runs of tabs": table(separator="\t").replace("\t", "\t\t", 7),
    "decimal commas": table(separator=";", cell=comma, header="x;y;z"),
    "decimal commas and tabs": table(separator="\t", cell=comma),
    "decimal commas and spaces": table(separator=" ", cell=comma),
    "quoted decimal commas": table(cell=lambda value: f'"{comma(value)}"'),
    "windows line ends": table().replace("\n", "\r\n"),
    "old mac line ends": table().replace("\n", "\r"),
    "no last line end": table().strip(),
    "titles": 'Run 12, 3 May 2024\n"A 5 inch pipe\n# a comment, 1, 2\n\n' + table(header="x,y,z"),
    "title without header": "Points on a surface, 25 of them\n" + table(separator=" "),
    "numbered titles": "Made in 2024 by me\nRun number 12\nSpacing: 0.5 0.5\n"
    + table(separator=" "),
    "years for names": table(row="c{one},{cells}", header="country,2019,2020,2021"),
    "padded title": "Results,,\n,,\n" + table(header="x,y,z"),
    "units": "x,y,z\n(m),(m),(m)\n" + table(),
    "totals": table(row="p{one},{cells}", header="name,x,y,z")
    + table(POINTS.sum(axis=0, keepdims=True).round(1), row="Total,{cells}")
    + table(POINTS.mean(axis=0, keepdims=True).round(2), row="Mean,{cells}"),
    "count": "25\n" + table(separator=" "),
    "count and dimension": "25 3\n" + table(separator=" "),
    "comments between": table().replace("\n", "\n% note\n", 3),
    "comments at line ends": table(separator=" ", row="{cells}  # fine"),
    "empty rows": "\n\n" + table().replace("\n", "\n\n,,\n \n", 4),
    "trailing separator": table(row="{cells},", header="x,y,z,"),
    "some trailing separators": table().replace("\n", ",\n", 5),
    "leading separator": table(row=",{cells}"),
    "matlab rows": table(separator=" ", row="{cells};"),
    "quoted": table(cell='"{}"'.format, header='"x","y","z"'),
    "quoted after spaces": table(cell='"{}"'.format, separator=", "),
    "fortran": table(separator="  ", cell=lambda value: f"{value:.10E}".replace("E", "D")),
    "unicode minus": table().replace("-", "−"),
    "plus signs": table(cell="{:+}".format),
    "pandas index": table(row="{zero},{cells}", header=",x,y,z"),
    "pandas numbers": table(header="0,1,2"),
    "pandas numbers and index": table(row="{zero},{cells}", header=",0,1,2"),
    "pandas twice": table(row="{zero},{zero},{cells}", header=",Unnamed: 0,x,y,z"),
    "pandas filtered": table(row="{one}7,{cells}", header=",x,y,z"),
    "pandas numbers, filtered": table(row="{one}7,{cells}", header=",0,1,2"),
    "pandas numbers and a label": table(row="{cells},a", header="0,1,2,kind"),
    "markdown": "```\n" + table(separator=" | ", row="| {cells} |", header="|x|y|z|\n|---|-|-|"),
    "R csv": table(row='"{one}",{cells}', header='"","V1","V2","V3"'),
    "R table": table(separator=" ", row='"{one}" {cells}', header='"V1" "V2" "V3"'),
    "R table unquoted": table(separator="\t", row="{one}\t{cells}", header="V1\tV2\tV3"),
    "row numbers": table(row="{one},{cells}"),
    "named row numbers": table(row="{one},{cells}", header="frame,x,y,z"),
    "tuples": table(separator=", ", row="({cells})"),
    "lists": "[" + table(separator=", ", row="[{cells}],").rstrip(",\n") + "]",
    "json": str(POINTS.tolist()),
    "text with separators": table(row='{cells},"a, b\nc {one}"', header="x,y,z,note"),
    "text with spaces": table(separator="\t", row="{cells}\tgroup {one}"),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("block", [lines.BLOCK_BYTES, 64])
def test_ways_of_saving(way, block, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    np.testing.assert_array_equal(read_text(WAYS[way]).points, POINTS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["a.CSV", "a.tsv.gz", "a"])
def test_encodings_and_names(tmp_path, encoding, name):
    data = table(row="{cells},café", header="größe,y (µm),z,où").encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    found = read(tmp_path / name)
    np.testing.assert_array_equal(found.points, POINTS)
    assert (found.name, found.columns) == ("a", ("größe", "y (µm)", "z"))
    assert set(found.labels["où"]) == {"café"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_far_down(tmp_path, encoding, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 64)
    (tmp_path / "a.csv").write_text(table(row="{cells},a") + "1,2,3,é\n", encoding)
    assert read(tmp_path / "a.csv").labels["column 4"][-1] == "é"


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("1,2\n3,4", [[1, 2], [3, 4]]),
        ("1,2,3", [[1, 2, 3]]),
        ("a,1,2\nb,3,4", [[1, 2], [3, 4]]),
        ("\n3\n4,5", [[0, 3, 4], [3, 0, 5], [4, 5, 0]]),
        ("1.5\n2.5", [[1.5], [2.5]]),
        ("0,05\n2,5\n3", [[0.05], [2.5], [3]]),
        ("1.234,5;2\n3;4,25", [[1234.5, 2], [3, 4.25]]),
        ('"1,234.5",2\n3,"4,000"', [[1234.5, 2], [3, 4000]]),
        ("1\u00a0234,5;2\n3;4", [[1234.5, 2], [3, 4]]),
        ("1.234 5.678\n1.000 2.000", [[1.234, 5.678], [1, 2]]),
        ("0.1234-100 1\n2.5*^3 2", [[0.1234e-100, 1], [2500, 2]]),
        ("0,1\n0.5,0.8\n1,0", [[0, 1], [0.5, 0.8], [1, 0]]),
        ("x,y\n0,0.5\n1,0.7\n2,0.1", [[0, 0.5], [1, 0.7], [2, 0.1]]),
        ("0.0,5.5\n1.0,0.7\n2.0,0.1", [[0, 5.5], [1, 0.7], [2, 0.1]]),
        (table(INTEGERS, header="0,1,2,3,4,5"), INTEGERS),
    ],
)
def test_small_cases(text, points):
    np.testing.assert_array_equal(read_text(text).points, points)


def test_labels():
    found = read_text("id,x,Class,target,kind,ok\n7,1.5,0,0.5,a,True\n9,2.5,1,0.25,b,False")
    assert found.columns == ("x", "target")
    assert {name: values.tolist() for name, values in found.labels.items()} == {
        "id": [7, 9],
        "Class": [0, 1],
        "kind": ["a", "b"],
        "ok": ["True", "False"],
    }
    assert "labels: id, Class" in found.reading["summary"]


@pytest.mark.parametrize(
    ("name", "is_label"),
    [("cellType", True), ("class_id", True), ("Labels", True), ("target_x", False), ("ID1", False)],
)
def test_names_of_labels(name, is_label):
    assert (name in read_text(f"x,{name}\n0.5,7\n1.5,3").labels) == is_label


def test_a_row_that_is_only_called_total_is_a_point():
    assert len(read_text("name,x,y\na,1,2\nb,3,5\nc,4,1\ntotal,2,2")) == 4


def test_a_row_of_bare_units_is_not_the_header():
    assert read_text("time,depth,mass\ns,m,kg\n" + table()).columns == ("time", "depth", "mass")


def test_a_word_in_the_first_row_is_not_taken_for_a_heading():
    with pytest.raises(InputError, match="Row 2"):
        read_text("source,target,distance\nb,a,about 3\nc,a,4\nc,b,5")


def test_points_that_may_mark_thousands_raise_a_question():
    text = "a;b\n1;822\n7;1.388\n2;95\n9;2.091\n4;310\n3;1.100"
    with pytest.raises(NeedsChoice, match="decimals or thousands"):
        read_text(text)
    assert [read_text(text, decimal=mark).points[1, 1] for mark in ".,"] == [1.388, 1388]


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "Source,Target\na,b\nb,c"), ("a.edges", "a b\nb c")]
)
def test_edges_between_names_need_no_number(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    graph = read(tmp_path / name)
    assert graph.points[0].tolist() == [0, 1, np.inf] and list(graph.labels["point"]) == [*"abc"]


def test_header_in_a_comment():
    assert read_text("# u v label\n1.5 2 0\n2.5 3 1").columns == ("u", "v")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,2", "column 3 is missing"),
        ("1,2,3,4", "column 4 is extra"),
        ("1,,3", "column 2.* is empty"),
        ("1,abc,3", "column 2.* holds 'abc'"),
        ("1,1_0,3", "column 2.* holds '1_0'"),
        ("1,2,NaN", "column 3.* is NaN"),
        ("1,2,inf", "column 3.* is inf"),
        ("#N/A,2,3", "column 1.* is #N/A"),
        ("NA,NA,NA", "column 1.* is NA"),
    ],
)
@pytest.mark.parametrize("header", [[], ["x,y,z"]])
@pytest.mark.parametrize("position", [0, 11, 25])
def test_bad_row_is_named_and_can_be_dropped(row, message, header, position):
    rows = table().splitlines()
    text = "\n".join([*header, *rows[:position], row, *rows[position:]])
    with pytest.raises(NeedsChoice, match=f"Row {position + len(header) + 1}, {message}") as error:
        read_text(text)
    assert "--drop-bad-rows" in str(error.value)
    np.testing.assert_array_equal(read_text(text, **error.value.choices[0][1]).points, POINTS)


@pytest.mark.parametrize(
    ("text", "flag", "shapes"),
    [
        ("1,234;5\n2,500;6", "--decimal", [(2, 2), (2, 2)]),
        ("1,234\n2,500", "--separator", [(2, 2), (2, 1), (2, 1)]),
        ("0,1\n1,1\n1,0", "--header", [(2, 2), (3, 2)]),
        ("1,5\n2,3\n3,9\n4,4\n5,7", "--ignore", [(5, 1), (5, 2)]),
        ("0,4,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0", "--distance-matrix", [(4, 4), (4, 4)]),
    ],
)
def test_ambiguity_asks_and_each_answer_settles_it(text, flag, shapes):
    with pytest.raises(NeedsChoice, match=flag) as error:
        read_text(text)
    assert [read_text(text, **o).points.shape for _, o in error.value.choices] == shapes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("# nothing\n\n", "empty"),
        ("x,y\n", "no numbers"),
        ("x,y\nOops,1\n2,3\n4,5", "Row 2, column 1"),
        ("x,y,z\na,b,1\n2,3,4\n4,5,6", "Row 2, column 1"),
        ("a,b\nc,d", "row 1, column 1"),
        ("x,y\n1,12%\n2,15%", r"Row 2, column 2 \(y\) holds '12%'"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        read_text(text)


def test_missing_binary_and_oversized_files(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "a.csv")
    (tmp_path / "a.csv").write_bytes(bytes(range(256)) * 9)
    with pytest.raises(InputError, match="not text"):
        read(tmp_path / "a.csv")
    monkeypatch.setattr(cloud, "MAX_VALUES", 50)
    with pytest.raises(InputError, match="limit is 50"):
        read_text(table())


MATRIX = distances(POINTS)
NAMES = [f"p{index}" for index in range(25)]


def triangle(part, end=""):
    return "\n".join(",".join(map(str, part(i, r))) + end for i, r in enumerate(MATRIX.tolist()))


@pytest.mark.parametrize(
    "text",
    [
        table(MATRIX),
        table(MATRIX, row="p{zero},{cells}", header="," + ",".join(NAMES)),
        table(MATRIX, row="{zero},{cells}", header="," + ",".join(map(str, range(25)))),
        table(np.tril(MATRIX)),
        triangle(lambda i, row: row[:i], ","),
        triangle(lambda i, row: row[: i + 1]),
        triangle(lambda i, row: row[i + 1 :]),
        triangle(lambda i, row: row[: i + 1] + [""] * (24 - i)),
    ],
    ids=["full", "named", "pandas", "zeros", "lower", "diagonal", "upper", "blanks"],
)
def test_distance_matrices(text):
    found = read_text(text)
    assert found.is_distance_matrix
    np.testing.assert_array_equal(found.points, MATRIX)


def test_distance_matrix_options():
    assert not read_text(table(MATRIX), distance_matrix=False).is_distance_matrix
    assert read_text(table(distances(np.arange(6)[:, None]).astype(int))).is_distance_matrix
    with pytest.raises(InputError, match="square"):
        read_text(table(), distance_matrix=True)
    gapped = MATRIX.copy()
    gapped[3, 5] = gapped[5, 3] = np.nan
    found = read_text(table(gapped), drop_bad_rows=True)
    assert found.is_distance_matrix and found.points.shape == (23, 23)


def test_wide_table_offers_to_transpose():
    wide = np.random.default_rng(2).normal(size=(3, 300))
    found = read_text(table(wide, row="v{one},{cells}"))
    assert found.points.shape == (3, 300) and found.reading["suggest_transpose"]
    assert "--transpose" in found.reading["summary"]
    turned = read_text(table(wide, row="v{one},{cells}"), transpose=True)
    np.testing.assert_array_equal(turned.points, wide.T)
    assert turned.columns == ("v1", "v2", "v3") and not turned.reading["suggest_transpose"]


def test_roles_angles_and_standardising(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("a,b,c,d,e,f\n90,0,1,5,7,0.1\n180,0,3,6,8,0.1\n")
    found = read(
        path, angles_in_degrees="a", angles_in_radians=[2], labels="d", ignore="5", standardise=True
    )
    expected = [[0, 1, 1, 0, -1, 0], [-1, 0, 1, 0, 1, 0]]
    np.testing.assert_allclose(found.points, expected, atol=1e-15)
    assert found.columns == ("cos a", "sin a", "cos b", "sin b", "c", "f")
    again = read(found.reading["path"], **found.reading["options"])
    np.testing.assert_array_equal(again.points, found.points)
    assert read(path, coordinates="2-3").columns == ("b", "c")
    with pytest.raises(InputError, match="no column 'g'"):
        read(path, ignore="g")


def test_preview_shows_a_table_that_cannot_be_read():
    shown = preview(text="x;y;kind\n1,5;2;a\n3;oops;b\n4;5;c")
    assert (shown.columns, shown.roles) == (("x", "y", "kind"), ("coordinate",) * 2 + ("label",))
    assert shown.rows[1] == ("3", "oops", "b")
    assert (shown.options["separator"], shown.options["decimal"]) == ("semicolon", "comma")
    assert "Row 3, column 2" in shown.problem and not shown.options["drop_bad_rows"]
    assert "empty" in preview(text="").problem
    assert "transpose" in preview(text="id,b\n1,c", transpose=True).problem


@pytest.mark.parametrize("text", [*WAYS.values(), table(MATRIX)], ids=[*WAYS, "distances"])
def test_the_previews_options_read_the_same(text):
    shown = preview(text=text)
    found = read_text(text, **shown.options | shown.role_options(list(shown.roles)))
    assert not shown.problem
    np.testing.assert_array_equal(found.points, read_text(text).points)


def test_progress_and_cancel():
    class Impatient(work.Monitor):
        def progress(self, fraction, message):
            if 0.3 < fraction < 0.6:
                raise Cancelled

    with work.monitored(Impatient()), pytest.raises(Cancelled):
        read_text(table() * 3000)


def test_random_tables_round_trip(monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 200)
    rng = np.random.default_rng(3)
    for separator, cell, named, labelled, _ in itertools.product(
        ",;\t |", (repr, comma, "{:.17e}".format), (0, 1), (0, 1), range(3)
    ):
        if (separator, cell) != (",", comma):
            points = rng.normal(size=rng.integers(2, [40, 7])) * 10.0 ** rng.integers(-9, 9)
            names = [*"uvwxyz"[: points.shape[1]], *["kind"] * labelled]
            row = "{cells}" + f"{separator}d{{one}}" * labelled
            text = table(points, separator, cell, row, separator.join(names) * named)
            np.testing.assert_array_equal(read_text(text).points, points, err_msg=text)


def outcome(text):
    try:
        found = read_text(text)
    except InputError as error:
        return str(error)
    labels = {name: list(map(str, values)) for name, values in found.labels.items()}
    return found.points.tolist(), found.columns, labels, found.reading["summary"]


def test_the_fast_and_the_careful_paths_agree(monkeypatch):
    rng = random.Random(5)
    numbers = """1 -2 1.000 2.50 .5 5. 1e3 1D2 +7 −3 1,5 1,234 1.234,5 inf -Inf Infinity 1e999
        nan NA 1_0 0x1F ٣ 1.234-100 "4" "1"2 "5 1+2j 1d"""
    words = 'a b.c "q" "a""b" "a"b a"b "open #1 ```x %p \'=1 d−e inf 12'
    odd = [
        *numbers.split(),
        *words.split(),
        "",
        " ",
        "a # b",
        "3 # b",
        '"a b"',
        ' "c"',
        "1\u00a0000",
    ]
    fast_blocks = []
    add_sound = delimited.add_sound

    def counted(*arguments):
        fast_blocks.append(add_sound(*arguments))
        return fast_blocks[-1]

    for _ in range(500):
        number = rng.choice([lambda: f"{rng.random():.3f}", lambda: str(rng.randrange(2, 99))])
        makers = [number, lambda: rng.choice(["u", "v.1", '"w"']), lambda: ""]
        columns = rng.sample(["x", "y", "label", "note"], rng.randint(1, 4))
        kinds = rng.choices(makers, [6, 2, 0.5], k=len(columns))
        rows = [[make() for make in kinds] for _ in range(20)]
        for _ in range(rng.randint(1, 2)):
            rng.choice(rows)[rng.randrange(len(columns))] = rng.choice(odd)
        separator = rng.choice([",", ";", "\t", " ", ", "])
        text = "\n".join(map(separator.join, rng.choice([rows, [columns, *rows]])))
        if rng.random() < 0.2:
            text = text.replace("0.", "0,")
        monkeypatch.setattr(lines, "BLOCK_BYTES", rng.choice([40, 1000]))
        monkeypatch.setattr(delimited, "add_sound", counted)
        fast = outcome(text)
        monkeypatch.setattr(delimited, "add_sound", lambda *arguments: False)
        assert fast == outcome(text), text
    assert sum(fast_blocks) > len(fast_blocks) / 3


@pytest.mark.parametrize(
    "row",
    [
        " (1.0e+00+2.5e-01j)  (3.0e+00-4.0e+00j)",
        "(1+2j),(3-4j)",
        "1.5+2i,3-4.25i",
        "   1.0000 + 2.0000i   3.0000 - 4.0000i",
        "1.0 + 2.0im\t3.0 - 4.0e-5im",
        "1.0f0 + 2.0f0im 7",
        "1. + 2.*I,3. - 4.*I",
        "0.5,1.5+2i",
    ],
)
@pytest.mark.parametrize("header", ["", "u,v\n"])
def test_complex_numbers_are_called_so(row, header):
    with pytest.raises(InputError, match="complex numbers"):
        read_text(header + f"{row}\n" * 4)


def test_mangled_text_gives_points_or_a_message():
    rng = random.Random(4)
    for text in [*WAYS.values()] * 4:
        letters = list(text[:200])
        for _ in range(rng.randint(1, 8)):
            letters[rng.randrange(len(letters))] = rng.choice([*',;\t\n "#(]-.e0−', "", "nan"])
        try:
            assert np.isfinite(read_text("".join(letters)).points).all()
        except InputError as error:
            assert "damaged" not in str(error)

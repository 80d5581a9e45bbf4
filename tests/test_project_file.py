"""The project file and recovery: what they hold, and what they survive."""

import dataclasses
import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from variscope import Cloud, InputError, Result
from variscope.engine import results, work
from variscope.engine.errors import Cancelled
from variscope.storage import payloads, project_file, recovery, schema
from variscope.storage.atomic import check_output, replacing, write_bytes
from variscope.storage.project import Payload, Project, ResultEntry, SampleEntry
from variscope.storage.project_file import ProjectFile, add_results, check_destination, save_as
from variscope.storage.signature import is_project

KEPT = Path(__file__).parent / "projects"
forking = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


#: For each format, the version of Variscope that made the results in its kept project.
MADE_BY = {1: "0.1.0", 2: "0.2.0", 3: "0.3.0"}


def kept_project(format):
    """What tests/projects/format-N.variscope holds. Neither may ever change."""
    awkward = [None, True, 2**70, 0.1, np.nan, -np.inf, "é\0", (1, [2]), {"$array": 0}, {3: {}}]
    fields = {
        "number": results.Number(np.nan, "A number"),
        "interval": results.Interval((1.5, np.inf), of="number"),
        "text": results.Text("two words"),
        "array": results.Array([np.eye(2, dtype=np.float32), np.empty((0, 2)), awkward], "", False),
        "per_point": results.PerPoint(np.array([0, 1, np.nan]), whole=True, names=("a", "b")),
        "curves": results.Curves({"mle": np.array([1, np.nan])}, over="array", log_x=True),
        "bars": results.Bars([np.array([[0, np.inf]]), np.empty((0, 2))]),
        "rows": results.Rows(np.array([0, 2], np.int32)),
        "table": results.Table([{"degree": 2, "gap": None}]),
        "polynomials": results.Polynomials({"variables": 1, "terms": [[[[2], "1/2"], [[0], 0.5]]]}),
    }
    if format >= 3:
        fields["angles"] = results.Angles(np.array([[0, 1], [np.nan, 2], [6, 3]]), "Angle")
        fields["phase"] = results.PerPoint(np.array([0.5, 3, 6]), cyclic=True)
    result = Result("local", "auto", fields, "Done", True, {"k": "auto"}, {"k": 3}, ("a",), ("b",))
    result = replace(result, version=MADE_BY[format])
    labels = {"kind": np.array(["a", "ß", ""]), "note": np.array(["x", None, 1], object)}
    cloud = Cloud(np.arange(6).reshape(3, 2) / 7, ("u", "v"), labels, "first", reading={"a": [1]})
    entries = (
        ResultEntry("local", True, Payload.of(result), id="latest"),
        ResultEntry("local", True, Payload.of(result), "Kept", id="kept"),
    )
    marks = Payload.of(np.array([0, 1, 2], np.uint8))
    first = SampleEntry.of(cloud, projective=True, results=entries, marks=marks, id="first")
    matrix = Cloud(1 - np.eye(2), name="second", is_distance_matrix=True)
    rows = Payload.of(np.array([0, 2]))
    second = SampleEntry.of(matrix, parent="first", rows=rows, view={"zoom": 1.5}, id="second")
    return Project((first, second), "second")


def assert_same(found, expected):
    if isinstance(expected, Payload):
        return assert_same(found.get(), expected.get())
    assert type(found) is type(expected)
    if dataclasses.is_dataclass(expected):
        for field in dataclasses.fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, dict):
        assert_same(list(found.items()), list(expected.items()))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(found, expected, strict=True)
    return None


def sample(value, rows=50):
    return SampleEntry.of(Cloud(np.full((rows, 4), float(value)), name=str(value)), id=str(value))


def result(value=1.0):
    return Result("dimension", "mle", {"dimension": results.Number(value)})


def add_result(path, cloud, result):
    add_results(path, cloud, result.projective, [result])


def fork(function, *arguments):
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    process.start()
    return process


def passes_in_child(function):
    process = fork(function)
    process.join()
    return process.exitcode == 0


@pytest.fixture
def project():
    return kept_project(schema.VERSION)


@pytest.fixture
def path(tmp_path, project):
    return save_as(project, tmp_path / "a #1%20θ.variscope").path


def test_round_trip_is_exact_and_lazy(path, project):
    opened = ProjectFile(path).open()
    assert not opened.samples[0].cloud.loaded and not opened.samples[0].results[0].result.loaded
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(assert_same, [opened] * 4, [project] * 4))
    assert is_project(path.rename(path.with_suffix(".copy"))) and not is_project(__file__)


@pytest.mark.parametrize("format", range(1, schema.VERSION + 1))
def test_every_released_format_opens_whole_and_is_migrated_by_saving(tmp_path, format):
    project, original = kept_project(format), KEPT / f"format-{format}.variscope"
    held = project.samples[0].results[0].result.get().fields.values()
    later = {results.Angles} if format < 3 else set()
    assert {type(field) for field in held} == set(results.FIELD_TYPES.values()) - later
    file = ProjectFile(shutil.copy(original, tmp_path))
    assert_same(file.open(), project)
    assert file.path.read_bytes() == original.read_bytes()
    file.save(file.open())
    assert_same(file.open(), project)
    with schema.connect(file.path) as db:
        assert schema.version(db) == schema.VERSION
    assert_same(save_as(ProjectFile(original).open(), file.path).open(), project)


def test_a_failed_migration_leaves_the_old_format(tmp_path):
    file = ProjectFile(shutil.copy(KEPT / "format-1.variscope", tmp_path))
    with pytest.raises(InputError, match="cannot hold a set"):
        file.save(file.open().with_sample(SampleEntry("unfit", 1, Payload.of({1}))))
    assert file.path.read_bytes() == (KEPT / "format-1.variscope").read_bytes()


def test_old_and_new_results_keep_their_versions(tmp_path):
    path = shutil.copy(KEPT / "format-1.variscope", tmp_path)
    add_result(path, kept_project(1).samples[0].cloud.get(), result())
    entries = ProjectFile(path).open().samples[0].results
    assert [entry.result.get().version for entry in entries] == ["0.1.0", "0.1.0", result().version]


def test_a_result_of_an_unknown_kind_or_method_is_kept(tmp_path):
    path, cloud = tmp_path / "a.variscope", Cloud([1, 2])
    strangers = [replace(result(), kind="knot-type"), replace(result(), method="ratio")]
    add_results(path, cloud, False, strangers)
    add_result(path, cloud, result())
    file = ProjectFile(path)
    file.save(file.open())
    entries = save_as(file.open(), tmp_path / "b.variscope").open().samples[0].results
    assert_same([entry.result.get() for entry in entries], [*strangers, result()])
    assert entries[0].name == "Knot type (mle)"


def test_a_hundred_analyses_open_without_loading_any(tmp_path):
    kept = tuple(ResultEntry.of(result(number), str(number)) for number in range(100))
    file = save_as(Project((replace(sample(1), results=kept),)), tmp_path / "a.variscope")
    opened = file.open()
    file.save(opened)
    save_as(opened, tmp_path / "b.variscope")
    entries = opened.samples[0].results
    assert entries[42].result.get().dimension == 42
    assert sum(entry.result.loaded for entry in entries) == 1


def test_undo_brings_back_a_sample_that_was_saved_away(path, project):
    file = ProjectFile(path)
    opened = file.open()
    file.save(opened.without_sample("first"))
    file.save(opened)
    assert_same(ProjectFile(path).open(), project)


def test_closing_leaves_no_handle_and_loses_nothing(tmp_path):
    save_as(Project((sample(1, 200_000),)), tmp_path / "a.variscope")
    count = getattr(psutil.Process(), "num_fds", None) or psutil.Process().num_handles
    before = count()
    with ProjectFile(tmp_path / "a.variscope") as file:
        opened = file.open()
    assert count() <= before
    assert opened.samples[0].cloud.get().points.sum() == 800_000


def another_program_saves(path):
    other = ProjectFile(path)
    other.save(other.open().without_sample("first"))


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (Path.unlink, "deleted"),
        (another_program_saves, "another program"),
        (lambda path: add_result(path, Cloud([1, 2]), result()), "another program"),
        (lambda path: save_as(Project(), path), "another program"),
        (lambda path: path.write_bytes(b"something else" * 99), "another program"),
        (lambda path: path.write_bytes(b""), "another program"),
        (lambda path: path.chmod(0o444), "read-only"),
    ],
)
def test_the_work_outlives_its_file(path, project, event, message):
    file = ProjectFile(path)
    opened = file.open()
    event(path)
    left = path.exists() and path.read_bytes()
    with pytest.raises(InputError, match=f"{message}.* Save"):
        file.save(opened)
    assert left == (path.exists() and path.read_bytes())
    assert_same(save_as(opened, path.with_name("b.variscope")).open(), project)


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: os.truncate(path, path.stat().st_size // 2), "cut short"),
        (lambda path: os.truncate(path, path.stat().st_size - 1), "cut short"),
        (lambda path: path.write_text("1,2,3\n" * 99), "not a Variscope project"),
        (lambda path: run_sql(path, "PRAGMA application_id = 0"), "not a Variscope project"),
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "newer version"),
        (lambda path: run_sql(path, "DROP TABLE samples"), "damaged"),
    ],
)
def test_unusable_files_are_refused_unchanged(path, spoil, message):
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        ProjectFile(path).open()
    with pytest.raises(InputError, match=message):
        add_result(path, Cloud([1, 2]), result())
    assert path.read_bytes() == before and os.listdir(path.parent) == [path.name]


def test_missing_file_or_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        ProjectFile(tmp_path / "a.variscope").open()
    with pytest.raises(InputError, match="folder does not exist"):
        save_as(Project(), tmp_path / "nowhere" / "a.variscope")
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("name", ["loop.csv", "loop.csv/a.csv", "n" * 300 + ".csv", "a\0.csv"])
@pytest.mark.parametrize(
    "use",
    [
        lambda path: ProjectFile(path).open(),
        lambda path: ProjectFile(path).save(Project()),
        lambda path: save_as(Project(), path),
        lambda path: add_result(path, Cloud([1, 2]), result()),
        lambda path: write_bytes(path, b""),
        check_destination,
        check_output,
    ],
)
def test_a_name_that_no_file_can_have(tmp_path, name, use):
    if name.startswith("loop"):
        if os.name != "posix":
            pytest.skip("needs links")
        (tmp_path / "loop.csv").symlink_to("loop.csv")
    before = os.listdir(tmp_path)
    assert not is_project(tmp_path / name)
    with pytest.raises(InputError, match=r"Cannot (open|save|write)"):
        use(tmp_path / name)
    assert os.listdir(tmp_path) == before


def test_a_home_that_no_folder_can_have(monkeypatch, project):
    monkeypatch.setenv("VARISCOPE_HOME", "n" * 300)
    keeper = recovery.Recovery()
    with pytest.raises(InputError, match="recovery copy"):
        keeper.record(project, None)
    keeper.discard()
    assert recovery.abandoned() == []


def test_a_first_save_appears_whole_or_not_at_all(tmp_path):
    path, seen = tmp_path / "a.variscope", []

    class Interrupting(work.Monitor):
        def progress(self, fraction, message):
            seen.append(path.exists())
            if len(seen) > 3:
                raise Cancelled

    with pytest.raises(Cancelled), work.monitored(Interrupting()):
        add_result(path, Cloud([1, 2]), result())
    assert not any(seen) and not os.listdir(tmp_path)


def test_a_first_save_on_a_disk_without_hard_links(tmp_path, monkeypatch):
    def refuse(*names):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    add_results(tmp_path / "a.variscope", Cloud([1, 2]), True, [])
    assert ProjectFile(tmp_path / "a.variscope").open().samples[0].projective
    assert os.listdir(tmp_path) == ["a.variscope"]


def test_a_sample_over_the_blob_limit(tmp_path, monkeypatch):
    def limited(*arguments, **options):
        db = schema.connect(*arguments, **options)
        db.conn.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, payloads.CHUNK_BYTES + 1000)
        return db

    monkeypatch.setattr(project_file, "connect", limited)
    large = SampleEntry.of(Cloud(np.random.default_rng(0).random((400_000, 4))))
    file = save_as(Project((large, sample(1))), tmp_path / "a.variscope")
    assert file.path.stat().st_size > 3 * payloads.CHUNK_BYTES
    opened = file.open()
    assert np.array_equal(opened.samples[0].cloud.get().points, large.cloud.get().points)
    file.save(opened.without_sample(large.id))
    assert file.path.stat().st_size < 300_000


def generation(number):
    """A project in which every part tells which save it belongs to."""
    return Project((sample(number, 3000), sample(number + 1, 3000)), str(number))


@forking
def test_killed_at_random_moments(tmp_path):
    path, rng = tmp_path / "a.variscope", random.Random(0)
    save_as(generation(0), path)
    reader, writer = os.pipe()

    def save_forever(replace_whole):
        file = ProjectFile(path)
        number = int(file.open().current)
        while True:
            os.write(writer, number.to_bytes(4))
            number += 1
            save_as(generation(number), path) if replace_whole else file.save(generation(number))

    kill = torn = 0
    while kill < 40 or not torn:
        assert kill < 400, "no kill fell inside a transaction"
        kill += 1
        process = fork(save_forever, kill % 4 == 0)
        reports = os.read(reader, 4)
        time.sleep(rng.uniform(0, 0.015))
        process.kill()
        process.join()
        os.write(writer, reports)
        reports = os.read(reader, 4096)
        committed = max(int.from_bytes(reports[i : i + 4]) for i in range(0, len(reports), 4))
        torn += Path(f"{path}-journal").exists()
        opened = ProjectFile(path).open()
        assert int(opened.current) in (committed, committed + 1)
        for found, expected in zip(
            opened.samples, generation(int(opened.current)).samples, strict=True
        ):
            assert np.array_equal(found.cloud.get().points, expected.cloud.get().points)
    os.close(reader)
    os.close(writer)


@forking
@pytest.mark.parametrize("deleted", [False, True])
def test_a_new_file_over_the_remains_of_a_killed_save(path, deleted):
    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def save_and_die():
        file = ProjectFile(path)
        file.open()
        file.save(Project((sample(1, 200_000), SampleEntry("fatal", 1, Payload(die)))))

    assert not passes_in_child(save_and_die) and Path(f"{path}-journal").exists()
    if deleted:
        path.unlink()
        add_results(path, Cloud([1, 2]), False, [])
        assert [each.size for each in ProjectFile(path).open().samples] == [2]
    else:
        assert_same(save_as(generation(5), path).open(), generation(5))


@forking
def test_full_disk(path, project):
    def fill():
        import resource

        file = ProjectFile(path)
        larger = file.open().with_sample(sample(1, 200_000))
        before = path.read_bytes()
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, resource.RLIM_INFINITY))
        for save in file.save, lambda unsaved: save_as(unsaved, path):
            with pytest.raises(InputError, match="full"):
                save(larger)
            assert path.read_bytes() == before
        with pytest.raises(InputError, match="Cannot write"), replacing(path) as temporary:
            temporary.write_bytes(bytes(10**6))
        with pytest.raises(InputError, match="full"):
            add_results(path.with_stem("new"), larger.samples[-1].cloud.get(), False, [])
        assert_same(ProjectFile(path).open(), project)
        assert os.listdir(path.parent) == [path.name]
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        file.save(larger)

    assert passes_in_child(fill)
    assert len(ProjectFile(path).open().samples) == 3


@forking
def test_read_only_folder(project):
    def attempt():
        if os.getuid() == 0:
            os.setuid(65534)  # Permissions do not bind the superuser.
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as elsewhere:
            file = save_as(project, Path(folder, "a.variscope"))
            os.chmod(folder, 0o555)
            opened = file.open()
            for save in file.save, lambda unsaved: save_as(unsaved, file.path):
                with pytest.raises(InputError, match="read-only"):
                    save(opened)
            assert_same(save_as(opened, Path(elsewhere, "a.variscope")).open(), project)

    with tempfile.TemporaryDirectory() as warm:  # The child may be unable to import anything.
        assert_same(save_as(project, Path(warm, "a.variscope")).open(), project)
    assert passes_in_child(attempt)


@forking
def test_commands_at_once_all_land(tmp_path):
    path = tmp_path / "a.variscope"
    processes = [fork(add_result, path, Cloud([1, 2 + n // 5]), result(n)) for n in range(6)]
    for process in processes:
        process.join()
    samples = ProjectFile(path).open().samples
    assert sorted(len({entry.name for entry in each.results}) for each in samples) == [1, 5]


@forking
@pytest.mark.parametrize("titled", [True, False])
def test_a_crash_leaves_the_work_to_be_offered_back(path, project, titled):
    def work_and_crash():
        keeper = recovery.Recovery()
        opened = ProjectFile(path).open()
        keeper.record(opened, None)
        keeper.record(opened.with_sample(sample(1)), path if titled else None)
        os.kill(os.getpid(), signal.SIGKILL)

    fork(work_and_crash).join()
    path.unlink()
    [left] = recovery.abandoned()
    assert (left.path, left.sample_names) == (path if titled else None, ("first", "second", "1"))
    assert abs(left.time - time.time()) < 600 and left.file.stat().st_mode & 0o077 == 0
    restored = left.restore()
    left.discard()
    assert_same(restored, project.with_sample(sample(1)))
    assert not os.listdir(recovery.folder())


def test_work_left_by_the_first_release_is_offered_back():
    recovery.folder().mkdir()
    shutil.copy(KEPT / "recovery-1.variscope", recovery.folder())
    [left] = recovery.abandoned()
    assert (left.path, left.sample_names) == (Path("/notes.variscope"), ("first", "second"))
    assert_same(left.restore(), kept_project(1))


def test_a_running_window_keeps_its_recovery(project):
    keeper = recovery.Recovery()
    for _ in range(2):
        keeper.record(project, None)
        assert os.listdir(recovery.folder()) and not recovery.abandoned()
        keeper.discard()
        assert not os.listdir(recovery.folder())

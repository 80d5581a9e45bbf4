"""One flipped bit in a project is reported, changes nothing silently, and spoils little."""

import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from variscope import Cloud, InputError
from variscope.storage import recovery, schema, tagged_json
from variscope.storage.project import Project, SampleEntry
from variscope.storage.project_file import ProjectFile, add_results, save_as

KEPT = Path(__file__).parent / "projects"
UNREADABLE = "unreadable"


def content(payload):
    try:
        document, arrays = tagged_json.encode(payload and payload.get())
    except InputError:
        return UNREADABLE
    return document, [(array.dtype, array.shape, array.tobytes()) for array in arrays]


def facts(project):
    """What a project says of its samples and results, their contents, and the user's choices."""
    listed, contents, choices = [], [], [project.current]
    for sample in project.samples:
        listed.append(
            (sample.id, sample.size, [(e.id, e.kind, e.projective) for e in sample.results])
        )
        parts = sample.cloud, sample.rows, sample.marks, *(e.result for e in sample.results)
        contents += map(content, parts)
        choices += [sample.name, sample.projective, sample.parent, sample.view]
        choices += [entry.name for entry in sample.results]
    return listed, contents, choices


def flipped(data, count):
    """Copies with one bit flipped, at or near a byte in use: most of a small project is empty."""
    used = np.flatnonzero(np.convolve(np.frombuffer(data, np.uint8) > 0, np.ones(5), "same"))
    rng = random.Random(0)
    for _ in range(count):
        place, bit = rng.choice(used), rng.randrange(8)
        print(f"bit {bit} of byte {place}")
        damaged = bytearray(data)
        damaged[place] ^= 1 << bit
        yield damaged


def outcome(path, expected, version):
    warnings, file = [], ProjectFile(path)
    try:
        project = file.open(warnings.append)
    except InputError:
        return "refused"
    listed, contents, choices = found = facts(project)
    assert all(each == UNREADABLE or each in expected[1] for each in contents)
    if version > 1 or not warnings:
        assert listed == expected[0]
        assert all(a in (b, UNREADABLE) for a, b in zip(contents, expected[1], strict=True))
    assert version == 1 or choices == expected[2]

    # Saving must not spread the damage, nor hide it.
    extra = SampleEntry.of(Cloud([1, 2]))
    try:
        file.save(project.with_sample(extra))
    except InputError:
        file = save_as(project.with_sample(extra), path)
    assert facts(file.open(warnings.append).without_sample(extra.id))[:2] == found[:2]
    return "whole" if found == expected else "in part"


def outcomes(version, folder, count):
    original = KEPT / f"format-{version}.variscope"
    data, expected = original.read_bytes(), facts(ProjectFile(original).open())
    counts = Counter()
    for damaged in flipped(data, count):
        (folder / "a.variscope").write_bytes(damaged)
        counts[outcome(folder / "a.variscope", expected, version)] += 1
    return counts


@pytest.mark.parametrize("version", [1, 2])
def test_flipped_bits(tmp_path, version):
    counts = outcomes(version, tmp_path, 75)
    # Only the header and the tables' definitions, a fifth of these small files, are vital.
    assert counts["refused"] < 15 and counts["whole"] and counts["in part"]


def test_a_row_that_a_damaged_page_lists_twice(tmp_path):
    original = KEPT / "format-1.variscope"
    data = bytearray(original.read_bytes())
    data[5 * schema.PAGE_BYTES + 3] ^= 8  # The high byte of the number of samples.
    (tmp_path / "a.variscope").write_bytes(data)
    assert outcome(tmp_path / "a.variscope", facts(ProjectFile(original).open()), 1) != "refused"


def edited(version, folder, statements):
    path = Path(shutil.copy(KEPT / f"format-{version}.variscope", folder))
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statements)
    return path


@pytest.mark.parametrize(
    ("version", "statements"),
    [
        (2, "UPDATE samples SET name = 'girst' WHERE id = 'first'"),
        (2, "DELETE FROM results WHERE id = 'kept'"),
        (2, "DROP TABLE samples"),
        (2, "DELETE FROM spare"),
        (1, "UPDATE results SET kind = 'mocal', projective = 0"),
        (1, "UPDATE samples SET size = size + 4"),
    ],
)
def test_a_damaged_list_is_made_good_and_reported(tmp_path, version, statements):
    path, warnings = edited(version, tmp_path, statements), []
    before, file = path.read_bytes(), ProjectFile(path)
    project = file.open(warnings.append)
    assert facts(project) == facts(ProjectFile(KEPT / path.name).open())
    assert len(warnings) == 1 and "damaged" in warnings[0]
    for refused in (
        file.open,
        lambda: file.save(project),
        lambda: add_results(path, Cloud([1, 2]), False, []),
    ):
        with pytest.raises(InputError, match="damaged"):
            refused()
    assert path.read_bytes() == before
    assert facts(save_as(project, path).open()) == facts(project)


def test_format_1_says_when_a_result_has_lost_its_sample(tmp_path):
    path = edited(1, tmp_path, "UPDATE results SET sample = 'girst' WHERE id = 'kept'")
    warnings = []
    first, second = ProjectFile(path).open(warnings.append).samples
    assert "missing" in warnings[0] and len(first.results) == 1 and len(second.cloud.get()) == 2


@pytest.mark.parametrize(
    "view",
    [
        '{"camera": {"zoom": 1.0}|',
        '{"camera": {"zoom": 0.0}}',
        '{"camera": {"azimuti": 1.0}}',
        '{"colour": "singular;score"}',
        '{"embedding": {"viev": "isomap", "columns": []}}',
        '{"style": {"spectrum": ["#5b2a86", "#3b5g9b"]}}',
        '{"style": {"clip": 90.0}}',
    ],
)
def test_format_1_resets_a_view_that_could_not_be_drawn(tmp_path, view):
    path, warnings = edited(1, tmp_path, f"UPDATE samples SET view = '{view}'"), []
    assert ProjectFile(path).open(warnings.append).samples[0].view == {} and warnings


def test_a_damaged_sample_spoils_neither_the_others_nor_a_save(tmp_path):
    samples = [SampleEntry.of(Cloud(np.full((50, 4), value))) for value in (1.0, 2.0)]
    path = save_as(Project(tuple(samples)), tmp_path / "a.variscope").path
    ones = np.ones(200).tobytes()
    path.write_bytes(path.read_bytes().replace(ones, b"\1" + ones[1:]))
    add_results(path, Cloud(np.ones((50, 4))), False, [])
    opened = save_as(ProjectFile(path).open(), tmp_path / "b.variscope").open()
    with pytest.raises(InputError, match="damaged"):
        opened.samples[0].cloud.get()
    assert [sample.cloud.get().points.mean() for sample in opened.samples[1:]] == [2, 1]


def test_an_index_that_leads_to_another_payload_is_noticed(tmp_path):
    samples = [SampleEntry.of(Cloud([value], name=str(value))) for value in (1, 2, 3)]
    path = save_as(Project(tuple(samples)), tmp_path / "a.variscope").path
    entry = samples[1].cloud.id.encode()
    # In the index, and only there, the id is followed by the number of its row.
    before, _, after = path.read_bytes().partition(b"\x03\x4d\x01" + entry + b"\x02")
    path.write_bytes(before + b"\x03\x4d\x01" + entry + b"\x03" + after)
    opened = ProjectFile(path).open(lambda warning: None)
    assert [content(s.cloud) == UNREADABLE for s in opened.samples] == [False, True, False]


def test_damaged_recovery_files_never_raise():
    keeper = recovery.Recovery()
    sample = SampleEntry.of(Cloud([1, 2]))
    keeper.record(Project((sample, replace(sample, id="other"))), "a.variscope")
    [file] = recovery.folder().glob("*.variscope")
    data = file.read_bytes()
    keeper.discard()
    offered = 0
    for damaged in flipped(data, 100):
        file.write_bytes(damaged)
        offered += [left.sample_names for left in recovery.abandoned()] == [("sample", "sample")]
        assert file.exists()
    assert offered > 50

"""The frame of preparation: who gets which sample, the user's choices, and doubt."""

import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas
import pytest

import variscope
from variscope.engine.findings.other_reading import beside_other_reading
from variscope.engine.prepare import logarithm, unit_rows
from variscope.engine.prepare.preparation import STEP_NAMES, step_type
from variscope.engine.prepare.step import Evidence
from variscope.main import execute
from variscope.storage.project_file import ProjectFile
from variscope.storage.study import forget_recent_samples

RING = variscope.example("circle", n=200).points
WARPED = np.exp(RING)
LOG = {"logarithm": True}


def test_automatic_methods_get_the_prepared_sample_and_named_ones_the_given():
    study = variscope.analyse(WARPED, prepare=LOG)
    assert [step.name for step in study.steps] == ["logarithm"]
    assert np.allclose(study.cloud.points, RING) and study.cloud.columns == ("log x1", "log x2")
    for kind in "local", "dimension", "barcode", "singular", "equations", "geometry":
        assert study.result(kind).steps == (study.steps[0].plain(),)
    assert study.findings["reach"].value == pytest.approx(1, rel=0.01)
    assert "logarithmic units" in study.findings["reach"].text
    for kind, parameters in (
        ("local", {"method": "mle"}),
        ("barcode", {"complex": "rips"}),
        ("diagram", {"scales": [0.2, 0.4]}),
        ("geometry", {"prepare": False}),
    ):
        result = study.result(kind, **parameters).plain()
        forget_recent_samples()
        assert result == variscope.analyse(WARPED, prepare=False).result(kind, **parameters).plain()


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("yes", "prepare must be"),
        ({"magic": True}, "no step called 'magic'"),
        ({"logarithm": 3}, "takes True, False"),
        ({"logarithm": {"base": 2}}, "no parameter base"),
        ({"logarithm": {"columns": "z"}}, "no coordinate called 'z'"),
        (LOG, "x1 has values that are not positive|x2 has"),
    ],
)
def test_a_step_that_cannot_be_taken_is_refused_with_the_cause(recipe, cause):
    with pytest.raises(variscope.InputError, match=cause):
        variscope.local_dimension(RING, prepare=recipe)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", STEP_NAMES)
def test_every_step_gives_a_row_for_each_row_or_a_reason_and_keeps_the_data(name):
    random = np.random.default_rng(0)
    walk = 50 + np.cumsum(random.normal(size=(300, 6)), axis=0)
    tables = walk, walk[:2], walk[:, :1], np.round(walk), np.c_[walk[:, :2], np.ones(300)]
    assert step_type(name).transform.__doc__
    for points in tables:
        study = variscope.analyse(points, prepare=dict.fromkeys(STEP_NAMES, False) | {name: True})
        try:
            (step,) = study.steps
        except variscope.InputError as refusal:
            assert len(str(refusal)) > 20
            continue
        assert len(study.cloud) == len(points) and np.array_equal(study.given.cloud.points, points)
        again = variscope.analyse(points, prepare=study.recipe | {name: step.parameters})
        assert np.array_equal(again.cloud.points, study.cloud.points)


def test_flags_choose_the_steps_and_a_project_keeps_them(tmp_path, capsys):
    data, project = str(tmp_path / "data.npy"), str(tmp_path / "work.variscope")
    np.save(data, WARPED - 1)

    def found(*arguments):
        forget_recent_samples()
        assert execute(["analyse", *arguments, "--json"]) == 0
        (record,) = json.loads(capsys.readouterr().out)
        return [step["name"] for step in record["steps"]], record["findings"]["degree"]["value"]

    assert found(data, "--step", "logarithm", "offset=1", "--save", project) == (["logarithm"], 2)
    assert found(project) == (["logarithm"], 2)
    assert found(project, "--as-given")[0] == []


@pytest.mark.parametrize("taken", [True, False])
def test_a_doubt_shows_both_answers_until_it_is_settled(monkeypatch, tmp_path, taken):
    doubt = Evidence("It may be.", {}, doubtful=True, taken=taken)
    monkeypatch.setattr(logarithm, "STEP", replace(logarithm.STEP, evidence=lambda draft: doubt))
    study = variscope.analyse(WARPED)
    assert len(study.steps) == taken
    reach, betti = study.findings["reach"], study.findings["betti"]
    assert reach.sureness == "unsure" and "; or " in reach.text and "“Logarithm”" in reach.text
    assert (betti.value, betti.sureness) == ([1, 1], "sure")
    study.save(tmp_path / "work.variscope")
    forget_recent_samples()
    assert variscope.analyse(tmp_path / "work.variscope").findings["reach"] == reach
    settled = variscope.analyse(tmp_path / "work.variscope", prepare={"logarithm": taken})
    assert "; or " not in settled.findings["reach"].text


@pytest.mark.parametrize(("other", "sureness"), [([1, 1, 0], "sure"), ([1, 1, 1], "unsure")])
def test_a_degree_without_holes_is_no_disagreement(other, sureness):
    row = {"key": "betti", "value": other, "answer": "", "phrase": "", "condition": ""}
    found = variscope.Finding("Betti numbers", "barcode", [1, 1], sureness="sure")
    barcode = SimpleNamespace(other_reading=[row])
    assert beside_other_reading("betti", found, barcode).sureness == sureness


def test_every_doubt_is_followed_up(monkeypatch):
    for module in (logarithm, unit_rows):
        doubt = Evidence("It may be.", {}, doubtful=True, taken=False)
        monkeypatch.setattr(module, "STEP", replace(module.STEP, evidence=lambda _, d=doubt: d))
    text = variscope.analyse(WARPED).findings["volume"].text
    assert all(f"with the step “{m.STEP.title}”" in text for m in (logarithm, unit_rows))


def test_a_data_frame_is_prepared_by_its_names_and_a_step_makes_no_headline_of_its_own():
    random = np.random.default_rng(0)
    frame = pandas.DataFrame({"time": np.arange(300) / 300, "phi": random.uniform(0, 360, 300)})
    study = variscope.analyse(frame)
    assert [step.name for step in study.steps] == ["labels", "angles"]
    assert "Betti numbers 1, 1" in study.summary and "quadric" not in study.summary
    assert "prepared coordinates" in study.findings["equations"].text
    assert list(study.to_frame()["phi"]) == list(frame["phi"])


def test_a_released_project_keeps_the_steps_of_its_results():
    path = Path(__file__).parent / "projects" / "prepared-2.variscope"
    (sample,) = ProjectFile(path).open().samples
    results, damage = sample.shown_results()
    assert len(results) == 6 and not damage and sample.recipe is True
    for result in results.values():
        assert [step["name"] for step in result.steps] == ["labels", "delays"]

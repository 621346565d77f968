import csv

import pytest

import alloyatlas
from alloyatlas.design.compositions import same_alloy
from alloyatlas.design.wording import percent, worded_alloy
from alloyatlas.domain.errors import AtlasError
from tests.design.test_lab_loop import HARDNESS
from tests.design.test_laboratory import read_sheet
from tests.support.synthetic import write_rows

IN_USE = "Al12Co22Cr22Fe22Ni22"
HARD, CHEAP = {"quantity": "hardness", "goal": "max"}, {"quantity": "cost", "goal": "min"}
ELEMENTS = {"Al": [0, 25], "Co": [0, 35], "Cr": [10, 35], "Fe": [10, 35], "Ni": [10, 35]}


def spec(**sections):
    return {
        "collection": "synthetic",
        "incumbent": {"alloy": IN_USE},
        "composition": {"basis": "at%", "step": 0.5, "min_if_present": 2, "elements": ELEMENTS},
        "processing": {"routes": ["casting"]},
        "objectives": [HARD, CHEAP],
        "search": {"population": 20, "generations": 8},
    } | sections


def test_the_incumbent_is_predicted_as_a_candidate_is_and_sets_the_limits(trained):
    limits = [{"quantity": "cost", "max_ratio": 0.9}, {"quantity": "hardness", "min_ratio": 1.05}]
    run = trained.design(spec(constraints=limits, prices={"Co": 100}))
    (asked,) = trained.predict("hardness", IN_USE, collection="synthetic", processing="casting")
    theirs = run.incumbent.predictions
    assert (theirs["hardness"].value, theirs["hardness"].under) == (pytest.approx(asked.value), "25 °C")
    assert theirs["cost"].value > trained.predict("cost", IN_USE)[0].value
    assert (run.prices["Co"].source, bool(run.candidates)) == ("the specification", True)
    for candidate in run.candidates:
        assert candidate.predictions["cost"].value <= 0.9 * theirs["cost"].value
        assert candidate.predictions["hardness"].value >= 1.05 * theirs["hardness"].value
        assert 0.5 < candidate.beats_incumbent == candidate.chances["hardness"]
    assert run.candidates[0].beats_incumbent > 0.95
    assert trained.run().as_dict() == run.as_dict()
    last = list(csv.DictReader((run.folder / "candidates.csv").read_text("utf-8-sig").splitlines()))[-1]
    assert (last["rank"], last["formula"]) == ("in use", IN_USE)


def test_the_chance_follows_the_goal(trained):
    run = trained.design(spec(objectives=[HARD | {"goal": "min"}]))
    assert run.candidates[0].beats_incumbent > 0.95
    assert run.reasons[1].startswith("lowest hardness")


def test_a_specific_property_is_a_quotient_and_reaches_the_lab_sheet(trained, tmp_path):
    run = trained.design(spec(objectives=[HARD | {"per": "density"}, CHEAP]))
    figures = run.candidates[0].predictions
    assert run.objectives == ["hardness_per_density", "cost"]
    assert figures["hardness_per_density"].upper == pytest.approx(figures["hardness"].upper / figures["density"].value)
    assert figures["hardness_per_density"].unit == "HV per g/cm³"
    trained.next_batch(tmp_path / "batch.csv", size=2, grams=200)
    for row in csv.DictReader((tmp_path / "batch.csv").read_text("utf-8-sig").splitlines()):
        assert sum(float(row[name]) for name in row if name.startswith("charge")) == pytest.approx(200, abs=0.01)
        assert [name for name in row if name.startswith("measurement")] == ["measurement: hardness (HV)"]


def test_the_incumbent_goes_to_the_lab_and_the_chances_follow_the_results(trained, tmp_path):
    run = trained.design(spec(objectives=[HARD | {"per": "density", "model": "gp"}, CHEAP]))
    first = trained.next_batch(tmp_path / "first.csv", size=1)
    pick, in_use = read_sheet(tmp_path / "first.csv")
    assert (in_use["notes"], in_use["Al (at%)"]) == (f"{IN_USE}, the alloy in use", "12.0")
    assert pick["predicted chance of beating the alloy in use"] == percent(first["candidates"][0]["beats_incumbent"])
    assert trained.import_file(tmp_path / "first.csv").unmeasured == 2
    hardness = run.incumbent.predictions["hardness"].value
    trained.import_file(write_rows(tmp_path / "filled.csv", [in_use | {HARDNESS: hardness + 60}]))
    (result,) = trained.results()
    assert (result.candidate, result.predicted) == (in_use["id"], hardness)

    second = trained.next_batch(tmp_path / "second.csv", size=1)
    mine, theirs = (each["predictions"]["hardness"] for each in (second["candidates"][0], second["incumbent"]))
    assert theirs["value"] > hardness
    assert mine["model"] == theirs["model"] != run.incumbent.predictions["hardness"].model
    assert 0 < second["candidates"][0]["beats_incumbent"] <= 1
    again = read_sheet(tmp_path / "second.csv")[-1] | {HARDNESS: hardness + 50}
    report = trained.import_file(write_rows(tmp_path / "filled.csv", [again]))
    assert (report.added, report.corrected) == (1, 0)


def test_the_short_list_is_distinct_alloys_that_can_be_weighed_out(trained):
    run = trained.design(spec(search={"population": 30, "generations": 40}))
    alloys = [candidate.composition for candidate in run.short_list.values()]
    assert len(alloys) > 3
    assert not any(same_alloy(a, b) for i, a in enumerate(alloys) for b in alloys[:i])
    assert all(x >= 2 - 1e-9 and round(2 * x, 6) % 1 == 0 for alloy in alloys for x in alloy.amounts)
    assert "lowest cost" in run.reasons[max(run.reasons)]


def test_the_incumbent_itself_is_not_on_the_short_list(trained):
    elements = {"Al": [4, 12], "Co": 22, "Cr": 22, "Ni": 22}
    composition = {"basis": "at%", "balance": "Fe", "step": 2, "elements": elements}
    run = trained.design(spec(composition=composition))
    assert run.candidates[0].formula == IN_USE
    assert [each.at_percent["Al"] for each in run.short_list.values()] == pytest.approx([10, 8, 6, 4])
    assert run.reasons[2].startswith("highest hardness on the short list")


def test_an_incumbent_out_of_domain_gives_no_chance(trained):
    run = trained.design(spec(incumbent={"alloy": "316L"}))
    assert [candidate.beats_incumbent for candidate in run.candidates] == [None] * len(run.candidates)
    assert "incumbent_out_of_domain" in [notice.code for notice in run.notices]


def test_the_report_shows_the_incumbent_and_keeps_text_as_text(trained, browse, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    run = trained.design(spec(incumbent={"alloy": IN_USE, "processing": f"casting; {markup}"}))
    page = browse(trained.report(tmp_path / "report.html"))
    assert page.locator(".scatterlayer .point").count() == len(run.candidates)
    assert f"{IN_USE}, in use (off the plot, at " in page.text_content(".legend")
    assert page.locator("img").count() == 0
    text = page.inner_text("body")
    assert all(part in text for part in (f"against {IN_USE}", "highest hardness", "unseen alloys", "LME", "onerror"))


@pytest.mark.parametrize(
    ("sections", "said"),
    [
        ({"incumbent": None, "constraints": [{"quantity": "cost", "max_ratio": 1}]}, "a ratio needs the alloy in use"),
        ({"constraints": [{"quantity": "cost", "min_ratio": 2, "max_ratio": 1}]}, "minimum 2 is above"),
        ({"incumbent": {"alloy": "Unobtainium"}}, "Cannot read 'Unobtainium'"),
        ({"objectives": [HARD | {"per": "hardness"}]}, "'density' or 'cost'"),
        ({"prices": {"Ni": 0}}, "greater than 0"),
        (
            {"incumbent": {"alloy": "CoCrFeNi"}, "constraints": [{"quantity": "strain_age_index", "max_ratio": 2}]},
            "means nothing",
        ),
    ],
)
def test_mistakes(trained, sections, said):
    with pytest.raises(AtlasError, match=said):
        trained.design(spec(**sections))


@pytest.mark.parametrize(("name", "basis"), [("IN738LC", "wt"), ("316L", "wt"), ("Al0.3CoCrFeNiC0.002", "at")])
def test_an_alloy_as_a_table_names_it_can_be_read_back(name, basis):
    alloy = alloyatlas.parse(name).composition
    assert alloyatlas.parse(worded_alloy(alloy, basis)).composition.distance(alloy) < 0.02

"""Alloys' names, an alloy's records, the data of an Ashby chart, checked corrections, and errands."""

import threading
from concurrent.futures import CancelledError

import pytest

import alloyatlas
from alloyatlas.workspace import ashby
from alloyatlas.workspace.jobs.errands import Errands
from alloyatlas.workspace.naming import name_alloy

RECORDS = """id,alloy,yield strength (MPa),hardness (HV),test temperature (°C),test type
cold,316L,290,160,25,tension
hot,316L,110,,800,tension
a,CoCrFeNi,200,,,
b,Co25.1Cr24.9Fe25Ni25,,140,,
c,CoCrFeNi,,120,,
d,CoCrFeNi,,150,,
squeezed,AlCoCrFeNi,1300,500,,compression
bound,Ti-6Al-4V,>800,340,,
"""


@pytest.fixture
def stocked(atlas, table):
    assert atlas.import_file(table(RECORDS)).added == 8
    return atlas


@pytest.mark.parametrize(
    ("written", "names", "shown", "typed"),
    [
        ("316L", ["316L"], "316L", "316L"),
        ("Fe-16.2Cr-10.1Ni-2.05Mo", ["316L"], "316L", "Fe-16.2Cr-10.1Ni-2.05Mo"),
        ("Ni-19Cr-5Nb", [], "Ni-19Cr-5Nb", "Ni-19Cr-5Nb"),
        ("Al0.5CoCrFeNi", ["Al0.5 Co1 Cr1 Fe1 Ni1"], "Al0.5CoCrFeNi", "Al0.5CoCrFeNi"),
        ("CoCrFeNi", [], "Co25 Cr25 Fe25 Ni25", "Co25 Cr25 Fe25 Ni25"),
    ],
)
def test_an_alloy_is_named_as_written_or_in_its_familys_basis(written, names, shown, typed):
    found = name_alloy(alloyatlas.parse(written).composition, names)
    assert (found.name, found.typed) == (shown, typed)


def test_overviews_are_the_same_on_each_store(each_store, table):
    each_store.import_file(table(RECORDS))
    assert [record.external_id for record in each_store.records_of("NiFeCrCo")] == ["a", "c", "d", "b"]
    assert each_store.alloy_names()("Co25Cr25Fe25Ni25").name == "CoCrFeNi"
    points = each_store.ashby("hardness", "yield_strength").points
    assert sorted((p.x, p.y, p.family) for p in points) == [(135, 200, "Multi-principal"), (160, 290, "Fe base")]
    assert len(each_store.ashby("density", "cost").points) == 5
    assert each_store.run_summaries() == each_store.experiments() == []


def test_an_ashby_chart_compares_like_with_like(stocked):
    def strengths(**options):
        return sorted(point.y for point in stocked.ashby("density", "yield_strength", **options).points)

    assert strengths() == [200, 290]
    assert (strengths(temperature=800), strengths(test_type="compression")) == ([110], [1300])
    assert strengths(among=["Co25Cr25Fe25Ni25"], temperature=None, test_type="any") == [200]
    star = stocked.ashby("density", "yield_strength", incumbent="1.4404").points[-1]
    assert (star.kind, star.x, star.y) == ("incumbent", pytest.approx(7.9, abs=0.2), 290)
    assert [n.code for n in stocked.ashby("cost", "hardness", incumbent="IN718").notices] == ["not_charted"]


def test_an_incumbent_without_records_stands_at_its_prediction_if_that_is_in_domain(trained):
    (expected,) = trained.predict("hardness", "Al0.5CoCrFeNi", settings={"test_temperature": 25})
    assert trained.ashby("cost", "hardness", incumbent="Al0.5CoCrFeNi").points[-1].y == pytest.approx(expected.value)
    assert [n.code for n in trained.ashby("cost", "hardness", incumbent="AuCu").notices] == ["not_charted"]


@pytest.mark.parametrize("change", [{"hardness": "16000"}, {"processing": "zapping"}, {"id": "hot"}])
def test_a_correction_gets_the_warnings_of_an_import(stocked, change):
    assert stocked.check_correction("cold", {"hardness": "165"}) == []
    assert stocked.check_correction("cold", change) == stocked.correct("cold", change, reason="test").problems != []


def test_an_errand_is_shared_and_stops_at_its_next_report():
    errands, begun, going = Errands(), threading.Event(), threading.Event()

    def work(progress):
        begun.set()
        going.wait()
        progress(1, 2)

    errand = errands.get("slow", work)
    assert errands.get("slow", work) is errand
    begun.wait()
    errands.forget("slow")
    going.set()
    assert isinstance(errand.outcome.exception(), CancelledError)
    assert errands.get("slow", lambda _: 3).outcome.result() == 3


def test_a_crowded_ashby_chart_is_filled_with_points_that_have_both_values_and_own_ones_first(
    atlas, table, monkeypatch
):
    monkeypatch.setattr(ashby, "MOST_POINTS", 5)
    monkeypatch.setattr(ashby, "published_collections", lambda: ["papers"])
    steels = "".join(f"Fe-{chromium}Cr-10Ni,{10 * chromium}\n" for chromium in range(16, 24))
    coppers = "".join(f"Cu-{zinc}Zn,{80 + zinc}\n" for zinc in range(5, 35))
    atlas.import_file(table(f"alloy,hardness (HV)\n{steels}{coppers}"), collection="papers")
    atlas.import_file(table("alloy,hardness (HV)\nFe-18Cr-12Ni-2Mo,155\n"), collection="lab")
    chart = atlas.ashby("pren", "hardness")
    assert [point.kind for point in chart.points] == ["own", *["published"] * 4]
    assert {point.family for point in chart.points} == {"Fe base"}
    assert [notice.code for notice in chart.notices] == ["sampled"]


def test_a_grades_records_are_read_again_after_a_change(stocked):
    assert len(stocked.records_of("316L")) == len(stocked.records_of("316L")) == 2
    stocked.withdraw("hot", reason="cracked")
    assert [record.external_id for record in stocked.records_of("316L")] == ["cold"]

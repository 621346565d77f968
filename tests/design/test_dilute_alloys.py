"""Alloys whose properties turn on the ageing as much as on a few tenths of a percent."""

import itertools
import tomllib
from pathlib import Path

import pytest

import alloyatlas
from alloyatlas.design.compositions import same_alloy

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def copper(tmp_path_factory):
    with alloyatlas.open(tmp_path_factory.mktemp("copper")) as atlas:
        atlas.import_file(EXAMPLES / "copper-alloys.csv", collection="copper")
        yield atlas


@pytest.mark.parametrize(("ageing", "record"), [(455, "M02"), (495, "M01")])
def test_of_one_alloys_records_the_nearest_is_the_one_aged_most_alike(copper, ageing, record):
    (answer,) = copper.predict("hardness", "CuCrZr", processing=f"980 °C/1 h/WQ; aged at {ageing} °C for 3 h")
    assert answer.nearest[0].record.startswith(record)


def test_candidates_for_one_objective_differ_by_more_than_a_furnace_can_be_set(copper):
    given = tomllib.loads((EXAMPLES / "copper.toml").read_text("utf-8"))
    run = copper.design(given | {"objectives": [{"quantity": "hardness", "goal": "max"}], "constraints": []})
    assert len(run.candidates) > 1
    for one, other in itertools.combinations(run.candidates, 2):
        kelvin = abs(one.settings["ageing_temperature"] - other.settings["ageing_temperature"])
        assert kelvin > 8 or not same_alloy(one.composition, other.composition, 2)


@pytest.mark.parametrize(
    ("route", "in_domain"), [("980 °C/1 h/WQ", False), ("as cast", False), ("980 °C/1 h/WQ; aged", True), (None, True)]
)
def test_an_unaged_alloy_is_out_of_domain_where_every_record_is_aged(copper, route, in_domain):
    (answer,) = copper.predict("hardness", "CuCrZr", processing=route)
    assert answer.in_domain == in_domain
    assert any("does not leave the alloy aged" in warning for warning in answer.warnings) != in_domain


@pytest.mark.parametrize("model", ["gp", "forest"])
@pytest.mark.parametrize(
    ("route", "aged"), [("solution treated; water quenched", False), ("solution treated; aged", True)]
)
def test_a_model_of_steps_knows_too_that_every_record_is_aged(copper, model, route, aged):
    (answer,) = copper.predict("hardness", "CuCrZr", processing=route, model=model)
    assert any("does not leave the alloy aged" in warning for warning in answer.warnings) != aged
    assert aged or not answer.in_domain

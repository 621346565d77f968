import csv
import math
import tomllib
from pathlib import Path

import pytest

from alloyatlas.design.outlooks import outlooks
from alloyatlas.domain.errors import AtlasError
from alloyatlas.workspace.demos import DEMOS
from tests.conftest import SHARED
from tests.design.test_runs import CHEAP, HARD, LIGHT, spec
from tests.support.synthetic import synthetic_rows, write_rows

EXAMPLES = Path(__file__).parents[2] / "examples"
ONLY_READ = ("creep-superalloy", "refractory")


def read_sheet(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_from_a_run_to_the_lab_and_back(each_store, tmp_path):
    each_store.import_file(write_rows(tmp_path / "synthetic.csv", synthetic_rows(40)))
    design = spec(objectives=[HARD | {"model": "gp"}], conditions={"test_temperature": 25})
    run = each_store.design(design)
    assert each_store.run().candidates[0].predictions == run.candidates[0].predictions
    first = each_store.next_batch(tmp_path / "first.csv", size=2, grams=20)["candidates"]
    rows = read_sheet(tmp_path / "first.csv")
    charges = {
        name.split()[1]: float(grams) for name, grams in rows[0].items() if name.startswith("charge") and float(grams)
    }
    assert charges == pytest.approx({e: share / 5 for e, share in first[0]["wt_percent"].items()}, abs=1e-4)
    each_store.design(design)  # The same candidates under a new run are still under way.
    second = each_store.next_batch(tmp_path / "second.xlsx", size=2)["candidates"]
    assert not {c["formula"] for c in first} & {c["formula"] for c in second}
    rows[0]["measurement: hardness (HV)"] = first[0]["predictions"]["hardness"]["value"]
    rows[1]["measurement: hardness (HV)"] = 100
    report = each_store.import_file(write_rows(tmp_path / "filled.csv", rows))
    assert (report.added, report.collections) == (2, ["synthetic"])
    assert not [column for column in report.columns if "new" in column.read_as]
    assert {r.formula: r.inside for r in each_store.results(run.id)} == {
        first[0]["formula"]: True,
        first[1]["formula"]: False,
    }


def test_what_is_measured_is_left_out(trained, table, tmp_path):
    fixed = {"basis": "at", "elements": {"Al": 12, "Co": 22, "Cr": 22, "Fe": 22, "Ni": 22}}
    assert len(trained.design(spec(composition=fixed)).candidates) == 2
    trained.import_file(table("alloy,route,HV\nAl12Co22Cr22Fe22Ni22,cast,340\n"))
    batch = trained.next_batch(tmp_path / "batch.csv")
    (only,) = batch["candidates"]
    assert (
        "1 of the 5 experiments asked for. Candidates to pick from: 2; measured or under way: 1" in batch["notes"][-1]
    )
    assert only["processing"] == "casting; annealing"
    with pytest.raises(AtlasError, match="no candidate that is not measured or under way"):
        trained.next_batch(tmp_path / "more.csv")


def test_dilute_alloys_are_different_experiments_and_are_named_by_weight(atlas, table, tmp_path):
    atlas.import_file(table("Cu (wt%),Cr (wt%),HV\nBal.,1,120\n"))
    composition = {"basis": "wt", "balance": "Cu", "step": 0.2, "elements": {"Cr": [0.6, 1]}}
    atlas.design({"composition": composition, "objectives": [LIGHT, CHEAP], "prices": {"Cu": 9, "Cr": 900}})
    batch = atlas.next_batch(tmp_path / "batch.csv", size=3)
    assert sorted(each["name"] for each in batch["candidates"]) == ["Cu-0.6Cr", "Cu-0.8Cr"]


def test_a_predicted_limit_steers_the_batch_under_its_own_conditions(trained):
    limits = [{"quantity": "hardness", "max": 400, "conditions": {"test_temperature": "573.15 K"}}]
    search = {"generations": 3, "domain": "explore"}
    run = trained.design(spec(constraints=limits, conditions={"test_temperature": 25}, search=search))
    goal, limit = outlooks(run, run.candidates, trained.vocabulary())
    assert (goal.sign, goal.most, limit.sign, limit.most) == (1, math.inf, 0, 400)


def test_physics_screens_steer_a_search(atlas):
    composition = {"basis": "wt", "balance": "Ni", "step": 0.5, "elements": {"Al": [0, 8], "Ti": 2}}
    limits = [{"quantity": "strain_age_index", "max": 4.6}, {"quantity": "energy_density", "max": 80}]
    settings = {"laser_power": [100, 400], "scan_speed": 1000, "hatch_spacing": 0.1, "layer_thickness": "30 µm"}
    objectives = [LIGHT, {"quantity": "line_energy", "goal": "max"}]
    (best,) = atlas.design(
        {"composition": composition, "settings": settings, "objectives": objectives, "constraints": limits}
    ).candidates
    assert best.composition.wt_percent["Al"] == pytest.approx(2.5)
    assert best.settings["laser_power"] == pytest.approx(240, abs=1)


def test_z_scores_never_reach_a_lab_sheet(published, tmp_path):
    content = tomllib.loads((EXAMPLES / "printable-aluminium.toml").read_text("utf-8"))
    content["search"]["generations"] = 5
    for objective in content["objectives"]:
        objective["model"] = "gp"
    published.design(content)
    assert "z-scored settings" in published.next_batch(tmp_path / "batch.csv")["notes"][0]
    header = list(read_sheet(tmp_path / "batch.csv")[0])
    assert "measurement: relative_density (%)" in header
    assert not [name for name in header if "(z)" in name]


@pytest.mark.parametrize("name", ["hardness", "steel", "printing"])
def test_the_demos_run_the_given_specifications(shared, name):
    file = DEMOS[name].specification
    assert file.read_text("utf-8") == (shared / "designs" / file.name).read_text("utf-8")


def test_the_corrosion_demo_designs_by_pitting_potential(atlas):
    demo = DEMOS["corrosion"]
    objectives = {goal.collection: goal.quantity for goal in atlas.specification(demo.specification).objectives}
    assert objectives == {"mpea-corrosion": "pitting_potential", "hea-hardness": "hardness"}
    assert objectives.items() <= demo.models.items()


@pytest.mark.parametrize(
    "file",
    # The tutorial runs copper.toml, with its own records. Two others take too long to train, and are only read below.
    [
        *sorted(set(EXAMPLES.glob("*.toml")) - {EXAMPLES / f"{name}.toml" for name in ("copper", *ONLY_READ)}),
        DEMOS["printing"].specification,
        SHARED / "designs" / "marine.toml",
    ],
    ids=lambda f: f.stem,
)
def test_each_specification_gives_candidates(published, file):
    content = tomllib.loads(file.read_text("utf-8"))
    content["search"]["generations"] = 20
    for target in [*content["objectives"], *content.get("constraints", [])]:
        if target["quantity"] != "energy_density":
            target.setdefault("model", "forest")  # The quickest to train.
    assert published.design(content).candidates


@pytest.mark.parametrize("name", ONLY_READ)
def test_the_examples_with_an_incumbent_are_valid(atlas, name):
    assert atlas.specification(EXAMPLES / f"{name}.toml").incumbent

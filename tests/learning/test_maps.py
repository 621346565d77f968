import numpy as np
import pytest

from alloyatlas.domain.errors import InputError


def test_a_sweep_keeps_the_rest_in_proportion_and_agrees_with_predict(trained, tmp_path):
    asked = {"collection": "synthetic", "processing": "casting"}
    (found,) = trained.sweep("hardness", "Co2CrFeNi", tmp_path / "sweep.html", elements=["Al"], up_to=60, **asked)
    points = found.as_dict()["points"]
    assert points[10]["at_percent"] == {"Al": 15, "Co": 34, "Cr": 17, "Fe": 17, "Ni": 17}
    (direct,) = trained.predict("hardness", "Al15Co34Cr17Fe17Ni17", **asked)
    assert [points[10][end] for end in ("value", "lower", "upper")] == pytest.approx(
        [direct.value, direct.lower, direct.upper]
    )
    assert (np.diff(found.predictions.value[2:14]) > 0).all()
    assert not points[-1]["in_domain"]
    assert any(text.startswith("In places: Al is 60 at%") for text in found.warnings)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda w: w.ternary("hardness", ["Fe", "Fe", "Ni"]), "three different"),
        (lambda w: w.ternary("hardness", ["Fe", "Xx", "Ni"]), "not an element"),
        (
            lambda w: w.ternary("hardness", ["Fe", "Co", "Ni"], kelvin=[500], collection="synthetic"),
            "only to formation",
        ),
        (lambda w: w.sweep("hardness", "Fe", collection="synthetic"), "besides Fe"),
        (lambda w: w.sweep("hardness", "FeNi", up_to=120, collection="synthetic"), "100 at%"),
    ],
)
def test_a_map_that_makes_no_sense_is_refused(trained, ask, cause):
    with pytest.raises(InputError, match=cause):
        ask(trained)

"""What the models and formulas say of an alloy."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from alloyatlas.design.computed import compute
from alloyatlas.design.datasheet.parts import Curve, Difference, Property
from alloyatlas.design.odds import chance_higher, family_of, shared_share
from alloyatlas.design.space import assumed_route, filled
from alloyatlas.design.wording import stated, worded_levels
from alloyatlas.domain.errors import InputError
from alloyatlas.domain.notice import Notice
from alloyatlas.domain.processing import format_route
from alloyatlas.domain.quantity import Z_SCORE, Level, Quantity
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.learning.data.cases import Case, Cases
from alloyatlas.learning.data.floors import at_floor
from alloyatlas.learning.models.phases import LikelyPhases
from alloyatlas.learning.serving.answers import Prediction
from alloyatlas.learning.trust.calibration import LEVEL
from alloyatlas.learning.trust.lab_scatter import NORMAL_90
from alloyatlas.learning.trust.trained import TrainedModel
from alloyatlas.physics import melting
from alloyatlas.physics.alloys import Alloys
from alloyatlas.physics.rules import find_rule

STRENGTHS = ("yield_strength", "ultimate_strength")
TEMPERATURE = "test_temperature"
_PROPERTY_TESTS = ("hardness", "mechanical", "corrosion", "creep", "thermal", "")
_NOTES_KEPT = ("for_lab", "for_new_lab")
"""The other notes repeat the conditions, which a datasheet states anyway."""
_CURVE_STEP, _CURVE_LEAST = 50, 4
_SAME = 0.01
"""The share within which no formula tells two alloys apart."""

Ask = Callable[[str, Mapping[str, Level]], tuple[Prediction, TrainedModel]]
"""Predicts a quantity of the alloy, under some settings and conditions."""


@dataclass(frozen=True)
class Estimate:
    """A prediction, with what is needed to extend it and to compare it."""

    shown: Property
    model: TrainedModel
    family: str
    phases: LikelyPhases | None


def is_property(quantity: Quantity, levels: Mapping[str, Level]) -> bool:
    """Whether a datasheet predicts it. Porosity belongs to a print, so it needs the laser's settings."""
    of_a_print = quantity.test == "density" and quantity.name != "density" and "laser_power" in levels
    return quantity.unit != Z_SCORE and (quantity.test in _PROPERTY_TESTS or of_a_print)


def estimate(quantity: Quantity, case: Case, ask: Ask, like: Estimate | None, vocabulary: Vocabulary) -> Estimate:
    """Conditions that were not given are the model's usual ones, or else those of `like`, to compare with it."""
    given = {name: level for name, level in case.levels.items() if _bears_on(name, quantity, vocabulary)}
    answer, model = ask(quantity.name, given)
    # Creep has no usual stress or temperature, so it is asked where its nearest alloy was tested.
    of_nearest = answer.nearest[0].conditions if quantity.test == "creep" and answer.nearest else {}
    changes = {
        name: level
        for name, level in (like.shown.conditions if like else of_nearest).items()
        if answer.assumed.get(name, level) != level and _is_condition(name, vocabulary)
    }
    if changes:
        answer, model = ask(quantity.name, given := given | changes)
    if not like and "test_type" not in given and any(n.code == "other_test_type" for n in answer.notices):
        squeezed = given | {"test_type": "compression"}
        if (other := ask(quantity.name, squeezed)[0]).in_domain:
            answer, given = other, squeezed
    levels = {name: level for name, level in (given | answer.assumed).items() if _bears_on(name, quantity, vocabulary)}
    levels.pop("processing", None)
    assumed = assumed_route(filled(case.route, given), answer.assumed, vocabulary)
    shown = Property(
        quantity.name,
        answer.value,
        answer.lower,
        answer.upper,
        answer.unit,
        "predicted",
        source=f"model {model.id}",
        in_domain=answer.in_domain,
        notices=[notice for notice in answer.notices if notice.severity != "note" or notice.code in _NOTES_KEPT],
        conditions=levels,
        under=worded_levels(given | stated(levels, vocabulary), vocabulary),
        processing=f"{assumed} ({'partly ' if case.route else ''}assumed)" if assumed else format_route(case.route),
        model=model.id,
        nearest=next(iter(answer.nearest), None),
    )
    return Estimate(shown, model, family_of(model, case.composition), answer.phases)


def _is_condition(name: str, vocabulary: Vocabulary) -> bool:
    return bool((found := vocabulary.quantities.find(name)) and found.role == "condition")


def _bears_on(name: str, quantity: Quantity, vocabulary: Vocabulary) -> bool:
    if name == TEMPERATURE:
        return quantity.test != "thermal"
    return not (found := vocabulary.quantities.find(name)) or found.applies_to(quantity)


def against_temperature(found: Estimate, case: Case, hottest: float, vocabulary: Vocabulary) -> Curve | None:
    """From the lowest temperature in the model's domain up to the first that is not, the solidus or `hottest`."""
    shown, model = found.shown, found.model
    if shown.quantity not in STRENGTHS or not model.support.varies(TEMPERATURE):
        return None
    temperatures = np.array([25, *range(2 * _CURVE_STEP, int(hottest) + 1, _CURVE_STEP)], float)
    levels = {name: level for name, level in shown.conditions.items() if name != TEMPERATURE}
    rows = [case._replace(levels=levels | {TEMPERATURE: celsius}) for celsius in temperatures.tolist()]
    result = model.predict(Cases.from_rows(rows, vocabulary.processes))
    inside = (result.excess == 0) & ~(temperatures >= melting.solidus(Alloys.of([case.composition])))
    kept = inside & (np.cumsum(~inside & (np.cumsum(inside) > 0)) == 0)
    if kept.sum() < _CURVE_LEAST:
        return None
    tested = {name: level for name, level in levels.items() if _is_condition(name, vocabulary)}
    columns = (column[kept].tolist() for column in (temperatures, result.value, result.lower, result.upper))
    return Curve(shown.quantity, shown.unit, worded_levels(tested, vocabulary), *columns)


def computed(case: Case, vocabulary: Vocabulary) -> Iterator[Property | Notice]:
    """Each value that a formula gives for this kind of alloy, or why it cannot."""
    cases = Cases.from_rows([case], vocabulary.processes)
    for name in ("density", "cost", "pren"):
        rule = find_rule(name)
        assert rule
        try:
            result = compute(rule, cases)
        except InputError as error:
            yield Notice("not_computed", f"{name}: {error.text}", about=name)
            continue
        if not result.excess[0]:
            value = float(result.value[0])
            yield Property(name, value, value, value, rule.unit, "computed", source=rule.method)
    *ends, deviation = (float(column[0]) for column in melting.melting_range(cases))
    for name, celsius in zip(("solidus", "liquidus"), ends, strict=True):
        if np.isfinite(celsius):
            half = NORMAL_90 * deviation
            yield Property(name, celsius, celsius - half, celsius + half, "°C", "computed", source=melting.METHOD)


def with_tensile_floor(shown: Sequence[Property]) -> list[Property]:
    """The two strengths may come from different collections, and then the one model does not know the other."""
    strengths = [each for name in STRENGTHS for each in shown if each.quantity == name]
    if len(strengths) < 2 or strengths[0].value <= strengths[1].value or strengths[0].under != strengths[1].under:
        return list(shown)
    floor, tensile = strengths
    notices, lift = [*tensile.notices, at_floor("yield strength")], floor.value - tensile.value
    lifted = replace(tensile, value=floor.value, upper=tensile.upper + lift, notices=notices)
    return [lifted if each is tensile else each for each in shown]


def predicted_difference(one: Estimate, other: Estimate) -> Difference:
    """It is larger than the uncertainty if its own 90 % interval leaves out zero."""
    a, b = one.shown, other.shown
    numbers = a.quantity, a.kind, a.value, b.value, a.value - b.value, a.unit
    if not (a.in_domain and b.in_domain):
        return Difference(*numbers, None, "out of domain")
    shared = shared_share(one.model, one.family) if one.family == other.family else 0.0
    chance = chance_higher(a, b, shared=shared, log_scale=one.model.quantity.log_scale)
    if abs(chance - 0.5) < LEVEL / 2:
        return Difference(*numbers, chance, "within the uncertainty")
    return Difference(*numbers, chance, "higher" if chance > 0.5 else "lower")


def computed_difference(a: Property, b: Property) -> Difference:
    numbers = a.quantity, a.kind, a.value, b.value, a.value - b.value, a.unit
    if a.upper == a.lower and np.isclose(a.value, b.value, rtol=_SAME):
        return Difference(*numbers, None, "same")
    if a.upper > a.lower and abs(chance_higher(a, b, shared=0, log_scale=False) - 0.5) < LEVEL / 2:
        return Difference(*numbers, None, "within the uncertainty")
    return Difference(*numbers, None, "higher" if a.value > b.value else "lower")

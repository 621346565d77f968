"""The domain check: the ways in which a question leaves what a model was trained and tested on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

import numpy as np

from alloyatlas.domain.notice import Notice
from alloyatlas.domain.processing import step_prefixes
from alloyatlas.learning.data.cases import Cases
from alloyatlas.learning.data.flags import Flag
from alloyatlas.learning.data.states import is_in_state, step_numbers
from alloyatlas.learning.trust.calibration import SKILL_R2, Intervals
from alloyatlas.learning.trust.support import KNOWN_WITHIN, NEW_ALLOY, Support
from alloyatlas.learning.trust.treatments import Treatments
from alloyatlas.physics.alloys import MULTI_PRINCIPAL, Array
from alloyatlas.physics.state import Lineages

THIN_ELEMENT, THIN_PROCESS = 3, 5
_BY_LOGARITHM = ("scan_rate", "strain_rate", "molarity", "concentration")
_COOLED_TO = re.compile(r"\w*(?:cooling|quenching)(?:_\d+)?_temperature")
_REACH_WITH_A_BASE = 12.5
"""At%. An alloy with a base element is of another class well before a multi-principal one is."""
_LITTLE_SKILL = 0.3
_NOVELTIES = ("known alloys at new settings", "unseen alloys", "unseen sets of elements")


def coverage_flags(
    support: Support,
    cases: Cases,
    distance: Array,
    units: Mapping[str, str],
    treatments: Treatments | None,
    *,
    by_state: bool,
) -> Iterator[Flag]:
    """Where the training rows do not cover the elements, the route, or a setting or condition."""
    yield from _element_flags(support, cases, distance > KNOWN_WITHIN)

    reach = np.where(cases.families == MULTI_PRINCIPAL, support.reach, min(support.reach, _REACH_WITH_A_BASE))

    def far(i: int) -> Notice:
        text = f"Far from the training data: the nearest alloy differs by {distance[i]:.1f} at%"
        return Notice("far_from_data", f"{text}, and the model is trusted to {reach[i]:.1f}.")

    yield Flag(np.maximum(distance / reach - 1, 0), True, far)
    used, told = np.unique(cases.route_of), set[str]()
    if not support.processes:
        text = "The training data reports no routes, so this is for the alloy's usual treatment, not the one given."
        yield Flag.remark(cases.routed, Notice("usual_treatment", text, about="processing"))
        steps = {prefix for i in used for prefix in step_prefixes(lineage[0] for lineage in cases.routes[i])}
        used, told = used[:0], {name for name in cases.numbers if name.rpartition("_")[0] in steps}
    elif treatments:
        yield from treatments.state_flags(cases)
        if by_state:
            yield from treatments.number_flags(cases, units)
            told = step_numbers(cases)
    for index in used:
        route = tuple(lineage for lineage in cases.routes[index] if not (by_state and is_in_state(lineage)))
        yield from _route_flags(support, route, cases.route_of == index)
    for name, values in cases.without(told).numbers.items():
        yield _number_flag(support, name, values, units.get(name, ""))
    for name, values in cases.words.items():
        seen = support.words.get(name, [])
        for word in sorted(set(values) - {"", *seen}):
            has = f"only {', '.join(map(repr, seen))}" if seen else "none stated"
            text = f"No training data has {name} {word!r}; it has {has}."
            yield Flag.outside(values == word, Notice("unknown_level", text, about=name))


def skill_flags(intervals: Intervals, novelty: Array) -> Iterator[Flag]:
    """Where the model did no better than the mean on held-out questions of the same kind."""
    for each in sorted(set(novelty.tolist())):
        if not (width := intervals.width(each)).skilled:
            evidence = "too few to test on" if width.r2 is None else f"held-out R² {width.r2:.2f}"
            about = _NOVELTIES[each if intervals.width(NEW_ALLOY).skilled else min(each, NEW_ALLOY)]
            text = f"This model has no skill on {about} ({evidence}). Treat the value as a guess."
            yield Flag.outside(novelty == each, Notice("no_skill", text))
    if (r2 := intervals.source_r2()) is not None and r2 < _LITTLE_SKILL:
        text = (
            f"This model has {'no' if r2 < SKILL_R2 else 'little'} skill on results from other sources "
            f"(held-out R² {r2:.2f}). The interval includes that scatter: go by it, not by the value."
        )
        yield Flag.remark(np.ones(len(novelty)), Notice("little_skill_across_labs", text))


def doubt_flag(intervals: Intervals, deviation: Array) -> Flag:
    """Where the model is far less sure than usual. On the published sets, such answers have twice the error."""
    most = intervals.profile().most_deviation or np.inf
    text = "The model is less sure of this than of 19 in 20 held-out answers, and such answers are often far off."
    return Flag.outside(np.maximum(deviation / most - 1, 0), Notice("model_in_doubt", text))


def _element_flags(support: Support, cases: Cases, new: Array) -> Iterator[Flag]:
    for symbol, amounts in zip(cases.elements, cases.fractions.T, strict=True):
        if symbol not in support.elements:
            notice = Notice("unknown_element", f"No training alloy has {symbol}.", about=symbol)
            yield Flag.outside(np.where(amounts > 0, 1 + amounts, 0), notice)
    columns = 100 * cases.fractions_of(support.elements).T
    for symbol, amounts, (low, high, count) in zip(support.elements, columns, support.element_ranges, strict=True):
        yield Flag.out_of_range(symbol, amounts, low, high, "at%", slack=min(KNOWN_WITHIN, high / 2))
        if count < min(THIN_ELEMENT, len(support.alloys)):
            text = f"Thin support: {symbol} is in only {count:.0f} training alloys."
            yield Flag.remark(new & (amounts > 0), Notice("thin_support", text, about=symbol))


def _route_flags(support: Support, route: Lineages, applies: Array) -> Iterator[Flag]:
    for process, *families in dict.fromkeys(route):
        rows = support.processes.get(process, 0)
        family = next((name for name in families if support.processes.get(name, 0) > rows), None)
        if rows < THIN_PROCESS and family:
            leans = f"so the prediction leans on its family {family!r} ({support.processes[family]} rows)"
            text = f"Thin support: {process!r} has {rows} training rows, {leans}."
            yield Flag.remark(applies, Notice("thin_support", text, about=process))
        elif rows == 0:
            text = f"The process {process!r} is unknown to the model, and so is its family."
            yield Flag.outside(applies, Notice("untrained_process", text, about=process))
        elif rows < THIN_PROCESS:
            text = f"Thin support: {process!r} has only {rows} training rows."
            yield Flag.remark(applies, Notice("thin_support", text, about=process))


def _number_flag(support: Support, name: str, values: Array, unit: str) -> Flag:
    if name not in support.numbers:
        text = f"No training data states {name}, so the prediction ignores it."
        return Flag.outside(~np.isnan(values), Notice("ignored_input", text, about=name))
    # A cooling is one step by any of its names.
    alike = [name, *filter(_COOLED_TO.fullmatch, support.numbers)] if _COOLED_TO.fullmatch(name) else [name]
    low, high = min(support.numbers[each][0] for each in alike), max(support.numbers[each][2] for each in alike)
    # 20 °C and 25 °C are both room temperature, and a rate or a dilution acts by its logarithm.
    slack = 5 if unit == "°C" else high if name in _BY_LOGARITHM and high > low else 1e-6 * abs(high)
    return Flag.out_of_range(name, values, low, high, unit, slack)

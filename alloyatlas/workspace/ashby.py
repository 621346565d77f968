"""The data of an Ashby chart: one property against another, by alloy family."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import median
from typing import TYPE_CHECKING

from alloyatlas.domain.ashby import AshbyChart, Axis, Point
from alloyatlas.domain.composition import Composition
from alloyatlas.domain.errors import InputError
from alloyatlas.domain.formula import read_formula
from alloyatlas.domain.notice import Notice
from alloyatlas.domain.potentials import off_scale
from alloyatlas.domain.quantity import Level
from alloyatlas.domain.record import Measurement
from alloyatlas.domain.repeats import agree
from alloyatlas.domain.text import label
from alloyatlas.domain.values import BOUNDS
from alloyatlas.kg.overview import Sampled, measured_alloys, values_of
from alloyatlas.workspace.asking import Asking
from alloyatlas.workspace.base import published_collections
from alloyatlas.workspace.browsing import Browsing
from alloyatlas.workspace.exploring import BY_TEST_TYPE
from alloyatlas.workspace.naming import family_name, stored_alloy

if TYPE_CHECKING:
    from alloyatlas.design.results import Candidate

MOST_POINTS = 3000
SAME_TEMPERATURE = 15.0
"""In K, either way."""
_HEATED_TESTS = ("mechanical", "hardness", "corrosion")

Column = list[Sampled] | None
"""An axis's values, or None where a formula gives them."""


class Charting(Browsing, Asking):
    def ashby(
        self,
        x: str,
        y: str,
        *,
        temperature: float | None = 25,
        test_type: str = "tension",
        collection: str | None = None,
        among: Collection[str] | None = None,
        incumbent: str | None = None,
        run: str | None = None,
    ) -> AshbyChart:
        """Two properties of each sample that has both; for an alloy with no such sample, the median of each.

        Density, cost and PREN are computed. Mechanical and corrosion values are those at `temperature` (°C; None for
        any) and of `test_type`. `among` limits the alloys to these formulas. A `run` adds its candidates and its
        incumbent, as predicted. The `incumbent` that is named here stands at the median of its records or, if it
        has none, at what a stored model predicts.
        """
        (across, xs), (up, ys) = (self._axis(name, temperature, test_type) for name in (x, y))
        if xs is None and ys is None:
            xs = self._every_sample(across)
        published, kept = published_collections(), None if among is None else set(among)
        pairs = [
            (row, a, b)
            for row, a, b in _paired(xs, ys)
            if collection in (None, row.collection) and (kept is None or row.formula in kept)
        ]
        points, notices = _drawn(pairs, across, up, published)
        if incumbent:
            samples = {record.id for record in self.records_of(incumbent)}
            own = [column and [row for row in column if row.sample in samples] for column in (xs, ys)]
            alloy = read_formula(incumbent).composition
            place = [_middle(axis, column, alloy) for axis, column in zip((across, up), own, strict=True)]
            how = "predicted where it has no record" if None in place else "median of its records"
            place = [
                self._predicted(axis, incumbent, temperature, test_type) if value is None else value
                for axis, value in zip((across, up), place, strict=True)
            ]
            _add(points, notices, [(alloy, place, how)], "incumbent", incumbent, (across, up))
        if run:
            found, axes = self.run(run), (across, up)
            ranked = [(c.composition, _place(c, axes), f"#{i}, predicted") for i, c in enumerate(found.candidates, 1)]
            _add(points, notices, ranked, "candidate", "The run", axes)
            if found.incumbent and found.specification.incumbent:
                in_use = [(found.incumbent.composition, _place(found.incumbent, axes), "predicted")]
                _add(points, [], in_use, "incumbent", found.specification.incumbent.alloy, axes)
        return AshbyChart(across, up, points, notices)

    def _axis(self, name: str, temperature: float | None, test_type: str) -> tuple[Axis, Column]:
        from alloyatlas.learning.data.task import default_origin
        from alloyatlas.physics.rules import find_rule

        if rule := find_rule(name):
            return Axis(name, f"{label(name)} ({rule.unit})" if rule.unit else label(name), "computed"), None
        quantities = self.vocabulary().quantities
        quantity, rows = quantities[name], self.store.read(values_of, quantities[name].name)
        origin = default_origin({row.measurement.origin for row in rows})
        test = str(quantities["test_type"].read_level(test_type))
        by_test = quantity.name in BY_TEST_TYPE and test.lower() != "any"
        heat = temperature if quantity.test in _HEATED_TESTS else None

        def comparable(measured: Measurement) -> bool:
            stated = dict(measured.conditions)
            return (
                measured.origin == origin
                and measured.qualifier not in BOUNDS
                and not off_scale(measured, quantity)
                and (not by_test or stated.get("test_type", "tension") == test)
                and (heat is None or abs(float(stated.get("test_temperature", 25)) - heat) <= SAME_TEMPERATURE)
            )

        under = [origin, *([test] if by_test else []), *([] if heat is None else [f"{heat:g} °C"])]
        under += ["any other conditions"] if quantity.test in ("corrosion", "creep") else []
        axis = Axis(quantity.name, quantity.title, ", ".join(under), quantity.log_scale)
        return axis, [row for row in rows if comparable(row.measurement)]

    def _predicted(self, axis: Axis, alloy: str, temperature: float | None, test_type: str) -> float | None:
        """By a stored model, and only within its domain. A chart trains nothing."""
        quantity = self.vocabulary().quantities.find(axis.name)
        if not quantity or axis.under == "computed" or not (model := self.latest_model(axis.name)):
            return None
        settings: dict[str, Level] = {}
        if temperature is not None and quantity.test in _HEATED_TESTS:
            settings["test_temperature"] = temperature
        if quantity.name in BY_TEST_TYPE and test_type.lower() != "any":
            settings["test_type"] = test_type
        (found,) = self.predict(axis.name, alloy, model=model.id, settings=settings)
        return found.value if found.in_domain else None

    def _every_sample(self, axis: Axis) -> list[Sampled]:
        """With two computed axes, each alloy that anything was measured on has a place."""
        rows = self.store.read(measured_alloys)
        values = _computed(axis, [stored_alloy(formula) for _, formula, _ in rows])
        return [Sampled(*row, Measurement(axis.name, v)) for row, v in zip(rows, values, strict=True) if v is not None]


Pair = tuple[Sampled, float | None, float | None]


def _paired(xs: Column, ys: Column) -> list[Pair]:
    """A pair of medians has no `sample`."""
    if xs is None or ys is None:
        across: list[Pair] = [(row, row.measurement.value, None) for row in xs or ()]
        return across or [(row, None, row.measurement.value) for row in ys or ()]
    by_sample, by_alloy = defaultdict(list), defaultdict(list)
    for row in xs:
        by_sample[row.sample].append(row.measurement)
        by_alloy[row.formula].append(row.measurement.value)
    pairs: list[Pair] = [
        (row, other.value, row.measurement.value)
        for row in ys
        for other in by_sample[row.sample]
        if agree(other.conditions, row.measurement.conditions)
    ]
    done, apart = {row.formula for row, *_ in pairs}, defaultdict(list)
    for row in ys:
        if row.formula in by_alloy and row.formula not in done:
            apart[row.formula].append(row)
    return pairs + [
        (rows[0]._replace(sample=""), median(by_alloy[formula]), median(row.measurement.value for row in rows))
        for formula, rows in apart.items()
    ]


def _drawn(
    pairs: Sequence[Pair], across: Axis, up: Axis, published: Collection[str]
) -> tuple[list[Point], list[Notice]]:
    """Pairs come in the order of their samples' ids, which are hashes. So the first few thousand are a fair sample."""
    pairs = sorted(pairs, key=lambda pair: pair[0].collection in published)
    points: dict[object, Point] = {}
    rows: list[Sampled] = []
    for start in range(0, len(pairs), MOST_POINTS):
        placed = _with_formulas(pairs[start : start + MOST_POINTS], across, up)
        points |= _points(placed, published)
        rows += [row for row, *_ in placed]
        if len(points) > MOST_POINTS:
            text = f"Only a fair sample of {MOST_POINTS:,} points is drawn, your own first. A filter shows others."
            return list(points.values())[:MOST_POINTS], [*_caveats(rows), Notice("sampled", text, severity="note")]
    return list(points.values()), list(_caveats(rows))


def _with_formulas(pairs: Sequence[Pair], across: Axis, up: Axis) -> list[tuple[Sampled, float, float]]:
    alloys = [stored_alloy(row.formula) for row, *_ in pairs]
    xs, ys = [a for _, a, _ in pairs], [b for *_, b in pairs]
    xs, ys = _computed(across, alloys) if None in xs else xs, _computed(up, alloys) if None in ys else ys
    return [(row, a, b) for (row, *_), a, b in zip(pairs, xs, ys, strict=True) if a is not None and b is not None]


def _computed(axis: Axis, alloys: Sequence[Composition]) -> list[float | None]:
    """None for an alloy that the formula is not for, or that has an element with no price or density."""
    from alloyatlas.physics.alloys import Alloys
    from alloyatlas.physics.rules import find_rule

    rule = find_rule(axis.name)
    assert rule
    by_system, found = defaultdict(list), dict[Composition, float]()
    for alloy in set(alloys):
        by_system[alloy.elements].append(alloy)
    for some in by_system.values():
        columns = Alloys.of(some)
        try:
            values = rule.compute(columns, {}).tolist()
        except InputError:
            continue
        inside = rule.scope.covers(columns).tolist() if rule.scope else [True] * len(some)
        found |= {alloy: value for alloy, value, holds in zip(some, values, inside, strict=True) if holds}
    return [found.get(alloy) for alloy in alloys]


def _families(alloys: Sequence[Composition]) -> list[str]:
    from alloyatlas.physics.alloys import Alloys

    return list(map(family_name, Alloys.of(alloys).families)) if alloys else []


def _points(pairs: Sequence[tuple[Sampled, float, float]], published: Collection[str]) -> dict[object, Point]:
    """By what tells two points apart."""
    families = _families([stored_alloy(row.formula) for row, *_ in pairs])
    return {
        (row.formula, x, y, row.collection in published): Point(
            row.formula,
            x,
            y,
            family,
            "published" if row.collection in published else "own",
            row.collection if row.sample else "medians over its samples",
        )
        for (row, x, y), family in zip(pairs, families, strict=True)
    }


def _caveats(rows: Sequence[Sampled]) -> Iterator[Notice]:
    return (Notice("data_caveat", text) for text in dict.fromkeys(r.measurement.caveat for r in rows) if text)


def _middle(axis: Axis, column: Column, alloy: Composition) -> float | None:
    from alloyatlas.physics.rules import find_rule

    if find_rule(axis.name):
        return _computed(axis, [alloy])[0]
    return median(row.measurement.value for row in column) if column else None


def _place(candidate: Candidate, axes: Sequence[Axis]) -> list[float | None]:
    """The run's own figure comes first, since it may have prices of its own."""
    figures = candidate.predictions
    values = {figure.quantity or name: figure.value for name, figure in reversed(figures.items())}
    return [values[axis.name] if axis.name in values else _middle(axis, None, candidate.composition) for axis in axes]


def _add(
    points: list[Point],
    notices: list[Notice],
    alloys: Sequence[tuple[Composition, list[float | None], str]],
    kind: str,
    name: str,
    axes: Sequence[Axis],
) -> None:
    """Add those that have both values, and say which value is lacking."""
    for (alloy, (x, y), detail), family in zip(alloys, _families([alloy for alloy, *_ in alloys]), strict=True):
        if x is not None and y is not None:
            points.append(Point(alloy.formula, x, y, family, kind, detail, name if kind == "incumbent" else None))
    for i, axis in enumerate(axes):
        if alloys and all(place[i] is None for _, place, _ in alloys):
            text = f"{name} has no value of {label(axis.name).lower()} for this chart, so it is not drawn."
            notices.append(Notice("not_charted", text, about=axis.name))

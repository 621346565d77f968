"""Whether one training row is near a question in composition, state and conditions together."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from alloyatlas.domain.notice import Notice
from alloyatlas.learning.data.cases import Cases
from alloyatlas.learning.data.flags import Flag
from alloyatlas.learning.data.splits import FEW_GROUPS
from alloyatlas.learning.data.states import GRAIN_SIZE
from alloyatlas.learning.trust.support import Support
from alloyatlas.physics.alloys import Array
from alloyatlas.physics.distances import nearest_alloys, swaps

_STATE_STEPS = {"wrought": 2, "annealed": 2, "aged": 1.5, "stored work": 0.7, "peak temperature": 0.3, "ageing": 0.25}
"""The difference in each column of the state that counts as much as the model's reach in composition."""
_STEPS_IN_RANGE = 3
"""The same for a condition is this part of its range."""
_LOGARITHMIC = ("stress", "molarity", "concentration", "strain_rate", "scan_rate", "load", GRAIN_SIZE)
_UNSTATED = 0.1
"""What a row that does not state a column adds to the squared distance."""
_RADIUS, _QUANTILE = (1.4, 2.5), 0.95
_SAME_ALLOY, _TWIN = 0.5, 1.5
"""At%"""
_KELVIN_BEYOND = 100
_PROBES, _FIRST_ROWS, _PAIRS = 200, 4, 200_000


@dataclass(frozen=True)
class Neighbourhood:
    elements: list[str]
    reach: float
    steps: dict[str, float]
    words: dict[str, list[str]]
    fractions: Array
    levels: Array
    """(rows, `steps` and then the words one-hot), scaled. NaN is "not stated"."""
    test_types: Array
    """Each row's index into the words of `test_type`, or -1."""
    radius: float = 0.0
    """19 in 20 training rows have a row of another alloy this near, and of another lab where there are many."""

    @classmethod
    def fit(cls, cases: Cases, support: Support, conditions: Collection[str], labs: Array) -> Neighbourhood:
        columns, steps = _columns(cases), dict[str, float](_STATE_STEPS)
        for name in support.numbers:
            if name in (*conditions, GRAIN_SIZE) and support.varies(name):
                least = 30.0 if name == "test_temperature" else 0.0
                steps[name] = max(float(np.nanmax(columns[name]) - np.nanmin(columns[name])) / _STEPS_IN_RANGE, least)
        words = {name: seen for name, seen in support.words.items() if name in conditions and len(seen) > 1}
        blank = cls(support.elements, support.reach, steps, words, *np.zeros((3, 0)))
        fractions, levels = cases.fractions_of(support.elements), blank._levels(cases)
        rows = np.unique(np.nan_to_num(np.hstack([fractions, levels]), nan=-9).round(3), axis=0, return_index=True)[1]
        whole = replace(
            blank, fractions=fractions[rows], levels=levels[rows], test_types=blank._test_types(cases)[rows]
        )
        many_labs, nearest = len(set(labs) - {""}) >= FEW_GROUPS, []
        for some in whole._chunks(rows[:: len(rows) // _PROBES + 1]):
            apart = swaps(fractions[some], whole.fractions)
            squares = (apart / whole.reach) ** 2 + whole._unlike(levels[some], whole._all)
            squares[apart <= _SAME_ALLOY] = np.inf
            if many_labs:
                squares[labs[some, None] == labs[rows]] = np.inf
            nearest += squares.min(1).tolist()
        radius = np.quantile(np.sqrt(np.minimum(nearest, 100)), _QUANTILE)
        return replace(whole, radius=float(np.clip(radius, *_RADIUS)))

    def flags(self, cases: Cases, distance: Array) -> Iterator[Flag]:
        """`distance` is to the nearest training alloy, in at%. A case beyond the reach is flagged elsewhere."""
        if not (near := distance <= self.reach).any():
            return
        fractions, levels, types = cases.fractions_of(self.elements), self._levels(cases), self._test_types(cases)
        celsius, allowed = cases.number("test_temperature"), np.where(distance <= _SAME_ALLOY, _TWIN, self.reach)
        # The rows of the nearest alloys clear most cases. Only the others are held against every row.
        apart, rows = nearest_alloys(fractions, self.fractions, _FIRST_ROWS)
        gaps = self._gaps(apart, rows, levels, types)
        joint, nearest, same_test, coldest, hottest = gaps
        unclear = (joint > self.radius) | ((types >= 0) & (same_test > allowed))
        if "test_temperature" in self.steps:
            unclear |= np.isnan(coldest) | (_temperature_flag(celsius, coldest, hottest).excess > 0)
        for some in self._chunks(np.flatnonzero(near & unclear)):
            gaps[:, some] = self._gaps(swaps(fractions[some], self.fractions), self._all, levels[some], types[some])
        untested = near * (types >= 0) * np.maximum(same_test / allowed - 1, 0)

        def other_test(i: int) -> Notice:
            which = "This alloy was" if distance[i] <= _SAME_ALLOY else "The alloys near this one were"
            text = (
                f"{which} never tested in {self.words['test_type'][types[i]]} in the training data. "
                f"The nearest that was differs by {same_test[i]:.0f} at%."
            )
            return Notice("other_test_type", text, about="test_type")

        def unlike(i: int) -> Notice:
            row = int(nearest[i])
            gaps = np.nan_to_num(levels[i] - self.levels[row]) ** 2
            names = [*self.steps, *(name for name, seen in self.words.items() for _ in seen)]
            differs = ", ".join(dict.fromkeys(names[j] for j in np.argsort(-gaps)[:3] if gaps[j] >= gaps.max() / 3))
            apart = swaps(fractions[i, None], self.fractions[row, None]).item()
            text = (
                "No training row is near in composition, state and conditions together. "
                f"The nearest differs by {apart:.0f} at%, and in: {differs}."
            )
            return Notice("no_like_row", text)

        yield Flag(np.minimum(untested, 3), True, other_test)
        if "test_temperature" in self.steps:
            yield _temperature_flag(np.where(near, celsius, np.nan), coldest, hottest)
        yield Flag(near * (untested == 0) * np.maximum(joint / self.radius - 1, 0), True, unlike)

    def _chunks(self, cases: Array) -> list[Array]:
        """Few enough cases at a time to hold each against every row."""
        size = _PAIRS // len(self.levels) + 1
        return [cases[start : start + size] for start in range(0, len(cases), size)]

    def _gaps(self, apart: Array, rows: Array, levels: Array, types: Array) -> Array:
        """(5, cases), among `rows`, which are all of them or else each case's own.

        The joint distance to the nearest row, and that row; the at% to the nearest with the same type of test; and the
        °C of the coldest and the hottest test within the reach, or NaN.
        """
        squares = (apart / self.reach) ** 2 + self._unlike(levels.round(2), rows)
        nearest = np.broadcast_to(rows, squares.shape)[np.arange(len(levels)), squares.argmin(1)]
        same_test = np.where(self.test_types[rows] == types[:, None], apart, 100).min(1)
        celsius = np.where(apart <= self.reach, self._celsius[rows], np.nan)
        tested = np.fmin.reduce(celsius, axis=1), np.fmax.reduce(celsius, axis=1)
        return np.array([np.sqrt(squares.min(1)), nearest, same_test, *tested])

    def _levels(self, cases: Cases) -> Array:
        columns = _columns(cases)
        scaled = [columns.get(name, cases.number(name)) / step for name, step in self.steps.items()]
        for name, seen in self.words.items():
            scaled += [np.where(cases.word(name) == "", np.nan, (cases.word(name) == word) / 2**0.5) for word in seen]
        return np.column_stack(scaled)

    def _test_types(self, cases: Cases) -> Array:
        index = {word: i for i, word in enumerate(self.words.get("test_type", ()))}
        return np.array([index.get(word, -1) for word in cases.word("test_type")])

    def _unlike(self, levels: Array, rows: Array) -> Array:
        """(cases, rows): the squared distance over the columns that both state. `rows` are all, or each case's own."""
        asked, levels = ~np.isnan(levels), np.nan_to_num(levels)
        powers, unstated = self._powers

        def dot(mine: Array, others: Array) -> Array:
            return np.asarray(mine @ others.T if rows.ndim == 1 else np.einsum("ck,crk->cr", mine, others[rows]))

        squares = dot(np.hstack([levels**2, -2 * levels, asked]), powers)
        return np.asarray(np.maximum(squares, 0) + _UNSTATED * np.minimum(dot(1.0 * asked, unstated), 3))

    @cached_property
    def _powers(self) -> tuple[Array, Array]:
        """The rows' stated levels to the powers 0, 1 and 2, side by side; and which levels are not stated."""
        known, levels = ~np.isnan(self.levels), np.nan_to_num(self.levels)
        return np.hstack([known, levels, levels**2]), 1.0 - known

    @property
    def _all(self) -> Array:
        return np.arange(len(self.levels))

    @property
    def _celsius(self) -> Array:
        """Each row's test temperature, where that varies."""
        if "test_temperature" not in self.steps:
            return np.full(len(self.levels), np.nan)
        return self.levels[:, list(self.steps).index("test_temperature")] * self.steps["test_temperature"]


def _temperature_flag(celsius: Array, coldest: Array, hottest: Array) -> Flag:
    """Other alloys' hot tests do not show when this one softens."""

    def notice(i: int) -> Notice:
        tested = f"at {coldest[i]:.0f}" if hottest[i] - coldest[i] < 1 else f"from {coldest[i]:.0f} to {hottest[i]:.0f}"
        text = f"The alloys near this one were tested only {tested} °C in the training data."
        return Notice("other_test_temperature", text, about="test_temperature")

    beyond = np.maximum(coldest - celsius, celsius - hottest)
    return Flag(np.fmax(beyond / _KELVIN_BEYOND - 1, 0), True, notice)


def _columns(cases: Cases) -> dict[str, Array]:
    logs = {name: np.log(np.maximum(cases.numbers[name], 1e-12)) for name in _LOGARITHMIC if name in cases.numbers}
    return {**cases.numbers, **logs, **cases.state, "stored work": np.sqrt(cases.state["stored work"])}

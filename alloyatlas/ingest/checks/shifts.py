"""Rows whose values have slipped into the next column.

A graph does not keep the order of a table's columns. So the test is whether a record's numbers, given to other columns
of its collection, would be far likelier than where they stand. Medians keep slipped rows from hiding each other.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.formula import read_formula
from alloyatlas.domain.record import Record
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.ingest.checks.doubts import Doubt

LEAST_ROWS = 5
MISFIT = 3.5
"""Robust deviations from its column's median, on a log scale, at which a value does not belong there."""
FIT = 2.5
GAIN, GAIN_OF_ELEMENTS = 5.5, 16.0
"""The natural log of how much likelier the row must become."""

_LEAST_SPREAD = 0.1
"""Decades. A column of nearly one value does not make every other value a misfit."""
_WRONG_SIGN = 2.0
"""Decades that a value counts as away from a column that never has its sign."""
_SOME = 0.2
_MOST_COLUMNS = 100

Array = NDArray[np.float64]
Field = tuple[str, str]
"""A quantity, and the kind of test where that gives it a column of its own."""


def shifted_rows(records: Sequence[Record], vocabulary: Vocabulary, first: int) -> Iterator[Doubt]:
    """Records are compared within their collection and, as strength falls steeply with heat, their 200 °C band."""
    groups: dict[object, dict[int, dict[Field, float]]] = defaultdict(dict)
    for index, record in enumerate(records):
        numbers = {(name, ""): level for name, level in record.settings if not isinstance(level, str)}
        hottest = 0.0
        for measured in record.measurements:
            stated = dict(measured.conditions)
            hottest = max(hottest, float(stated.get("test_temperature", 0)))
            if measured.origin == record.origin:
                mode = "compression" if stated.get("test_type") == "compression" else ""
                numbers.setdefault((measured.quantity, mode), measured.value)
        groups[record.collection, max(0, round(hottest / 200 - 0.6))][index] = numbers
    for rows in groups.values():
        if len(rows) >= LEAST_ROWS and max(rows) >= first:
            yield from _shifted(rows, vocabulary, first)
    families: dict[object, dict[int, dict[str, float]]] = defaultdict(dict)
    checked = {record.collection for record in records[first:]}
    for index, record in enumerate(records):
        # A formula has no columns to slip between, and the check of names holds any columns to it.
        if record.collection in checked and not record.structure and not (record.name and _is_formula(record.name)):
            amounts = record.composition.at_percent
            if (record.composition_as_written or "").endswith("(wt%)"):
                amounts = record.composition.wt_percent
            families[record.collection, max(amounts, key=amounts.__getitem__)][index] = amounts
    for alloys in families.values():
        if len(alloys) >= 2 * LEAST_ROWS and max(alloys) >= first:
            yield from _shifted_elements(alloys, first)


@lru_cache(maxsize=4096)
def _is_formula(name: str) -> bool:
    try:
        return len(read_formula(name).composition.elements) > 1
    except InputError:
        return False


@dataclass(frozen=True)
class _Columns:
    """What is usual in each column, from a table of shape (rows, columns) with NaN for its blanks."""

    centre: Array
    spread: Array
    negative: Array
    """The share of its values that are below zero."""
    filled: Array

    @classmethod
    def from_table(cls, table: Array) -> _Columns:
        sizes, present = np.log10(np.abs(table)), ~np.isnan(table)
        centre = np.nanmedian(sizes, 0)
        spread = np.maximum(1.4826 * np.nanmedian(np.abs(sizes - centre), 0), _LEAST_SPREAD)
        return cls(centre, spread, (table < 0).sum(0) / present.sum(0), (present.sum(0) + 0.5) / (len(table) + 1))

    def misfit(self, values: Array) -> Array:
        """In deviations. The last axis of `values` is broadcast over the columns."""
        away = np.log10(np.abs(values)) - self.centre
        # A potential passes through zero, so that only a very small one is a surprise.
        away = np.where(self.negative > _SOME, np.maximum(away, np.maximum(-away - 1, 0)), np.abs(away))
        return (away + np.where((values < 0) & (self.negative <= _SOME), _WRONG_SIGN, 0)) / self.spread

    def cost(self, misfit: Array) -> Array:
        """Minus the log likelihood of a value in each column, against that column being blank. Tails are heavy."""
        return 5 * np.log1p(misfit**2 / 9) + np.log(self.spread) - np.log(self.filled / (1 - self.filled))


class _Move(NamedTuple):
    """A row's best other arrangement, by the value that gains most from it."""

    row: int
    stands: int
    fits: int
    gain: float
    misfit: float


def _moves(table: Array, columns: _Columns, suspects: NDArray[np.bool_], allowed: NDArray[np.bool_]) -> Iterator[_Move]:
    """`suspects` marks cells, and `allowed[a, b]` says whether a value under `a` could belong under `b`."""
    for row in np.flatnonzero(suspects.any(1)):
        held = np.flatnonzero(~np.isnan(table[row]))
        own, misfit = np.arange(len(held)), columns.misfit(table[row, held, None])
        cost, movable = columns.cost(misfit), (misfit <= FIT) & allowed[held]
        movable[own, held] = True
        if not (movable & (cost < cost[own, held, None])).any():
            continue  # No value gains by a move. That settles most rows, without the half second of importing SciPy.
        from scipy.optimize import linear_sum_assignment

        _, best = linear_sum_assignment(np.where(movable, cost, 1e6))
        gains = cost[own, held] - cost[own, best]
        most = int(np.argmax(gains))
        yield _Move(int(row), held[most], best[most], gains.sum(), misfit[most, held[most]])


def _shifted(rows: dict[int, dict[Field, float]], vocabulary: Vocabulary, first: int) -> Iterator[Doubt]:
    counts = Counter(field for numbers in rows.values() for field, value in numbers.items() if value)
    least = min(max(3, len(rows) // 10), 20)
    fields = sorted(f for f, count in counts.items() if count >= least and vocabulary.quantities[f[0]].unit != "z")
    if not 2 <= len(fields) <= _MOST_COLUMNS:
        return
    table = np.array([[numbers.get(field) or np.nan for field in fields] for numbers in rows.values()])
    columns, indices, present = _Columns.from_table(table), list(rows), ~np.isnan(table)
    # A value can belong only in a column that is usually filled together with its own.
    together = (present.T.astype(float) @ present) / present.sum(0)[:, None] >= 0.4
    suspects = (columns.misfit(table) > MISFIT) & (np.array(indices) >= first)[:, None]
    for move in _moves(table, columns, suspects, together):
        if move.gain >= GAIN and move.misfit > MISFIT:
            stands, fits = (vocabulary.quantities[fields[column][0]] for column in (move.stands, move.fits))
            value = table[move.row, move.stands]
            message = (
                f"{stands.name} of {stands.format(value)} is unlike the rest of its collection, and like its "
                f"{fits.name}. The row's values may have slipped into the next column. Compare it with its source."
            )
            yield Doubt(indices[move.row], "shifted", message, stands.name, f"{value:g}")


def _shifted_elements(alloys: dict[int, dict[str, float]], first: int) -> Iterator[Doubt]:
    """Alloy design tries unusual amounts on purpose, so more evidence is asked of a composition."""
    symbols, indices = sorted(set().union(*alloys.values())), list(alloys)
    table = np.array([[amounts.get(symbol, np.nan) for symbol in symbols] for amounts in alloys.values()])
    columns = _Columns.from_table(table)
    suspects = ~np.isnan(table) & ((columns.filled < 0.1) | (columns.misfit(table) > MISFIT))
    suspects[np.array(indices) < first] = False
    for move in _moves(table, columns, suspects, np.ones((len(symbols),) * 2, bool)):
        if move.gain >= GAIN_OF_ELEMENTS:
            symbol, meant, amount = symbols[move.stands], symbols[move.fits], table[move.row, move.stands]
            message = (
                f"{amount:.3g} % of {symbol} is unlike the similar alloys of its collection, and like their {meant}. "
                "The row's amounts may have slipped into the next column. Compare it with its source."
            )
            yield Doubt(indices[move.row], "shifted", message, symbol, f"{amount:.3g}")

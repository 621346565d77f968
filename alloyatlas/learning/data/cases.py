"""What a model is asked about: alloys with their routes, settings and test conditions, as columns."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alloyatlas.domain.composition import Composition
from alloyatlas.domain.errors import ModelError
from alloyatlas.domain.notice import Notice
from alloyatlas.domain.processing import Route, step_settings
from alloyatlas.domain.quantity import Level
from alloyatlas.domain.structure import Structure
from alloyatlas.domain.text import key
from alloyatlas.domain.vocabulary import Glossary, Term
from alloyatlas.physics.alloys import Alloys, Array
from alloyatlas.physics.solutions import nacl_molarity, nacl_wt_percent
from alloyatlas.physics.state import Lineages, state_after


class Case(NamedTuple):
    composition: Composition
    route: Route
    levels: Mapping[str, Level]
    """Settings and test conditions."""
    structure: Structure | None = None
    notices: tuple[Notice, ...] = ()
    """On how it was read."""


@dataclass(frozen=True)
class Cases(Alloys):
    routes: tuple[Lineages, ...]
    route_of: Array
    """Each case's index into `routes`."""
    numbers: dict[str, Array]
    """Numeric settings, conditions, and the temperatures and times of steps. NaN is "not stated"."""
    words: dict[str, Array]
    """Settings and conditions that are words, each in one spelling. Empty is "not stated"."""
    structures: Array | None = None
    """Each case's `Structure` or None, where any has one. Only the models of structures look at these."""

    @classmethod
    def from_rows(cls, rows: Sequence[Case], processes: Glossary[Term]) -> Cases:
        elements = tuple(sorted({symbol for row in rows for symbol in row.composition.elements}))
        column = {symbol: i for i, symbol in enumerate(elements)}
        fractions = np.zeros((len(rows), len(elements)))
        fractions[
            np.repeat(np.arange(len(rows)), [len(row.composition.elements) for row in rows]),
            [column[symbol] for row in rows for symbol in row.composition.elements],
        ] = [amount / 100 for row in rows for amount in row.composition.amounts]
        names: dict[tuple[str, ...], int] = {}
        seen: dict[Route, tuple[int, dict[str, float]]] = {}
        route_of = np.zeros(len(rows), int)
        numbers: dict[str, Array] = {}
        words: dict[str, Array] = {}
        spellings: dict[str, str] = {}
        for i, row in enumerate(rows):
            if row.route not in seen:
                index = names.setdefault(tuple(step.process for step in row.route), len(names))
                seen[row.route] = index, step_settings(row.route)
            route_of[i], held = seen[row.route]
            for name, level in {**row.levels, **held}.items():
                columns, blank = (words, "") if isinstance(level, str) else (numbers, np.nan)
                if name not in columns:
                    columns[name] = np.full(len(rows), blank, object if columns is words else float)
                columns[name][i] = spellings.setdefault(key(level), level) if isinstance(level, str) else level
        routes = tuple(tuple(processes.lineage(name) for name in route) for route in names)
        structures = np.fromiter((row.structure for row in rows), object) if any(r.structure for r in rows) else None
        return cls(elements, fractions, routes, route_of, numbers, words, structures)

    def take(self, rows: Array | slice) -> Cases:
        return Cases(
            self.elements,
            self.fractions[rows],
            self.routes,
            self.route_of[rows],
            {name: values[rows] for name, values in self.numbers.items()},
            {name: values[rows] for name, values in self.words.items()},
            None if self.structures is None else self.structures[rows],
        )

    def require_structures(self) -> list[Structure]:
        if self.structures is None or not all(self.structures):
            raise ModelError("This model needs a crystal structure. Without one, use ecnet-lattice or auto.")
        return list(self.structures)

    def without(self, names: Collection[str]) -> Cases:
        numbers, words = ({n: v for n, v in part.items() if n not in names} for part in (self.numbers, self.words))
        return replace(self, numbers=numbers, words=words)

    def with_salt_as(self, scale: str) -> Cases:
        """With the strength of NaCl solutions on one scale, `molarity` or `concentration`."""
        other, convert = ("concentration", nacl_molarity) if scale == "molarity" else ("molarity", nacl_wt_percent)
        moved = np.isfinite(self.number(other)) & np.isnan(self.number(scale))
        moved[moved] = [key(word) in ("nacl", "") for word in self.word("electrolyte")[moved]]
        if not moved.any():
            return self
        strength = np.where(moved, convert(self.number(other)), self.number(scale))
        return replace(
            self, numbers=self.numbers | {scale: strength, other: np.where(moved, np.nan, self.number(other))}
        )

    def with_numbers(self, numbers: Mapping[str, Array]) -> Cases:
        return replace(self, numbers={**self.numbers, **numbers})

    def with_word(self, name: str, default: str) -> Cases:
        """With a word for the cases that state none."""
        return replace(self, words=self.words | {name: np.where(self.word(name) == "", default, self.word(name))})

    def without_families(self) -> Cases:
        """Each step under its own name only, so that one difference between two routes counts once."""
        return replace(self, routes=tuple(tuple(lineage[:1] for lineage in route) for route in self.routes))

    def number(self, name: str) -> Array:
        return self.numbers[name] if name in self.numbers else np.full(len(self), np.nan)

    def word(self, name: str) -> Array:
        return self.words[name] if name in self.words else np.full(len(self), "", object)

    def processes(self, names: Sequence[str]) -> Array:
        """(cases, names): whether each case's route has that process, or one of its family."""
        used = [{name for lineage in route for name in lineage} for route in self.routes]
        table = np.array([[name in route for name in names] for route in used], bool)
        return table.reshape(len(used), len(names))[self.route_of]

    @cached_property
    def state(self) -> Mapping[str, Array]:
        """The columns of the state that each route leaves. NaN for a case with no route."""
        state, routed = state_after(self, self.routes, self.route_of, self.numbers), self.routed
        return {name: np.where(routed, column, np.nan) for name, column in state.columns().items()}

    @property
    def routed(self) -> Array:
        """Whether each case has a route."""
        return np.array([bool(route) for route in self.routes])[self.route_of]

    @property
    def present_processes(self) -> list[str]:
        return sorted({name for i in np.unique(self.route_of) for lineage in self.routes[i] for name in lineage})

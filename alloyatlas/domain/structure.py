"""A periodic crystal structure, with every site fully occupied."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from alloyatlas.domain.composition import Composition

LATTICES = ("fcc", "bcc", "hcp")

CELL_QUANTITIES = frozenset({"cell_moment"})
"""Those that grow with the cell. Their values carry the condition `cell_atoms`."""


@dataclass(frozen=True)
class Structure:
    symbols: tuple[str, ...]
    cell: tuple[float, ...]
    """The three lattice vectors, end to end, in Å."""
    positions: tuple[float, ...] = field(repr=False)
    """x, y and z of each atom, in Å."""

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def id(self) -> str:
        """From the content, to 10⁻⁶ Å. Stored graphs depend on this recipe."""
        numbers = [round(number * 1e6) for number in (*self.cell, *self.positions)]
        return hashlib.sha256(ascii((self.symbols, numbers)).encode()).hexdigest()[:16]

    @cached_property
    def composition(self) -> Composition:
        return Composition.from_amounts(Counter(self.symbols))

    @property
    def formula(self) -> str:
        """The atoms of the cell: `Fe12Ni4`."""
        return "".join(f"{symbol}{count}" for symbol, count in sorted(Counter(self.symbols).items()))

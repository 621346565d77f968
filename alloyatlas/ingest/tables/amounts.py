"""A composition from a row's element columns, with its balance, limits and ranges."""

from __future__ import annotations

import re
from collections.abc import Sequence

from alloyatlas.domain.composition import ATOMIC_MASS, TOTAL_TOLERANCE, Basis, Composition, stated_basis
from alloyatlas.domain.errors import FormulaError, InputError
from alloyatlas.domain.text import quoted
from alloyatlas.domain.values import is_plain, read_value
from alloyatlas.ingest.tables.cells import RowNotes, mark_of
from alloyatlas.ingest.tables.columns import Column

WARN_GAP = 0.5
_BALANCE = re.compile(r"bal\.?|balance|rem\.?|remainder|rest|base|余量", re.IGNORECASE)


def read_amounts(
    cells: Sequence[tuple[Column, str]], basis: Basis | None, balance: str | None, ratios: bool, notes: RowNotes
) -> tuple[Composition, str | None] | None:
    """The composition, and the cells as written unless they are plain at%. None after an error."""
    amounts: dict[str, float] = {}
    balances, plain, errors = set(), True, notes.errors
    for column, cell in cells:
        try:
            if is_plain(cell, column.mark) and cell[0] != "-" and column.unit != "ppm":
                amounts[column.element] = float(cell)
            elif cell[0].isalpha() and _BALANCE.fullmatch(cell):
                balances.add(column.element)
            elif value := read_value(cell, mark_of(column, cell)):
                amount = value.number
                if value.unit not in ("", "%"):
                    basis = _basis_with(value.unit, basis)
                if "ppm" in (value.unit.lower()[-3:], column.unit):
                    amount, basis = amount / 1e4, _basis_with("ppm", basis)
                if amount < 0 or value.qualifier in (">", ">="):
                    raise InputError("An amount must be a number from 0 up, an upper limit, a range or Bal.")
                if value.qualifier in ("<", "<="):
                    amount = 0
                    notes.warn(f"{column.element} is given as a limit, and is read as 0.", column, cell)
                elif value.qualifier == "range":
                    notes.warn(
                        f"{column.element} is given as a range, and is read as its middle, {amount:g}.", column, cell
                    )
                plain = plain and value[1:3] == (None, None)
                amounts[column.element] = amount
            elif cell[0].isalpha() or cell == "?":
                notes.warn(f"The amount of {column.element} is not known, and is read as 0.", column, cell)
        except InputError as error:
            notes.fail(str(error), column, cell)
    if notes.errors > errors:
        return None
    if balance and not balances and balance not in amounts:
        balances = {balance}
    total = sum(amounts.values())
    try:
        if basis is None:
            raise FormulaError("The row does not say whether its amounts are at% or wt%. Give --basis.")
        if len(balances) > 1 or (balances and total >= 100) or not balances <= ATOMIC_MASS.keys():
            raise FormulaError(f"One element can be the balance, with the others under 100; they total {total:g}.")
        if balances:
            amounts[min(balances)] = 100 - total
        elif not ratios:
            _check_total(total, cells, notes)
        composition = Composition.from_amounts(amounts, basis)
    except FormulaError as error:
        notes.fail(str(error), _span(cells), f"{total:g}")
        return None
    if plain and basis == "at" and not balances and abs(total - 100) < 1e-3:
        return composition, None
    return composition, "; ".join(f"{column.element} {cell}" for column, cell in cells if cell != "0") + f" ({basis}%)"


def _span(cells: Sequence[tuple[Column, str]]) -> str:
    return " to ".join(dict.fromkeys([cells[0][0].header, cells[-1][0].header]))


def _basis_with(unit: str, basis: Basis | None) -> Basis:
    """The row's basis, given that one of its cells has this unit. Parts per million are by weight."""
    own = "wt" if unit.lower() in ("ppm", "wppm") else stated_basis(unit)
    if own is None or (basis and own != basis):
        raise InputError(f"The unit {quoted(unit)} does not fit a composition in {basis or 'at% or wt'}%.")
    return own


def _check_total(total: float, cells: Sequence[tuple[Column, str]], notes: RowNotes) -> None:
    gap = round(abs(total - 100), 9)
    if gap > TOTAL_TOLERANCE:
        fix = "add ratios = true to a mapping file if they are fractions or ratios" if total < 12 else "mend them"
        raise FormulaError(f"The elements total {total:g}, not 100. Write Bal. for the balance element, or {fix}.")
    if gap > WARN_GAP:
        notes.warn(f"The elements total {total:g}, and are scaled to 100.", _span(cells), f"{total:g}")

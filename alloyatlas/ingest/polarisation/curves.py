"""Gamry DTA files, Nova exports and other tables of potential and current."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import takewhile, zip_longest
from pathlib import Path

import numpy as np

from alloyatlas.domain.electrodes import find_electrode
from alloyatlas.domain.errors import InputError, UnitError
from alloyatlas.domain.polarisation import Series
from alloyatlas.domain.text import is_blank, quoted, tidy
from alloyatlas.domain.units import convert, convertible
from alloyatlas.domain.values import DecimalMark, decimal_marks, read_value
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.ingest.tables.grids import Grid, Line, Number, read_grids
from alloyatlas.ingest.tables.headings import is_unit_cell, read_heading

MAX_POINTS = 200_000
DENSITY = "µA/cm²"

_NUMBER = re.compile(r"[-+−–]?(?:\d[\d.,']{0,40}|[.,]\d{1,40})(?:e[-+−]?\d{1,3})?", re.IGNORECASE)
_POTENTIAL = re.compile(r"potential|voltage|电位|^<?(?:e|e ?we|u|v|vf|volts?)>?$", re.IGNORECASE)
_CURRENT = re.compile(r"current(?! range)|电流|^<?(?:i|j|im|amps?)>?$", re.IGNORECASE)
_SECOND_BEST = re.compile(r"applied|control|set|counter|\bCE\b", re.IGNORECASE)
_LOGARITHM = re.compile(r"(?<![a-z])(?:(ln)|log ?(?:10)?|lg)(?=[ij]\b|[^a-z])[ _]?", re.IGNORECASE)
_VERSUS = re.compile(r"[ ,_]*(?<![a-z])(?:vs\.?|versus)[ _]?((?:[^()\[\]/]|/(?!m?V\b)|\((?!m?V\))[^()]*\))*)", re.I)
_AREA = re.compile(r"\barea\b[ ,;:=]*(?:[(\[/] ?(?P<before>[cm]?m\^?2)[)\]]?)?[ ,;:=]*(?P<value>\d.*)", re.I)
_SPACES = re.compile(r"(?<!vs)(?<!vs\.)(?<!log) +(?![ (\[/]|vs|applied|density)(?![^(\[]*[)\]])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Curve:
    potential: Series
    """In mV, in the order measured."""
    current: Series
    """In µA, or in µA/cm² if `per_area`. Signs are as the file has them."""
    per_area: bool
    area: float | None = None
    """In cm², as the file states it."""
    default_area: bool = False
    """Whether `area` is what the instrument writes when nobody enters one."""
    reference: str | None = None
    scan_rate: float | None = None


@dataclass(frozen=True)
class _Column:
    index: int
    heading: str
    name: str
    unit: str | None
    reference: str | None = None
    base: float | None = None
    """Of the logarithm, if the column holds one."""

    @property
    def per_area(self) -> bool:
        return convertible(self.unit or "", DENSITY)


def read_curve(path: Path, potential_unit: str | None = None, current_unit: str | None = None) -> Curve:
    """The units are for columns whose headings give none. They are never guessed."""
    grids = [grid for grid in read_grids(path, _recognised) if grid.lines and not grid.hidden]
    if not grids:
        raise InputError(f"{path.name} is empty.")
    if len(grids) > 1:
        raise InputError(f"{path.name} has {len(grids)} sheets with data. Keep one curve to a file.")
    lines = grids[0].lines
    if len(lines) > MAX_POINTS:
        raise InputError(f"A curve may have {MAX_POINTS:,} points; {path.name} has more.")
    if lines[0].cells[0].upper() == "EXPLAIN":
        return _gamry(grids[0], potential_unit, current_unit)
    if not any(_is_data(line.cells) for line in lines):  # separated by spaces
        lines = [Line(number, _SPACES.split(" ".join(cells).lstrip("# "))) for number, cells in lines]
    return _table(replace(grids[0], lines=lines), potential_unit, current_unit)


def _is_data(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= max(2, sum(map(bool, cells)) / 2)


def _recognised(cells: list[str]) -> int:
    """The separator is the one that leaves whole numbers side by side."""
    return int(_is_data(cells) and not any(re.search(r"\d(?:[\t;|][-+\d]| +[-+]?\d+$)", cell) for cell in cells))


def _gamry(grid: Grid, potential_unit: str | None, current_unit: str | None) -> Curve:
    lines = grid.lines
    # The open-circuit record, OCVCURVE, comes first and is not the scan.
    start = next((i for i, line in enumerate(lines) if re.fullmatch(r"CURVE\d*", line.cells[0], re.I)), None)
    if start is None:
        raise InputError("This Gamry file has no CURVE table, so it is not a polarisation scan.")
    scan = list(takewhile(lambda line: not line.cells[0], lines[start + 1 :]))
    stated = {cells[0].upper(): cells[2].replace(",", ".") for _, cells in lines[:start] if len(cells) > 2}
    numbers = {name: read_value(stated.get(name, ""), ".") for name in ("AREA", "SCANRATE", "SCANFWD")}
    area, rate = numbers["AREA"], numbers["SCANRATE"] or numbers["SCANFWD"]
    return replace(
        _table(replace(grid, lines=scan), potential_unit, current_unit),
        area=area.number if area else None,
        default_area=bool(area and area.number == 1),
        scan_rate=rate.number if rate else None,
    )


def _table(grid: Grid, potential_unit: str | None, current_unit: str | None) -> Curve:
    lines = grid.lines
    first = next((i for i in range(len(lines) - 2) if all(_is_data(line.cells) for line in lines[i : i + 3])), None)
    if first is None:
        raise InputError("The file has no table of potentials and currents.")
    above, rows = lines[:first], lines[first:]
    columns = _header(above)
    if columns is None:
        if len(rows[0].cells) != 2 or not (potential_unit and current_unit):
            raise InputError(
                "No headings name the potential and the current. Head the columns like E (V) and I (A) or, "
                "for two bare columns in that order, give --potential-unit and --current-unit."
            )
        columns = [_Column(0, "column 1", "E", None), _Column(1, "column 2", "I", None)]
    potential = _with_unit(_one(columns, _POTENTIAL, "potential"), potential_unit, ("mV",), "--potential-unit")
    current = _with_unit(_one(columns, _CURRENT, "current"), current_unit, ("µA", DENSITY), "--current-unit")
    if len(rows[0].cells) > len(columns) + 1:
        raise InputError(f"Row {rows[0].number} has more cells than the header. Do commas mark its decimals too?")
    if len(rows[-1].cells) < len(rows[-2].cells):  # A scan that was stopped can end in the middle of a number.
        rows = rows[:-1]
    volts, amps = _numbers(rows, (potential, current), grid.separator).T
    if current.base:
        if np.abs(amps).max() > 50:
            raise InputError(f"{quoted(current.heading)} is headed as a logarithm, but does not hold one.")
        amps = current.base**amps
    preamble = [tidy(" ".join(line.cells))[:300] for line in above]
    named = [find_electrode(text) for text in preamble if re.search("reference", text, re.IGNORECASE)]
    return Curve(
        volts * convert(1, potential.unit or "", "mV"),
        amps * convert(1, current.unit or "", DENSITY if current.per_area else "µA"),
        current.per_area,
        _stated_area(preamble),
        reference=potential.reference or next(filter(None, named), None),
    )


def _header(above: list[Line]) -> list[_Column] | None:
    """The columns of the lowest line that names a potential and a current, with any row of units below it."""
    for at in reversed(range(max(0, len(above) - 10), len(above))):
        below = above[at + 1].cells if at + 1 < len(above) else []
        units = below if any(is_unit_cell(cell[:100]) for cell in below if cell) else []
        headings = [
            f"{name} ({unit.strip('()[]')})" if unit.strip("-") and unit not in name else name
            for name, unit in zip_longest(above[at].cells, units, fillvalue="")
        ]
        columns = [_column(index, heading[:200]) for index, heading in enumerate(headings)]
        found = [{c.index for c in columns if pattern.search(c.name)} for pattern in (_POTENTIAL, _CURRENT)]
        if all(found) and len(found[0] | found[1]) > 1:
            return columns
    return None


def _column(index: int, written: str) -> _Column:
    text, base = tidy(written).lstrip("#% "), None
    if logarithm := _LOGARITHM.search(text):
        base, text = np.e if logarithm[1] else 10.0, _LOGARITHM.sub("", text)
    text = re.sub(r"\||\babs\b ?", "", text, flags=re.IGNORECASE)
    text = re.sub(r"^[(\[]([^()]*(?:\([^()]*\))?)[)\]]", r"\1", text)  # log(i/A), abs(I) (A)
    versus = _VERSUS.search(text)
    heading = read_heading(_VERSUS.sub(" ", text), Vocabulary.from_entries())
    named = versus[1].strip() if versus else str(heading.conditions.get("reference_electrode", ""))
    reference = None if re.fullmatch(r"(?:ref(?:erence)?|re)?\.?", named, re.I) else find_electrode(named) or named
    name = re.sub(r"\b(?:10|1e)\b.*", "", heading.name) if heading.unit else heading.name
    if heading.unit is None and (bracket := re.fullmatch(r"(.+?) ?[(\[]([^()\[\]]+)[)\]]", name)):
        name, heading.unit = bracket[1], bracket[2]
    # A scale such as "I ×10³ (A)" can mean either way, so it makes the unit unreadable.
    scaled = re.search(r"[x×*] ?10|1e-?\d", heading.name, re.IGNORECASE)
    return _Column(index, written, name, text if scaled else heading.unit, reference, base)


def _one(columns: list[_Column], pattern: re.Pattern[str], kind: str) -> _Column:
    """Measured before applied, signed before logarithmic, and a density before a current that needs an area."""

    def rank(column: _Column) -> tuple[bool, ...]:
        return column.unit is None, bool(_SECOND_BEST.search(column.name)), bool(column.base), not column.per_area

    best, *others = sorted((column for column in columns if pattern.search(column.name)), key=rank)
    if others and rank(others[0]) == rank(best):
        raise InputError(f"{quoted(best.heading)} and {quoted(others[0].heading)} could each be the {kind}. Keep one.")
    return best


def _with_unit(column: _Column, given: str | None, targets: tuple[str, ...], option: str) -> _Column:
    unit = column.unit or given
    if unit is None:
        raise UnitError(f"{quoted(column.heading)} has no unit. Put it in the heading, or give {option}.")
    target = next((target for target in targets if convertible(unit, target)), None)
    if target is None:
        raise UnitError(f"The unit {quoted(unit)} of {quoted(column.heading)} is not one like {' or '.join(targets)}.")
    if given and not (convertible(given, target) and convert(1, given, target) == convert(1, unit, target)):
        raise UnitError(f"{quoted(column.heading)} is in {unit}, but {option} says {given}. Mend one of the two.")
    if "density" in column.name.lower() and target != DENSITY:
        raise UnitError(f"{quoted(column.heading)} is a density, but {unit} is not per area. Mend the heading.")
    return replace(column, unit=unit)


def _numbers(rows: list[Line], columns: tuple[_Column, _Column], separator: str | None) -> Series:
    """One (potential, current) pair to a row. Remarks, repeated headers and rows with a gap are passed over."""
    pairs = [
        (number, [cells[column.index] for column in columns])
        for number, cells in rows
        if len(cells) > max(column.index for column in columns)
    ]
    pairs = [
        (number, pair)
        for number, pair in pairs
        if any(map(_NUMBER.fullmatch, pair)) and not any(is_blank(cell) or cell[0].isalpha() for cell in pair[:1])
        if not is_blank(pair[1])
    ]
    marks = decimal_marks(cell for _, pair in pairs for cell in pair if not isinstance(cell, Number))
    mark: DecimalMark | None = min(marks) if len(marks) == 1 else "?" if marks or separator == ";" else None
    points = []
    for number, pair in pairs:
        try:
            values = [read_value(cell, "." if isinstance(cell, Number) else mark) for cell in pair]
        except InputError as error:
            raise InputError(f"Row {number}: {error}") from None
        if any(value is None or value.unit or value.qualifier for value in values):
            raise InputError(f"Row {number}: {quoted(' and '.join(pair))} are not two plain numbers.")
        points.append([value.number for value in values if value])
    if not points:
        raise InputError("The columns of potential and current hold no numbers.")
    return np.array(points)


def _stated_area(preamble: list[str]) -> float | None:
    for found in filter(None, map(_AREA.search, preamble)):
        try:
            value = read_value(found["value"].rstrip(" ,;"))
            area = value and convert(value.number, value.unit or found["before"] or "", "cm²")
        except InputError:
            continue
        # EC-Lab writes 0.001 cm² when nobody enters an area.
        return None if area == 0.001 else area
    return None

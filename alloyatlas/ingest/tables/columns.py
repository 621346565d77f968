"""Columns, and which quantity each one holds."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from alloyatlas.domain.errors import InputError, UnitError
from alloyatlas.domain.processing import step_quantity
from alloyatlas.domain.quantity import TEXT, Z_SCORE, Level, Quantity, Role, z_score_quantity
from alloyatlas.domain.record import Origin
from alloyatlas.domain.text import key, slug
from alloyatlas.domain.units import convertible, is_unit
from alloyatlas.domain.values import DecimalMark, Value, read_value
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.ingest.tables.headings import Heading, read_heading, take_qualifiers
from alloyatlas.ingest.tables.mapping import ColumnRule, mapping_line

_SAMPLED = 2000
_LOG_SPAN = 1000
_ROLE_PREFIX = re.compile(r"(setting|condition|measurement): *", re.IGNORECASE)
_NUMBERING = re.compile(r"[ _]*#? ?\d{1,3}$")
_MAYBE_SET = re.compile(r"time|duration|pressure|.*(speed|power|(feed|flow)_rate|(hold|holding|dwell|exposure)_time)")
_HARDNESS_SCALES = re.compile(r"HR[A-F]|HBW?|HK", re.IGNORECASE)


@dataclass(eq=False)
class Column:
    index: int
    header: str
    group: str
    cells: list[str] = field(repr=False)
    """Without the empty ones."""
    role: str = "ignore"
    """A field of `headings.FIELDS`, a quantity's role, or element, step, spread, caveat or ignore."""
    why: str = ""
    """Why it is ignored."""
    rank: int = 0
    mark: DecimalMark | None = None
    element: str = ""
    quantity: Quantity | None = None
    unit: str | None = None
    new: bool = False
    origin: Origin | None = None
    conditions: dict[str, Level] = field(default_factory=dict)
    owner: Column | None = None
    """The measurement column that this one is about, if it is about one only."""

    def describe(self) -> str:
        if self.role == "ignore":
            return f"ignored: {self.why}"
        if self.role == "element":
            return f"{'its element' if self.element in self.header else self.element}, in {self.unit}"
        about = f" of {self.owner.header!r}" if self.owner else ""
        if not self.quantity or self.role == "spread":
            return self.role.replace("_", " ").replace("spread", "uncertainty").replace("owned ", "") + about
        quantity = self.quantity
        parts = [f"{'new ' * self.new}{quantity.role} {quantity.name}{about}"]
        if quantity.unit not in ("", TEXT):
            parts.append(
                f"in {quantity.unit}" if self.unit in (None, quantity.unit) else f"{self.unit} to {quantity.unit}"
            )
        parts += [f"{name} {level}" for name, level in self.conditions.items()]
        return ", ".join(
            parts + ["computed"] * (self.origin == "computed") + ["on a log scale"] * (self.new and quantity.log_scale)
        )


class QuantityReader:
    """Classifies the columns of one table from left to right, adding the quantities that they introduce."""

    def __init__(self, vocabulary: Vocabulary, collection: str, *, questions: bool) -> None:
        self.vocabulary, self._collection, self._questions = vocabulary, collection, questions
        self._measured: dict[str, Column] = {}
        self._last: Column | None = None

    def classify(self, column: Column, rule: ColumnRule | None) -> None:
        text, role = column.header, rule.role if rule else None
        if not rule and re.match(r"predict", text, re.IGNORECASE):
            column.why = "predictions are never measurements"
            return
        if not rule and re.fullmatch(r"charge [A-Z][a-z]? \(g\)", text):
            column.why = "it is a lab sheet's charge mass"
            return
        owner, colon, rest = text.partition(":")
        if colon and key(owner) in self._measured:  # "hardness: load (kgf)"
            column.owner, text, role = self._measured[key(owner)], rest.strip(), "condition"
            if key(text) in ("origin", "caveat"):
                column.role = f"owned {key(text)}"
                return
        elif prefix := _ROLE_PREFIX.match(text):
            text, role = text[prefix.end() :], prefix[1].lower()  # type: ignore[assignment]
        heading = read_heading(text, self.vocabulary)
        if column.group:
            self._add_group(heading, column.group)
        if rule:
            heading = replace(
                heading,
                name=rule.quantity or heading.name,
                unit=heading.unit if rule.unit is None else rule.unit,
                origin=rule.origin or heading.origin,
                spread=heading.spread and not rule.quantity,
            )
        if heading.spread:
            self._as_spread(column, heading)
        else:
            self._as_quantity(column, heading, role, rule)  # type: ignore[arg-type]

    def _add_group(self, heading: Heading, group: str) -> None:
        """A heading above may give the name (`Hardness` over `mean`, `SD`), the unit or the test conditions."""
        above = read_heading(group, self.vocabulary)
        take_qualifiers(above, group, self.vocabulary)
        if not heading.name or heading.name.isdigit():
            heading.name = above.name
        elif step_quantity(f"{above.name} {heading.name}", self.vocabulary.processes):
            heading.name = f"{above.name} {heading.name}"
        heading.unit = above.unit if heading.unit is None else heading.unit
        heading.origin = heading.origin or above.origin
        heading.conditions = above.conditions | heading.conditions

    def _as_spread(self, column: Column, heading: Heading) -> None:
        named = self.vocabulary.quantities.find(heading.name) or self.vocabulary.quantities.find(slug(heading.name))
        owners = [c for c in self._measured.values() if c.quantity is named] if heading.name else [self._last]
        if owner := owners[-1] if owners else None:
            column.role, column.owner, column.quantity = "spread", owner, owner.quantity
            column.unit = heading.unit or owner.unit
        else:
            column.why = "it is an uncertainty, but no measurement column before it has its name"

    def _as_quantity(self, column: Column, heading: Heading, role: Role | None, rule: ColumnRule | None) -> None:
        name, values = heading.name, _values(column)
        in_cells = [value.unit for value in values if value.unit and is_unit(value.unit)]
        unit = in_cells[0] if heading.unit is None and in_cells else heading.unit
        quantity = self._known(name, unit)
        if quantity is None and slug(name) in ("temperature", "temp", "t") and unit and convertible(unit, "°C"):
            quantity, column.role = self.vocabulary.quantities["test_temperature"], "temperature"
        if self._questions and (quantity is None or quantity.role == "measurement"):
            column.why = "it is not an input"
            return
        if quantity is None:
            numeric = 2 * len(values) >= min(len(set(column.cells)), _SAMPLED) and bool(values)
            if not (role or rule) and (unit is None or not numeric or not slug(name)):
                line = mapping_line(column.header, unit="...")
                column.why = (
                    f"numbers with no unit; to keep them, map {line}" if numeric else "its heading is not known"
                )
                return
            quantity, column.new = (self._new(column, name, unit if numeric or unit else TEXT, role, values), True)
        elif role and role != quantity.role:
            raise InputError(f"{quantity.name} is a {quantity.role}. For a {role}, give the column another name.")
        _require_unit(column, quantity, unit)
        column.quantity, column.unit, column.origin = quantity, heading.unit, heading.origin
        if quantity.role == "setting" and step_quantity(quantity.name, self.vocabulary.processes):
            column.role = "step"
        elif column.role != "temperature":
            column.role = role or quantity.role
        if column.role == "measurement":
            column.conditions = self._conditions(heading, quantity, rule)
            self._measured[key(heading.name)] = self._last = column

    def _known(self, name: str, unit: str | None) -> Quantity | None:
        find = self.vocabulary.quantities.find
        plain = find(name) or find(slug(name)) or find(_NUMBERING.sub("", name) if "#" in name else "")
        numbered = find(_NUMBERING.sub("", name))  # "Hardness 1", "Hardness 2"
        plain = plain or (numbered if numbered and numbered.role == "measurement" else None)
        if unit and unit.lower() == Z_SCORE and not (plain and plain.unit == Z_SCORE):
            return find(z_score_quantity(self._collection, name, plain).name)
        if plain and unit and _HARDNESS_SCALES.fullmatch(unit) and plain.unit == "HV":
            return find(f"hardness_{unit}")
        step = step_quantity(name, self.vocabulary.processes)
        return plain or (step[0] if step else None)

    def _new(self, column: Column, name: str, unit: str | None, role: Role | None, values: list[Value]) -> Quantity:
        if unit is None:
            raise UnitError(
                f'The column needs a unit ("" for a plain number): {mapping_line(column.header, unit="...")}'
            )
        if unit == TEXT and role in (None, "measurement"):
            line = mapping_line(column.header, role="setting")
            raise InputError(f"A column of words can be a setting or a condition, not a measurement: {line}")
        base = self.vocabulary.quantities.find(name)
        if unit.lower() == Z_SCORE:
            quantity = z_score_quantity(self._collection, name, base)
            quantity = replace(quantity, role=role or quantity.role)
        elif base:  # another scale of hardness, which no formula converts exactly
            quantity = Quantity(f"hardness_{unit.lower()}", unit.upper(), test=base.test)
        else:
            if not role and _MAYBE_SET.fullmatch(slug(name)):
                raise InputError(
                    "This could be a setting, a test condition or a measurement. "
                    f"Say which in a mapping file (--mapping): {mapping_line(column.header, role='setting')}"
                )
            numbers = [value.number for value in values]
            least = min(numbers, default=-1)
            signed = least < 0 or any(convertible(unit, other) for other in ("°C", "V", "eV", "J/mol"))
            quantity = Quantity(
                slug(name.partition("#")[0]),
                unit,
                role or "measurement",
                minimum=0 if not signed and _positive(unit) else None,
                log_scale=not signed and 0 < _LOG_SPAN * least <= max(numbers),
            )
        self.vocabulary = self.vocabulary.with_quantities([quantity])
        return quantity

    def _conditions(self, heading: Heading, measured: Quantity, rule: ColumnRule | None) -> dict[str, Level]:
        quantities = self.vocabulary.quantities
        conditions = {
            name: level for name, level in heading.conditions.items() if quantities[name].applies_to(measured)
        }
        for name, written in (rule.conditions if rule else {}).items():
            quantity = quantities[name]
            if (level := quantity.read_level(str(written), quantity.unit)) is not None:
                conditions[quantity.name] = level
        return conditions


def _positive(unit: str) -> bool:
    """Whether things measured in this unit cannot be negative, whatever they are."""
    return any(convertible(unit, other) for other in ("s", "kg/m3", "W/(m K)", "ohm m", "m/s"))


def _values(column: Column) -> list[Value]:
    values = []
    for cell in list(dict.fromkeys(column.cells))[:_SAMPLED]:
        try:
            value = read_value(cell, "," if column.mark == "," else ".")
        except InputError:
            continue
        if value:
            values.append(value)
    return values


def _require_unit(column: Column, quantity: Quantity, unit: str | None) -> None:
    if quantity.unit in (TEXT, "") or not column.cells:
        return
    if unit is None and not all(key(cell) in map(key, quantity.aliases) for cell in column.cells):
        line = mapping_line(column.header, unit=quantity.unit)
        raise UnitError(
            f"{quantity.name} has no unit. Put it in the heading, or add to a mapping file (--mapping): {line}"
        )
    if unit is not None and not convertible(unit, quantity.unit):
        line = mapping_line(column.header, quantity="another_name")
        raise UnitError(
            f"{quantity.name} is kept in {quantity.unit}, and {unit!r} cannot be converted to that. "
            f"Mend the unit or, if this is another quantity, add to a mapping file (--mapping): {line}"
        )

"""What papers call the quantities that are drafted, and how they write values and test conditions."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from alloyatlas.domain.electrodes import find_electrode
from alloyatlas.domain.errors import InputError
from alloyatlas.domain.quantity import Level, Quantity
from alloyatlas.domain.units import convert, convertible
from alloyatlas.domain.values import Value, read_value
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.ingest.papers.formulas import Alloy

_STRENGTH = r"(?:strengths?|stress(?:es)?)"
_MODE = r"(?:(?:tensile|compressi(?:ve|on)) )"
_BREAK = r"(?:fracture|failure|break|rupture)"
OTHER = "other"
"""Anything else with the same units, which must not lend its values to a quantity named before it."""
STRENGTH = "strength"
"""A strength that may be the yield or the ultimate one."""

# Where two match at one place, the earlier wins.
_NAMES = {
    OTHER: r"(?:nano-?(?:indentation )?|Rockwell |Brinell |Knoop )hardness|uniform (?:\w+ )?(?:elongation|strain)s?|"
    rf"(?:specific|shear|flexural|bending|bond(?:ing)?|fatigue|flow|true|friction|residual|critical|"
    rf"creep) (?:\w+ )?{_STRENGTH}|"
    r"(?:shear|bulk|reduced) modul\w+|(?:theoretical|dislocation|energy|power|number|twin|passiv\w+ current) densit\w+|"
    r"(?:pitting|breakdown|passivation|circuit) potentials?|strain[ -](?:rate|harden|amplitude)\w*|"
    r"(?:true|lattice|yield|elastic) strains?|"
    r"(?:work[ -])?hardening|strengthening|toughness|pressures?|fractions?|contents?|porosity|reductions?|purity|"
    r"contributions?|deviations?|errors?|misfit|increments?|differences?|(?:crystallite|particle|precipitate) sizes?|"
    r"(?-i:\b(?:[Ii] ?pass|E ?pit|UE|ε ?(?:u|y|unif\w*)|Δσ\w*)\b)",
    "yield_strength": rf"{_MODE}?(?:0\.2 ?% )?(?:offset )?(?:yield(?:ing)?|proof) (?:{_MODE}?{_STRENGTH}|points?)|"
    rf"yield(?= and)|"
    r"(?-i:\b(?:[CT]?YS|Y\.S|[σsR] ?(?:p ?)?0[.,]2|σ ?(?:[yY][sS]?|s)|Re[HL]?)\b)",
    "ultimate_strength": rf"(?:ultimate|maximum|max\.?|peak|{_BREAK}) {_MODE}?(?:{_BREAK} )?{_STRENGTH}|"
    rf"{_MODE}(?:{_BREAK} )?strengths?|"
    r"(?-i:\b(?:U[TC]S|TS|Rm|σ ?(?:U[TC]S|u[tc]s|max|ult|bc|[ubfmpc]))\b)",
    "plastic_elongation": rf"{_MODE}?plastic (?:strain|elongation)s?|(?-i:\bε ?pl?\b)",
    "elongation": rf"(?:total )?{_MODE}?elongations?(?: (?:to|at|after) {_BREAK})?|"
    rf"{_MODE}?(?:{_BREAK}|ultimate|maximum|peak|total) strains?|"
    rf"{_MODE}?strains?[ -](?:to|at|before)[ -]{_BREAK}|{_MODE}strains?|{_MODE}?(?:ductilit(?:y|ies)|plasticity)|"
    r"(?-i:\b(?:E[Ll]|TE|ε ?(?:f|t|b|c|max|tot))\b)",
    "hardness": r"(?:Vicker'?s'? )?(?:micro-?)? ?hardness(?:es)?",
    "youngs_modulus": r"(?:Young'?s?'?|elastic) modul\w+|modulus of elasticity",
    "icorr": r"corrosion current(?: densit\w+)?|\b[ij] ?corr?\b",
    "ecorr": r"corrosion potentials?|\bE ?corr?\b",
    "relative_density": r"relative densit\w+",
    "density": r"(?<!current )densit(?:y|ies)",
    "grain_size": r"grain (?:size|diameter)s?",
    STRENGTH: _STRENGTH,
}
_NAME = re.compile("|".join(rf"(?P<{name}>(?<![A-Za-z])(?:{pattern}))" for name, pattern in _NAMES.items()), re.I)
QUANTITIES = tuple(name for name in _NAMES if name not in (OTHER, STRENGTH))
CONDITIONS = ("test_type", "test_temperature", "strain_rate", "load", "electrolyte", "reference_electrode")
INFERRED = "check the alloy, which is taken from the text before"

UNIT = (
    r"(?:[MG][Pp]a(?! ?[·.*]? ?(?:m\b|m\^|m1/2|√|/|cm|g-1))|H[Vv](?: ?(?:0\.\d{1,3}|\d{1,4})(?![\d.]*\d| ?±))?|VHN|"
    r"kgf?/mm\^?2|%|"
    r"[mμnu]?A ?(?:/ ?|·? ?)c?m ?\^?-?2|m?V(?! ?/| ?·? ?s\^?-1)|(?:k?g) ?(?:/ ?|·? ?)c?m ?\^?-?3|[μnu]m|microns?)"
    r"(?![A-Za-z])"
)
_DIGITS = r"(?:\d{1,2},\d{3}(?!\d)|\d{1,7})(?:\.\d{1,7})?"
_POWER = r"(?: ?[×x] ?10\^? ?-? ?\d{1,2}|[eE]-\d{1,2})"
FIGURE = rf"(?:\({_DIGITS} ?± ?{_DIGITS}\){_POWER}?|-?{_DIGITS}{_POWER}?(?: ?(?:±|\+/-) ?{_DIGITS}{_POWER}?)?)"

PREDICTED = re.compile(
    r"\b(?:predict\w*|calc\w*|cal\b|estimat\w*|theor\w*|simulat\w*|computed|model(?:l?ed)?|ROM|rule of mixtures?|DFT|"
    r"expected)",
    re.I,
)
TEMPERATURE = re.compile(
    r"(?<![\d.,])((?<![\w°])-)?(\d{1,4}(?:,\d{3})?(?:\.\d)?) ?(°C|K)\b(?! ?/ ?(?:min|s))|"
    r"\b(RT|(?i:room[ -]temperature|ambient temperature))\b"
)
_LOAD = re.compile(r"(?<![\d.])(\d{1,4}(?:\.\d{1,3})?) ?(kgf?|gf?|m?N)\b(?! ?[/·])")
_ELECTROLYTE = re.compile(
    r"\d{1,2}(?:\.\d{1,3})? ?(?:(?:wt|mass)?\.? ?%|M|mol/L) (?:NaCl|H2SO4|HCl|NaOH|KOH|HNO3|Na2SO4|KCl(?=\)? solution))"
)


class Named(NamedTuple):
    start: int
    end: int
    quantity: str


@dataclass
class Finding:
    """A value in its quantity's own unit, and where the paper gives it."""

    alloy: Alloy
    quantity: Quantity
    value: Value
    evidence: str
    precision: float = 0.0
    """Half of the last digit that the paper gives, in the same unit."""
    sample: str = ""
    """What tells this sample from others of the alloy, as the paper writes it."""
    place: str = ""
    """The table or sentence. Values of one place and sample were measured on the same material."""
    tabled: bool = False
    conditions: dict[str, Level] = field(default_factory=dict)
    processing: str = ""
    phases: str = ""
    remarks: list[str] = field(default_factory=list)


def named_quantities(text: str) -> list[Named]:
    return [Named(*found.span(), found.lastgroup or OTHER) for found in _NAME.finditer(text)]


def quantity(name: str) -> Quantity:
    return _SHIPPED.quantities[name]


_SHIPPED = Vocabulary.from_entries()


def bare_unit(unit: str) -> str:
    return "HV" if unit.upper().startswith("HV") else re.sub(r"^kg/mm", "kgf/mm", unit)


def fits(name: str, unit: str) -> bool:
    """Whether a quantity can be given in a unit. HV is a pressure to pint, but only a hardness to people."""
    if bare_unit(unit) in ("HV", "VHN"):
        return name == "hardness"
    return name == OTHER or convertible(bare_unit(unit), "MPa" if name == STRENGTH else quantity(name).unit)


def measure(name: str, written: str, unit: str, scale: float = 1.0) -> tuple[Value, float] | None:
    """A figure in the quantity's unit with its precision; None if it is unreadable or not a plausible value."""
    measured, written = quantity(name), re.sub(r"10\^? ?- ?", "10^-", re.sub(r"^\(([^()]*)\)$", r"\1", written))
    with suppress(InputError):
        value = read_value(re.sub(r"(?<=[×x]) ?10(?=\d)", "10^", written), ".")
        if value and not value.unit and fits(name, unit):
            factor = convert(scale, bare_unit(unit), measured.unit)
            number = float(f"{value.number * factor:.6g}")
            spread = value.uncertainty and float(f"{value.uncertainty * factor:.6g}")
            low, high = measured.usual or (1e-3, 1e5)
            digits = re.search(r"[\d,]+(\.\d+)?", written)
            if low <= number <= high and digits:
                shown = float(digits[0].replace(",", "") or 0)
                step = 10.0 ** (1 - len(digits[1] or "."))
                return Value(number, spread, value.qualifier, measured.unit), (
                    abs(number) / shown if shown else factor
                ) * step / 2
    return None


def celsius(found: re.Match[str]) -> float:
    if found[4]:
        return 25.0
    return round(convert(float(f"{found[1] or ''}{found[2].replace(',', '')}"), found[3], "°C"), 2)


def loading(text: str) -> str | None:
    """Tension or compression, if the text tells of only one."""
    modes = {
        "tension": r"(?i:\btensi(?:le|on))|\bUTS|σ ?UTS|\bTYS",
        "compression": r"(?i:\bcompressi(?:ve|on))|UCS|\bCYS",
    }
    found = [mode for mode, pattern in modes.items() if re.search(pattern, text)]
    return found[0] if len(found) == 1 else None


def conditions_in(text: str) -> dict[str, Level]:
    """The test conditions of which the text states exactly one, the temperature aside."""
    scales = [float(load) for load in re.findall(r"\bH[Vv] ?(0\.\d{1,3}|\d{1,4})(?![\d.]*\d| ?±)", text)]
    loads = {load if load <= 30 else load / 1000 for load in scales if load <= 30 or load in (200, 300, 500, 1000)}
    if re.search(r"(?i)hardness|vickers", text) and not re.search(r"(?i)nano-?ind|wear", text):
        loads |= {
            round(convert(float(n), u if "N" in u else u.rstrip("f") + "f", "kgf"), 4) for n, u in _LOAD.findall(text)
        }
    rates = re.findall(r"(?:(\d(?:\.\d{1,3})?) ?[×x] ?)?10\^? ?- ?(\d) ?(?:s\^? ?-1|/ ?s)", text)
    found: dict[str, set[Level | None]] = {
        "load": {load for load in loads if load},
        "strain_rate": {float(f"{factor or 1}e-{power}") for factor, power in rates if float(factor or 1)},
        "test_type": {loading(text)},
        "electrolyte": set(_ELECTROLYTE.findall(text)),
        "reference_electrode": {find_electrode(text)},
    }
    return {name: level for name, levels in found.items() if len(levels) == 1 and (level := min(levels, key=str))}

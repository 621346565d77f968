"""Units as people type them, converted with pint."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from alloyatlas.domain.errors import UnitError
from alloyatlas.domain.text import quoted, tidy

if TYPE_CHECKING:
    import pint

MAX_LENGTH = 40

_WHOLE = {
    "degC": r"(?:° ?|deg(?:rees?)?\.? ?|o)?c(?:elsius)?",
    "degF": r"(?:° ?|deg(?:rees?)?\.? ?)f",
    "percent": r"%|pct|percent|(?:area|vol)\.? ?%",
    "mass_percent": r"(?:wt|weight|mass)\.? ?%",
    "mass_ppm": r"wppm|ppmw|wt\.? ?ppm",
    "HV": r"hv|vhn|hvn|vickers",
}
# Spellings in one case only that pint would reject or, worse, read as something else (MV, megavolt).
_CUSTOMARY = {
    name.lower(): name
    for name in [
        *("MPa", "GPa", "kPa", "Pa", "ksi", "psi", "V", "mV", "A", "mA", "uA", "nA", "W", "kW", "J", "K", "N"),
        *("m", "cm", "mm", "um", "nm", "g", "kg", "gf", "kgf", "s", "min", "h", "eV", "meV", "mol", "L", "atom"),
    ]
} | {"hrs": "h", "sec": "s", "mins": "min", "micron": "um", "microns": "um"}
_SCALES = re.compile(
    r"z|HR[A-F]|HBW?|HK|mpy|cycles|% ?IACS|a\.u\.|emu/g|MPa ?[·*]? ?(?:√ ?m|m ?\^?(?:0\.5|1[/⁄]2))", re.I
)
_FACTOR = re.compile(r"(/ ?)?([^\W\d]+|%)(?: ?(?:\^|\*\*)? ?(-?[1-4]))?(?!\d) ?")


@cache
def _registry() -> pint.UnitRegistry:
    import pint

    registry: pint.UnitRegistry = pint.UnitRegistry()
    # The Vickers number is a pressure in kgf/mm², so 1 GPa is 101.97 HV.
    registry.define("HV = kilogram_force / millimeter ** 2")
    registry.define("mass_percent = [mass_share]")
    registry.define("mass_ppm = 1e-4 * mass_percent")
    registry.define("atom = particle")  # so that kJ/mol is eV/atom, and a cell's eV is not
    return registry


def _parse(written: str, *, recase: bool) -> pint.Unit | None:
    """A product of powers: `µA/cm²`, `uA cm-2`, `W/(m K)`. Anything else is not a unit."""
    text = re.sub(r"[${}\\]", "", tidy(written).replace(r"\mu", "u").replace(r"^\circ", "°")).replace("μ", "u")
    text = re.sub(r"(?i)^(?:m?u|Μ)_?b\b", "bohr_magneton", text).replace("AA", "Å")
    text = re.sub(r"(?<=W/)mK$|(?<=W/\()mK(?=\))", "m K", text)  # a conductivity, not watts per millikelvin
    if not text or len(text) > MAX_LENGTH:
        return None
    registry = _registry()
    for name, pattern in _WHOLE.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            return registry.Unit(name)
    text = text.replace("°C", " K")  # Inside a product, a degree is a difference.
    text = tidy(re.sub(r"[()·⋅.]|(?<!\*)\*(?!\*)", " ", text)).removeprefix("1").replace("Μ", "U")
    unit, sign, position = registry.Unit(""), 1, 0
    while position < len(text):
        factor = _FACTOR.match(text, position)
        if not factor:
            return None
        name = factor[2]
        if recase and (name.isupper() or name.islower() or name.istitle()):
            name = _CUSTOMARY.get(name.lower(), name)
        if not registry.parse_unit_name(name):
            return None
        sign = -1 if factor[1] else sign
        unit *= registry.Unit(name) ** (sign * int(factor[3] or 1))
        position = factor.end()
    return unit


@lru_cache(maxsize=1024)
def _conversion(unit: str, to: str) -> tuple[float, float] | None:
    """Scale and offset, or None where the units measure different things."""
    if tidy(unit).casefold() == tidy(to).casefold() and (unit == to or unit.isupper() or unit.islower()):
        return 1.0, 0.0
    target = _parse(to, recase=False) or _parse(to, recase=True)
    for recase in (True, False):
        source = _parse(unit, recase=recase)
        if source is None or target is None or source.dimensionality != target.dimensionality:
            continue
        # An angle or a count has no dimension either, and is still not a percentage.
        if source.dimensionless and source != target:
            continue
        zero, one = (_registry().Quantity(x, source).to(target).magnitude for x in (0.0, 1.0))
        return float(f"{one - zero:.12g}"), float(f"{zero:.12g}")
    return None


def is_unit(text: str) -> bool:
    """Whether text is a unit, be it one that converts to no other, like HRC."""
    return bool(_SCALES.fullmatch(tidy(text))) or _parse(text, recase=True) is not None


def is_plain_unit(text: str) -> bool:
    """Whether text is a unit even with no brackets to say so: `MPa`, but not `year`, `grade` or `in`."""
    first = re.match(r"[^\W\d]+|[%°]", tidy(text).replace("μ", "u"))
    return bool(
        first
        and (first[0].lower() in {*_CUSTOMARY, "%", "°", "å", "angstrom", "ub", "hv", "hrc", "hb"})
        and is_unit(text)
    )


def convertible(unit: str, to: str) -> bool:
    return _conversion(unit, to) is not None


def convert(value: float, unit: str, to: str, *, difference: bool = False) -> float:
    """`value` in the unit `to`. A `difference`, such as an uncertainty, takes no temperature offset."""
    conversion = _conversion(unit, to)
    if conversion is None:
        raise UnitError(f"{quoted(unit)} cannot be converted to {to or 'a plain number'}.")
    scale, offset = conversion
    if (scale, offset) == (1, 0):
        return value
    # Twelve figures drop the float noise that would make 1e-6 A/cm² differ from 1 µA/cm².
    return float(f"{value * scale + (0 if difference else offset):.12g}")

"""Reference electrodes, and potentials moved from one to another."""

import re

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.text import quoted, tidy

VERSUS_SHE = {
    "SHE": 0.0,
    "SCE": 241.0,
    "Ag/AgCl (saturated KCl)": 197.0,
    "Ag/AgCl (3.5 M KCl)": 205.0,
    "Ag/AgCl (3 M KCl)": 210.0,
    "Ag/AgCl (1 M KCl)": 235.0,
    "Ag/AgCl (0.1 M KCl)": 288.0,
    "CSE": 316.0,
    "MSE": 640.0,
}
"""mV at 25 °C. CSE is copper in saturated CuSO₄, and MSE is mercurous sulfate in saturated K₂SO₄."""

_NAMES = {
    "SCE": r"\bSCE\b|saturated calomel",
    "SHE": r"\b(?-i:[SN]HE)\b|^[sn]he$|(?:standard|normal) hydrogen",
    "RHE": r"\bRHE\b|reversible hydrogen",
    "CSE": r"\bCSE\b|Cu ?/ ?CuSO4",
    "MSE": r"^MSE$|Hg ?/ ?Hg2SO4",
    "Ag/AgCl": r"Ag ?[/|-]? ?AgCl|silver chloride",
}


def find_electrode(written: str) -> str | None:
    """The electrode that some text names, with its filling where that is stated."""
    text = tidy(written)
    name = next((name for name, pattern in _NAMES.items() if re.search(pattern, text, re.IGNORECASE)), None)
    if name != "Ag/AgCl":
        return name
    if strength := re.search(r"(?<![\d.])(\d(?:\.\d)?) ?(?:M|mol ?/ ?L)\b(?! ?(?!KCl)[A-Z])", text):
        return f"Ag/AgCl ({float(strength[1]):g} M KCl)"
    return "Ag/AgCl (saturated KCl)" if re.search(r"\bsat", text, re.IGNORECASE) else name


def electrode_shift(source: str, target: str) -> float:
    """The mV to add to a potential against `source` to have it against `target`."""
    if source == target:
        return 0.0
    for name in (source, target):
        if name not in VERSUS_SHE:
            why = {"Ag/AgCl": "depends on its filling", "RHE": "depends on pH"}.get(name, "is not known")
            raise InputError(f"The potential of {quoted(name)} {why}. These convert: {', '.join(VERSUS_SHE)}.")
    return VERSUS_SHE[source] - VERSUS_SHE[target]

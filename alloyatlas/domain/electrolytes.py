"""An electrolyte as one is written, `3.5 wt% NaCl`, is two conditions: what it is, and how strong."""

import re

from alloyatlas.domain.quantity import Level

_STRENGTH = re.compile(
    r"(?P<amount>\d{1,3}(?:[.,]\d{1,6})?) ?(?:(?P<percent>(?:wt|mass)?\.? ?%(?: ?wt\.?)?)|M\b|mol ?/ ?[Ll]\b)"
)
_FILLER = re.compile(r"\b(?:aqueous|solution|aq)\b\.?|[(),]", re.IGNORECASE)


def split_electrolyte(levels: dict[str, Level]) -> dict[str, Level]:
    """The levels with any strength moved from `electrolyte` to `concentration` or `molarity`. A mixture stays whole."""
    written = levels.get("electrolyte")
    found = list(_STRENGTH.finditer(written)) if isinstance(written, str) else []
    if len(found) != 1 or "+" in str(written):
        return levels
    name = "concentration" if found[0]["percent"] else "molarity"
    amount = float(found[0]["amount"].replace(",", "."))
    solute = " ".join(_FILLER.sub(" ", _STRENGTH.sub(" ", str(written))).split())
    if not solute or not 0 < amount <= 100 or levels.get(name, amount) != amount:
        return levels
    return levels | {"electrolyte": solute, name: amount}

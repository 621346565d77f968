"""Named grades and their nominal compositions."""

import re
from dataclasses import dataclass
from functools import cache

from alloyatlas.domain.composition import Composition
from alloyatlas.domain.text import key, shipped, tidy


@dataclass(frozen=True)
class Grade:
    name: str
    balance: str
    additions: dict[str, float]
    """In wt%."""

    @property
    def composition(self) -> Composition:
        rest = 100 - sum(self.additions.values())
        return Composition.from_amounts({self.balance: rest, **self.additions}, "wt")


def _spelling(name: str) -> str:
    # A decimal point tells Ti0.6Al4V from a misprint of Ti06Al4V, so it counts.
    return key(re.sub(r"(?<=\d)[.,](?=\d)", "point", tidy(name)))


@cache
def _grades() -> dict[str, Grade]:
    return {
        _spelling(spelling): Grade(name, entry["balance"], entry["wt"])
        for name, entry in shipped("grades.toml").items()
        for spelling in (name, *entry.get("synonyms", ()))
    }


def find_grade(name: str) -> Grade | None:
    return _grades().get(_spelling(name))

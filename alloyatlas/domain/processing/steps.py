"""A route is a sequence of steps."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from alloyatlas.domain.vocabulary import Glossary, Term

HEAT_TREATMENT = "heat treatment"


class Step(NamedTuple):
    process: str
    temperature: float | None = None
    """°C"""
    duration: float | None = None
    """Hours."""
    as_written: str = ""
    reduction: float | None = None
    """Percent of the thickness or area."""

    def __str__(self) -> str:
        by = "" if self.reduction is None else f" by {self.reduction:g} %"
        at = "" if self.temperature is None else f" at {self.temperature:g} °C"
        return self.process + by + at + ("" if self.duration is None else f" for {_time(self.duration)}")


def _time(hours: float) -> str:
    """In hours, unless only minutes or seconds give a round number: 20 min, not 0.333333 h."""
    for amount, unit, places in ((hours, "h", 2), (60 * hours, "min", 1), (3600 * hours, "s", 0)):
        if math.isclose(amount, round(amount, places), rel_tol=5e-6) and (unit != "s" or amount < 600):
            return f"{round(amount, places):g} {unit}"
    return f"{hours:g} h"


Route = tuple[Step, ...]


def format_route(route: Route) -> str:
    """Text that `read_route` reads back as the same steps, with their numbers to six figures."""
    return "; ".join(map(str, route))


@dataclass
class Draft:
    """A step while its route is being read."""

    lineage: tuple[str, ...]
    """The process, then its families."""
    temperature: float | None = None
    duration: float | None = None
    reduction: float | None = None
    as_written: str = ""
    named: bool = True
    """False for numbers that came with no process, as in `980 °C/1 h` or `held for 2 h`."""
    held: bool = False
    """Whether a word such as `held` or `soaked` stood for its process."""
    joined: bool = False
    """Whether it goes on from the step before, parted by no more than a comma or an `and`."""
    temper: str = ""
    """The code, where this stands for all the steps of a temper."""

    @classmethod
    def of(cls, process: str, processes: Glossary[Term]) -> "Draft":
        return cls(processes.lineage(process))

    @property
    def process(self) -> str:
        return self.lineage[0]

    @property
    def numbers(self) -> tuple[float | None, float | None, float | None]:
        return self.temperature, self.duration, self.reduction

    @property
    def has_numbers(self) -> bool:
        return any(number is not None for number in self.numbers)

    def is_a(self, *families: str) -> bool:
        return any(family in self.lineage for family in families)

    def agrees_with(self, other: "Draft") -> bool:
        """Whether no number of one contradicts the other's. 900 °F is 482 °C, so rounding is allowed for."""
        pairs = zip(self.numbers, other.numbers, (3, 1e-6, 1e-6), strict=True)
        return all(mine is None or theirs is None or abs(mine - theirs) <= slack for mine, theirs, slack in pairs)

    def take_numbers(self, other: "Draft") -> None:
        self.temperature, self.duration, self.reduction = (
            mine if theirs is None else theirs for mine, theirs in zip(self.numbers, other.numbers, strict=True)
        )

    def as_step(self) -> Step:
        return Step(self.process, self.temperature, self.duration, self.as_written, self.reduction)

"""How a sentence ties its numbers to the things that it names: by lists, by `respectively` and by nearness."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from alloyatlas.ingest.papers.alloys import Mention
from alloyatlas.ingest.papers.formulas import AND
from alloyatlas.ingest.papers.properties import FIGURE, OTHER, STRENGTH, UNIT, Named, bare_unit, fits, named_quantities

MAX_FIGURES = 40
"""A sentence with more values is a table that lost its shape, and is passed over."""

TIED = re.compile(r"\)?,? (?:for|in|of|at|when|with|after) (?:the |an? )?(?:[\w-]+ ){0,2}|\)? ?\(")
"""What stands between a value and the thing after it that it belongs to."""

_VALUE = re.compile(
    r"(?P<about>[~≈] ?|(?:about|approximately|around|approx\.|ca\.|roughly) )?(?<![\w.^/\ufffd])(?<!\d,)"
    rf"(?!(?<=\b\d )\d\d\d)(?P<figure>\d{{1,3}},\d\d?(?![\d,])|{FIGURE})(?!\d|\.\d)"
    rf"(?: ?(?P<unit>{UNIT})(?: ?± ?(?P<spread>\d[\d.]{{0,8}}\d|\d) ?(?P=unit)?)?)?"
)
_JOINED = re.compile(rf"{AND}| to | ?[-→] ?")
_LISTED = re.compile(r"(?: [A-Za-z-]+){0,2}(?:,? and|,|,? or|,? as well as| to) ?(?:[A-Za-z-]+ ){0,3}")
_COMPARISON = re.compile(
    r"\b(?:than|[Cc]ompared (?:with|to)|(?:[Ii]n|[Ff]or) comparison|comparable|(?:similar|close|superior) to|"
    r"consistent with|agree\w* (?:well )?with|times (?:that|those)|(?:similar|same) [a-z ]{1,40} as)\b"
)
_RESUMED = re.compile(r",? (?:but|while|whereas) |, (?:and (?:the|its|an?)|with an?) |; ")


class Figure(NamedTuple):
    start: int
    end: int
    written: str
    unit: str


class Span(NamedTuple):
    start: int
    end: int
    text: str


Group = list[Figure]
"""Values in a list, where `300 and 400 HV` gives its unit to both."""
Placed = TypeVar("Placed", Named, Mention, Span)


def value_groups(text: str) -> list[Group]:
    groups: list[Group] = []
    for found in _VALUE.finditer(text):
        before = text[max(0, found.start() - 12) : found.start()]
        written = re.sub(r",(?=\d\d?$)", ".", found["figure"]) + (f" ± {found['spread']}" if found["spread"] else "")
        leading = re.search(r"(?<!\d )\b(H[Vv][\d.]*)(?: ?= ?| )$", before)  # HV30 = 400, HV 400
        unit = found["unit"] or (leading[1] if leading and re.fullmatch(r"\d{3,4}\b.*", written) else "")
        figure = Figure(*found.span(), "~" * bool(found["about"]) + written, unit)
        if groups and _JOINED.fullmatch(text, groups[-1][-1].end, figure.start):
            groups[-1].append(figure)
        elif unit or not re.search(r"(?:=|Fig(?:ure|\.)|Table) ?$", before):
            groups.append([figure])
    united = []
    for group in groups:
        unit, kept = "", []
        for figure in reversed(group):
            if unit := figure.unit or unit:
                kept.append(figure._replace(unit=unit))
        united += [kept[::-1]] * bool(kept)
    return united if sum(map(len, united)) <= MAX_FIGURES else []


class Statement:
    """A sentence, with the quantity of each of its values."""

    def __init__(self, text: str, groups: list[Group]) -> None:
        self.text, self.groups = text, groups
        self.names: list[Named] = []
        for named in named_quantities(text):
            if self.names and self._restates(self.names[-1], named):
                self.names[-1] = self.names[-1]._replace(end=named.end)
            else:
                self.names.append(named)
        self.quantities = {figure: self._quantity(group, figure) for group in groups for figure in group}
        self.comparisons = [self._comparison(found) for found in _COMPARISON.finditer(text)]
        """The parts of the sentence that tell of what its subject is compared with."""

    def _restates(self, first: Named, second: Named) -> bool:
        """`yield strength (YS)` names one thing."""
        between = self.text[first.end : second.start]
        symbol = "(" in between and second.end - second.start < 6
        return bool(re.fullmatch(r",? ?\(?", between)) and (symbol or first.quantity == second.quantity)

    def _comparison(self, found: re.Match[str]) -> range:
        # "Compared with X [3], the alloy has ..." ends at its comma.
        fronted = found[0].lower().startswith(("compared", "in ")) and re.compile(r", (?:the|this|our|it)\b")
        end = (fronted and fronted.search(self.text, found.end())) or _RESUMED.search(self.text, found.end())
        return range(found.start(), end.start() if end else len(self.text))

    def side(self, position: int) -> range | None:
        """The comparison that a position lies in; None for the sentence's own subject."""
        return next((span for span in reversed(self.comparisons) if position in span), None)

    def run(self, group: Group, figure: Figure) -> Group:
        """The values of a group that are of one quantity with this one."""
        return [other for other in group if self.quantities[other] == self.quantities[figure]]

    def is_change(self, group: Group) -> bool:
        return self.text.endswith(" from ", 0, group[0].start)

    def lists(self, items: Sequence[Placed]) -> list[list[Placed]]:
        """Things named one after another, as in `A, B and C`."""
        lists: list[list[Placed]] = []
        for item in items:
            between = self.text[lists[-1][-1].end : item.start] if lists else "."
            if _LISTED.fullmatch(re.sub(r" ?\([^()]*\)?|\)", "", between)):
                lists[-1].append(item)
            else:
                lists.append([item])
        return lists

    def _quantity(self, group: Group, figure: Figure) -> Named | None:
        if bare_unit(figure.unit) in ("HV", "VHN"):
            return Named(0, 0, "hardness")
        fitting = [named for named in self.names if fits(named.quantity, figure.unit)]
        if equated := re.search(r" ?= ?$", self.text[: figure.start]):  # "k = 500 MPa" is of k, whatever came before.
            return next((named for named in fitting if 0 <= equated.start() - named.end <= 1), None)
        for named in fitting:  # "20% compressive strain"
            if re.fullmatch(r" (?:of |in )?(?:tensile |total )?", self.text[figure.end : named.start]):
                return named
        earlier = self.lists([named for named in self.names if named.end <= group[0].start])
        names = earlier[-1] if earlier else []
        paired = len(names) == len(group) > 1 and not self.is_change(group)
        if paired and all(fits(named.quantity, each.unit) for named, each in zip(names, group, strict=True)):
            return names[group.index(figure)]
        for listed in reversed(earlier):
            if listed := [named for named in listed if named in fitting]:
                return self._among(listed, group, figure)
        return None

    def _among(self, listed: list[Named], group: Group, figure: Figure) -> Named | None:
        """Which of the quantities last named, all of which fit the unit, a value is of."""
        last = listed[-1]
        groups = [g for g in self.groups if g[0].start >= last.end and fits(last.quantity, g[0].unit)]
        alike = [other for other in group if fits(last.quantity, other.unit)]
        between = self.text[last.end : group[0].start]
        if len(listed) == len(groups) > 1 and group in groups:  # "YS and UTS rise from 1 to 2 and from 3 to 4"
            return listed[groups.index(group)]
        if len(listed) == len(alike) > 1 and not self.is_change(group):
            return listed[alike.index(figure)]
        kinds = {named.quantity for named in listed}
        if len(kinds) > 1 and not re.fullmatch(r"(?: values?)?(?: of| is| was| ?=) ?|\)? ?\(", between):
            return last._replace(quantity=OTHER if OTHER in kinds else STRENGTH)
        # Percentages and lengths are of many things, so their quantity must be near.
        return last if len(between) <= (110 if figure.unit in ("%", "μm", "nm") else 220) else None

    def choose(self, items: Sequence[Placed], group: Group, figure: Figure) -> Placed | None:
        """The alloy, state or temperature that a value goes with, if the sentence makes that clear."""
        run = self.run(group, figure)
        chosen = self._candidates(items, group, len(run))
        if len(chosen) == len(run):
            return chosen[run.index(figure)]
        if len(chosen) == 1 and self.is_change(group):
            # "From 300 to 500 MPa for B" ends at B and starts at something else; "B rises from ..." is all B's.
            if chosen[0].start > figure.end:
                return chosen[0] if figure == run[-1] else None
            return chosen[0] if len(items) == 1 and isinstance(chosen[0], Mention) else None
        if len(chosen) > 1 and "respectively" in self.text:  # "A and B have 1 MPa (2 %) and 3 MPa (4 %)"
            alike = [f for f, named in self.quantities.items() if named == self.quantities[figure]]
            return chosen[alike.index(figure)] if len(alike) == len(chosen) else None
        return chosen[0] if len(chosen) == 1 else None

    def _candidates(self, items: Sequence[Placed], group: Group, count: int) -> list[Placed]:
        start, end = group[0].start, group[-1].end
        before = self.lists([item for item in items if item.end <= start])
        after = self.lists([item for item in items if item.start >= end])
        if after and TIED.fullmatch(re.sub(r",? respectively", "", self.text[end : after[0][0].start])):
            several = count > 1 or "respectively" in self.text[after[0][-1].end :][:40]
            valued = any(after[0][0].end <= g[0].start < after[0][-1].start for g in self.groups)
            return after[0] if several and not valued else after[0][:1]
        if before:
            bracketed = count == 1 and re.fullmatch(r"(?: [\w-]+){0,2} ?\(", self.text[before[-1][-1].end : start])
            return before[-1][-1:] if bracketed else before[-1]
        return after[0] if len(after) == 1 else []

"""Values from a paper's sentences. A value is drafted only where its quantity and its alloy are both clear."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from alloyatlas.ingest.papers import properties
from alloyatlas.ingest.papers.alloys import Alloy, Alloys, Mention
from alloyatlas.ingest.papers.document import CITATION, THIS_WORK, Paper, Sentence
from alloyatlas.ingest.papers.formulas import AND
from alloyatlas.ingest.papers.properties import FIGURE, OTHER, PREDICTED, STRENGTH, TEMPERATURE, UNIT, Finding, Named
from alloyatlas.ingest.papers.routes import HEATED, Routes
from alloyatlas.ingest.papers.skips import Skip, Skips

_ABOUT = r"(?:[~≈] ?|(?:about|approximately|around|approx\.|ca\.|roughly) )"
_VALUE = re.compile(
    rf"(?P<about>{_ABOUT})?(?<![\w.^/])(?P<figure>{FIGURE})(?![\d]|\.\d)"
    rf"(?: ?(?P<unit>{UNIT})(?: ?± ?(?P<spread>[\d.]{{1,8}}\d|\d) ?(?P=unit)?)?)?"
)
_JOINED = re.compile(rf"{AND}| to | ?[-→] ?")
_VAGUE = re.compile(
    r"(?:\b(?:above|over|below|under|than|exceed\w*|excess of|almost|nearly|beyond|at least|within|between|"
    r"by(?: respectively| only| up to)?|every|(?:increase|decrease|improvement|enhancement|reduction|drop|rise|gain|"
    r"loss)s? (?:in [\w ]{1,30} )?of|"
    r"range of|rang\w+ from|strained to|(?:at|after|to) (?:an? |the )?(?:\w+ )?strains? of)|[<>≥≤±]) ?$"
)
_RELATIVE = re.compile(
    r"\)? ?(?:higher|lower|larger|smaller|greater|more|less|harder|stronger|increase|decrease|improvement|"
    r"enhancement|reduction|of (?:that|its)|offset|proof|yield|times)\b"
)
_COMPARISON = re.compile(
    r"\b(?:than|[Cc]ompared (?:with|to)|[Ii]n comparison|[Ff]or comparison|comparable|similar to|close to|"
    r"consistent with|agree\w* (?:well )?with|superior to|times (?:that|those))\b"
)
_HEARSAY = re.compile(
    r"(?i)\b(?:reported|previous(?:ly)?|literature|earlier|prior (?:work|stud)|other (?:studies|authors)|they|"
    r"their (?:work|study|results))\b"
)
_STRANGER = re.compile(
    r"(?i)\b(?:substrate|steels?|superalloys?|pure \w+|counter ?(?:body|part|face)|balls?|base metal|matrix|"
    r"(?:inter-?)?dendrit\w+|"
    r"(?<!single.)(?<!dual.)(?<!two.)phases?|precipitates|particles|carbides?|regions?)\b(?! (?:alloy|HEA|structure))"
)
_TIED = re.compile(r"\)?,? (?:for|in|of|at|when|with) (?:the |an? )?(?:[\w-]+ ){0,2}|\)? ?\(")
_UNSTATED = re.compile(r"(?i)\b(?:cryogenic|elevated|high|low|liquid.nitrogen)[ -]temperatures?")
_TRANSITION = re.compile(r"\bfrom $")


class _Figure(NamedTuple):
    start: int
    end: int
    written: str
    unit: str


class _Span(NamedTuple):
    start: int
    end: int
    text: str


Placed = TypeVar("Placed", Named, Mention, _Span)


def prose_findings(paper: Paper, alloys: Alloys, routes: Routes, skips: Skips) -> Iterator[Finding]:
    before: Sentence | None = None
    for number, sentence in enumerate(paper.sentences):
        if groups := _groups(sentence.text):
            context = before.text if before and before.paragraph == sentence.paragraph else ""
            reader = _Reader(number, sentence, context, groups, alloys, routes)
            for group in groups:
                for index in range(len(group)):
                    try:
                        if finding := reader.read(group, index):
                            finding.place = f"sentence {number}"
                            yield finding
                    except Skip as skip:
                        skips.add(skip, sentence.text)
        before = sentence


def _groups(text: str) -> list[list[_Figure]]:
    """Values in lists, where `475 and 531 HV` gives its unit to both."""
    groups: list[list[_Figure]] = []
    for found in _VALUE.finditer(text):
        spread = f" ± {found['spread']}" if found["spread"] else ""
        figure = _Figure(*found.span(), "~" * bool(found["about"]) + found["figure"] + spread, found["unit"] or "")
        between = text[groups[-1][-1].end : figure.start] if groups else ""
        if groups and _JOINED.fullmatch(between):
            groups[-1].append(figure)
        elif (
            not re.search(r"(?:=|Fig(?:ure|\.)|Table) ?$", text[max(0, figure.start - 8) : figure.start]) or figure.unit
        ):
            groups.append([figure])
    united = []
    for group in groups:
        unit, kept = "", []
        for figure in reversed(group):
            if unit := figure.unit or unit:
                kept.append(figure._replace(unit=unit))
        united += [kept[::-1]] * bool(kept)
    return united


def _lists(text: str, items: Sequence[Placed]) -> list[list[Placed]]:
    """Things named one after another, as in `A, B and C`."""
    lists: list[list[Placed]] = []
    for item in items:
        between = re.sub(r" ?\([^()]*\)?|\)", "", text[lists[-1][-1].end : item.start]) if lists else "."
        if re.fullmatch(
            r"(?: [\w-]+){0,2}(?:,? and|,|,? or|,? as well as| to) ?(?:[\w-]+ ){0,3}", between
        ) and not re.search(r"\b\d+ [A-Z]", between):
            lists[-1].append(item)
        else:
            lists.append([item])
    return lists


class _Reader:
    def __init__(
        self, number: int, sentence: Sentence, context: str, groups: list[list[_Figure]], alloys: Alloys, routes: Routes
    ) -> None:
        self.number, self.sentence, self.text, self.context = number, sentence, sentence.text, context
        self.groups, self.alloys, self.routes = groups, alloys, routes
        self.names: list[Named] = []
        for named in properties.named_quantities(self.text):  # "yield strength (YS)" names one thing
            last = self.names[-1] if self.names else None
            if (
                last
                and re.fullmatch(r",? ?\(?", self.text[last.end : named.start])
                and (
                    named.quantity == last.quantity
                    or ("(" in self.text[last.end : named.start] and named.end - named.start < 6)
                )
            ):
                self.names[-1] = last._replace(end=named.end)
            else:
                self.names.append(named)
        strangers = [Mention(*m.span(), None) for m in _STRANGER.finditer(self.text) if self._is_subject(m)]
        self.mentions = sorted([*alloys.mentions(self.text), *strangers], key=lambda mention: mention.start)

    def _is_subject(self, stranger: re.Match[str]) -> bool:
        """Whether a value could be said to be this thing's: `the hardness of the matrix`, `the substrate (160 HV)`."""
        owner = any(
            re.fullmatch(r"(?: values?)? (?:of|in|for) (?:\S+ ){0,3}", self.text[n.end : stranger.start()])
            for n in self.names
            if n.quantity != OTHER
        )
        after = re.match(
            r" (?:\([~≈]?\d|(?:has|had|have|is|was|shows?|exhibits?|with an?)\b)", self.text[stranger.end() :]
        )
        valued = any(_TIED.fullmatch(self.text[group[-1].end : stranger.start()]) for group in self.groups)
        return owner or valued or bool(after)

    def read(self, group: list[_Figure], index: int) -> Finding | None:
        figure, text = group[index], self.text
        named = self._quantity(group, index)
        lead = text[max(0, group[0].start - 60) : group[0].start].rstrip("(")
        ranged = (len(group) == 2 and text[group[0].end : group[1].start].strip() == "-") or text[
            figure.start - 1 : figure.start
        ] == "-"
        if (
            not named
            or named.quantity == OTHER
            or ranged
            or _VAGUE.search(lead)
            or (_RELATIVE.match(text, group[-1].end) and figure.unit == "%")
            or re.match(r" ?(?:higher|lower|larger|greater|more|less)\b", text[group[-1].end :])
        ):
            return None
        if self.sentence.part == "methods" and (named.quantity != "density" and not self.mentions):
            return None
        compared = self._require_own(figure)
        if named.quantity == STRENGTH:
            raise Skip("unclear")
        measured = properties.measure(named.quantity, figure.written, figure.unit)
        if not measured:
            raise Skip("unit")
        alloy, inferred = self._alloy(group, index, compared)
        finding = Finding(alloy, properties.quantity(named.quantity), measured[0], text, measured[1])
        finding.remarks += [properties.INFERRED] * inferred
        finding.conditions = properties.conditions_in(text) | properties.conditions_in(
            f"{text[named.start : named.end]} {figure.unit}"
        )
        heated = [found.span() for found in HEATED.finditer(text)]
        tested = [
            _Span(*m.span(), str(properties.celsius(m)))
            for m in TEMPERATURE.finditer(text)
            if not any(a <= m.start() < b for a, b in heated)
        ]
        tested = sorted(
            tested
            + [_Span(*m.span(), "") for m in _UNSTATED.finditer(text) if not TEMPERATURE.match(text, m.end() + 2)]
        )
        temperature = self._choose(tested, group, index)
        if tested and not (temperature and temperature.text):
            finding.remarks.append("check the test temperature, which is not filled in")
        elif temperature:
            if self.routes.is_tested_at(float(temperature.text), text):
                finding.conditions["test_temperature"] = float(temperature.text)
            else:
                finding.sample = f"at {float(temperature.text):g} °C"
        states = [_Span(*state) for state in self.routes.states(text)]
        state = self._choose(states, group, index)
        # Several values of one quantity and alloy are several samples, and one state does not describe them all.
        if state and not (
            len(states) == 1 and self._is_run(group, index) and len(self.mentions) < 2 and len(tested) < 2
        ):
            finding.sample = finding.processing = state.text
        return finding

    def _is_run(self, group: list[_Figure], index: int) -> bool:
        return sum(self._quantity(group, i) == self._quantity(group, index) for i in range(len(group))) > 1

    def _quantity(self, group: list[_Figure], index: int) -> Named | None:
        figure, text = group[index], self.text
        fitting = [named for named in self.names if properties.fits(named.quantity, figure.unit)]
        if properties.bare_unit(figure.unit) in ("HV", "VHN"):
            return Named(figure.start, figure.start, "hardness")
        for named in fitting:  # "21% compressive strain"
            if re.fullmatch(r" (?:of |in )?(?:tensile |total )?", text[figure.end : named.start]):
                return named
        earlier = [names for names in _lists(text, self.names) if names[0].start < group[0].start]
        names = [named for named in earlier[-1] if named.end <= group[0].start] if earlier else []
        if (
            len(names) == len(group) > 1
            and not _TRANSITION.search(text[: group[0].start])
            and all(properties.fits(n.quantity, f.unit) for n, f in zip(names, group, strict=True))
        ):
            return names[index]
        for listed in reversed(earlier):
            listed = [named for named in listed if named in fitting and named.end <= group[0].start]
            own = [
                g
                for g in self.groups
                if listed
                and g[0].start >= listed[-1].end
                and all(properties.fits(n.quantity, g[0].unit) for n in listed)
            ]
            alike = [f for f in group if listed and properties.fits(listed[0].quantity, f.unit)]
            if (
                len(listed) > 1 and len(own) == len(listed) and group in own
            ):  # "YS and UTS rise from 1 to 2 and from 3 to 4"
                return listed[own.index(group)]
            if len(listed) > 1 and len(alike) == len(listed):
                return listed[alike.index(figure)]
            if len({named.quantity for named in listed}) > 1 and not re.fullmatch(
                r"(?: values?)?(?: of| is| was| ?=) ?|\)? ?\(", text[listed[-1].end : group[0].start]
            ):
                return listed[-1]._replace(quantity=STRENGTH if OTHER not in (n.quantity for n in listed) else OTHER)
            if listed:
                far = group[0].start - listed[-1].end > (110 if figure.unit in ("%", "μm", "nm") else 220)
                return None if far and len(own) < 2 else listed[-1]
        return None

    def _clause(self, figure: _Figure) -> tuple[int, int, bool]:
        """The side of any comparison that a value stands on, and whether that is the side compared with."""
        text = self.text
        turns = [found.start() for found in _COMPARISON.finditer(text)]
        start = max((at for at in turns if at < figure.start), default=0)
        end = min((at for at in turns if at > figure.start), default=len(text))
        compared = any(at < figure.start for at in turns)
        # "Compared with X [3], the alloy has ..." ends its comparison at the comma.
        if (
            compared
            and text[figure.start - 1] != "("
            and text[start : start + 3].lower() in ("com", "in ")
            and (comma := re.search(r", (?:the|this|our|it)\b", text[start : figure.start]))
        ):
            start, compared = start + comma.start(), False
        return start, end, compared

    def _require_own(self, figure: _Figure) -> bool:
        """Whether the value stands in the other half of a comparison. Raises if it is quoted or predicted."""
        start, end, compared = self._clause(figure)
        text, clause = self.text, self.text[start:end]
        cited = CITATION.search(clause) or _HEARSAY.search(clause)
        if (
            self.sentence.background
            or (cited and not THIS_WORK.search(clause))
            or re.match(r"\)? ?\[\d", text[figure.end :])
        ):
            raise Skip("quoted")
        if (
            not self.mentions
            and re.match(r"(?:It|They|Their|This|These|Its)\b", text)
            and CITATION.search(self.context)
        ):
            raise Skip("quoted")
        lead = re.split(r"\b(?:measured|experimental(?:ly)?|while|whereas|but)\b", text[start : figure.start])[-1]
        if PREDICTED.search(lead):
            raise Skip("predicted")
        return compared

    def _choose(self, items: Sequence[Placed], group: list[_Figure], index: int) -> Placed | None:
        """The alloy, state or temperature that a value goes with, if the sentence makes that clear."""
        text, figure = self.text, group[index]
        run = [
            f
            for i, f in enumerate(group)
            if self._quantity(group, i) == self._quantity(group, index) or f.unit[:2] == figure.unit[:2] == "HV"
        ]
        lists = _lists(text, items)
        after = next((listed for listed in lists if listed[0].start >= group[-1].end), None)
        before = [
            [item for item in listed if item.end <= group[0].start]
            for listed in lists
            if listed[0].end <= group[0].start
        ]
        if after and _TIED.fullmatch(re.sub(r",? respectively", "", text[group[-1].end : after[0].start])):
            chosen = after if len(run) > 1 else after[:1]
        elif before:
            chosen = before[-1]
            if len(chosen) > len(run) == 1 and re.fullmatch(
                r"(?: [\w-]+){0,2} ?\(", text[chosen[-1].end : group[0].start]
            ):
                chosen = chosen[-1:]
        elif len(lists) == 1 and not _COMPARISON.search(text, figure.end, lists[0][0].start):
            chosen = lists[0]
        else:
            return None
        if len(chosen) == len(run) > 1:
            return chosen[run.index(figure)]
        if len(chosen) == 1 and len(run) == 2 and _TRANSITION.search(text[: run[0].start]):
            # "From 300 to 500 MPa for B" ends at B and starts at something else; "B rises from ..." is all B's.
            if chosen[0].start > figure.end:
                return chosen[0] if figure is run[1] else None
            return chosen[0] if len(items) == 1 and isinstance(chosen[0], Mention) else None
        if len(chosen) > 1 and len(run) == 1:  # "A and B have 1 MPa at 77 K and 2 MPa at ..."
            own = [
                g
                for g in self.groups
                if self._quantity(g, 0) == self._quantity(group, index) and g[0].start > chosen[-1].end
            ]
            return (
                chosen[own.index(group)]
                if len(own) == len(chosen) and group in own and "respectively" in text
                else None
            )
        return chosen[0] if len(chosen) == 1 else None

    def _is_beside_the_point(self, mention: Mention, group: list[_Figure]) -> bool:
        """Whether a name that a value was not tied to still leaves no doubt about the value's alloy."""
        sole = mention.alloy and self.alloys.only and self.alloys.is_own(mention.alloy)
        return bool(sole or _COMPARISON.search(self.text, group[-1].end, mention.start))

    def _alloy(self, group: list[_Figure], index: int, compared: bool) -> tuple[Alloy, bool]:
        """The alloy, and whether it is only inferred from the sentences before."""
        turn = self._clause(group[index])[0]
        mentions = [mention for mention in self.mentions if mention.start >= turn]
        alloy, inferred = None, False
        if chosen := self._choose(mentions, group, index):
            alloy = chosen.alloy
        elif all(self._is_beside_the_point(mention, group) for mention in mentions):
            if compared and not self.routes.states(self.text[turn:]):
                alloy = None
            elif self.alloys.only:
                alloy = self.alloys.only
            elif not self._is_run(group, index) and not re.search(
                r"(?i)\b(?:alloys|HEAs|content|additions?|all|both)\b", self.text
            ):
                topic, main = self.alloys.topic(self.number), self.alloys.main
                follows = topic and self.alloys.mentions(self.context)
                alloy, inferred = (
                    topic if follows or (topic and main and topic.composition == main.composition) else None,
                    True,
                )
        if alloy is None:
            raise Skip("alloy")
        if not self.alloys.is_own(alloy) and (compared or self.alloys.only):
            raise Skip("quoted")
        return alloy, inferred

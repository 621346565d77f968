"""Values from a paper's sentences. A value is drafted only where its quantity and its alloy are both clear."""

from __future__ import annotations

import re
from collections.abc import Iterator

from alloyatlas.domain.errors import InputError
from alloyatlas.ingest.papers import properties
from alloyatlas.ingest.papers.alloys import Alloys, Mention
from alloyatlas.ingest.papers.document import CITATION, THIS_WORK, Paper
from alloyatlas.ingest.papers.formulas import Alloy
from alloyatlas.ingest.papers.grammar import TIED, Figure, Group, Span, Statement, value_groups
from alloyatlas.ingest.papers.properties import INFERRED, OTHER, PREDICTED, STRENGTH, TEMPERATURE, Finding
from alloyatlas.ingest.papers.routes import HEATED, Routes
from alloyatlas.ingest.papers.skips import Skip, Skips

MAX_NUMBERS = 5000

_VAGUE = re.compile(
    r"(?:\b(?:above|over|below|under|than|exceed\w*|excess of|almost|nearly|beyond|at least|within|between|every|"
    r"by(?: respectively| only| up to| as much as)?|range of|rang\w+ from|strained to|"
    r"(?:increase|decrease|improvement|enhancement|reduction|drop|rise|gain|loss)s? (?:in [\w ]{1,30} )?of|"
    r"(?:at|after|to) (?:an? |the )?(?:\w+ )?strains? of)|[<>≥≤±-]) ?\(?$"
)
_DIFFERENCE = re.compile(r"\)? ?(?:higher|lower|larger|smaller|greater|more|less|harder|stronger)\b")
_SHARE = re.compile(
    r"\)? ?(?:increase|decrease|improvement|enhancement|reduction|of (?:that|its)|offset|proof|yield|cold|CR)\b"
)
_HEARSAY = re.compile(
    r"(?i)\b(?:reported|previous(?:ly)?|literature|earlier|prior (?:work|study)|other (?:studies|authors)|"
    r"they (?:found|showed|obtained|observed)|their (?:work|study|results))\b"
)
_STRANGER = re.compile(
    r"(?i)\b(?:substrate|steels?|superalloys?|pure \w+|counter ?(?:body|part|face)|balls?|base metal|matrix|"
    r"(?:inter-?)?dendrit\w+|(?<!single.)(?<!dual.)(?<!two.)phases?|precipitates|particles|carbides?|regions?)\b"
    r"(?! (?:alloy|HEA|structure))"
)
_UNSTATED = re.compile(r"(?i)\b(?:cryogenic|elevated|high|low|liquid.nitrogen)[ -]temperatures?\b(?! ?(?:\(|of )\d)")


def prose_findings(paper: Paper, alloys: Alloys, routes: Routes, skips: Skips) -> Iterator[Finding]:
    count = 0
    for number, sentence in enumerate(paper.sentences):
        if groups := value_groups(sentence.text):
            if (count := count + sum(map(len, groups))) > MAX_NUMBERS:
                raise InputError(f"A paper's text may have {MAX_NUMBERS:,} numbers with units; this has more.")
            reader = _Reader(paper, number, Statement(sentence.text, groups), alloys, routes)
            for group in groups:
                for figure in group:
                    try:
                        if finding := reader.read(group, figure):
                            yield finding
                    except Skip as skip:
                        skips.add(skip, sentence.text)


class _Reader:
    def __init__(self, paper: Paper, number: int, statement: Statement, alloys: Alloys, routes: Routes) -> None:
        self.number, self.statement, self.alloys, self.routes = number, statement, alloys, routes
        self.sentence, self.text, before = paper.sentences[number], statement.text, paper.sentences[number - 1]
        self.context = before.text if number and before.paragraph == self.sentence.paragraph else ""
        strangers = [Mention(*m.span(), None) for m in _STRANGER.finditer(self.text) if self._is_subject(m)]
        self.mentions = sorted([*alloys.mentions(self.text), *strangers], key=lambda mention: mention.start)

    def _is_subject(self, stranger: re.Match[str]) -> bool:
        """Whether a value could be said to be this thing's: `the hardness of the matrix`, `the substrate (160 HV)`."""
        start, end = stranger.span()
        leads = (self.text[named.end : start] for named in self.statement.names if named.quantity != OTHER)
        return (
            any(re.fullmatch(r"(?: values?)? (?:of|in|for) (?:\S+ ){0,3}", lead) for lead in leads)
            or any(TIED.fullmatch(self.text[group[-1].end : start]) for group in self.statement.groups)
            or bool(re.match(r" (?:\([~≈]?\d|(?:has|had|have|is|was|shows?|exhibits?|with an?)\b)", self.text[end:]))
        )

    def read(self, group: Group, figure: Figure) -> Finding | None:
        named = self.statement.quantities[figure]
        if not named or named.quantity == OTHER or self._is_vague(group, figure):
            return None
        if self.sentence.part == "methods" and named.quantity != "density" and not self.mentions:
            return None
        self._require_own(figure)
        if named.quantity == STRENGTH:
            raise Skip("unclear")
        measured = properties.measure(named.quantity, figure.written, figure.unit)
        if not measured:
            raise Skip("unit")
        alloy, inferred = self._alloy(group, figure)
        own = properties.conditions_in(f"{self.text[named.start : named.end]} {figure.unit}")
        finding = Finding(
            alloy,
            properties.quantity(named.quantity),
            measured[0],
            self.text,
            measured[1],
            place=f"sentence {self.number}",
            conditions=properties.conditions_in(self.text) | own,
            remarks=[INFERRED] * inferred,
        )
        self._describe(finding, group, figure)
        return finding

    def _is_vague(self, group: Group, figure: Figure) -> bool:
        """Limits, ranges and differences are not measurements of one sample."""
        start, end = group[0].start, group[-1].end
        return bool(
            (len(group) == 2 and self.text[group[0].end : group[1].start].strip() == "-")
            or _VAGUE.search(self.text, max(0, start - 60), start)
            or _DIFFERENCE.match(self.text, end)
            or (figure.unit == "%" and _SHARE.match(self.text, end))
        )

    def _require_own(self, figure: Figure) -> None:
        """Raises if a value is quoted or predicted. A citation counts only on the value's side of a comparison."""
        text, side = self.text, self.statement.side(figure.start)
        clause = text
        if self.statement.comparisons and not (text[figure.start - 1] == "(" and _HEARSAY.search(text[: figure.start])):
            clause = "".join(c if self.statement.side(at) == side else " " for at, c in enumerate(text))
        cited = (CITATION.search(clause) or _HEARSAY.search(clause)) and not THIS_WORK.search(clause)
        continued = not self.mentions and re.match(r"(?:It|They|Their|This|These|Its)\b", text)
        marked = re.match(r"\)? ?\[\d", text[figure.end :])
        if self.sentence.background or cited or marked or (continued and CITATION.search(self.context)):
            raise Skip("quoted")
        lead = re.split(r"\b(?:measured|experimental(?:ly)?|while|whereas|but)\b", clause[: figure.start])[-1]
        if PREDICTED.search(lead):
            raise Skip("predicted")

    def _alloy(self, group: Group, figure: Figure) -> tuple[Alloy, bool]:
        """The alloy, and whether it is only inferred from the text before."""
        alloys, side = self.alloys, self.statement.side(figure.start)
        mentions = [mention for mention in self.mentions if self.statement.side(mention.start) == side]
        alloy, inferred = None, False
        if chosen := self.statement.choose(mentions, group, figure):
            alloy = None if self._is_taken(chosen, mentions, group, figure) else chosen.alloy
        elif side and not self.routes.states(self.text[side.start : side.stop]):
            alloy = None
        elif alloys.only and all(mention.alloy and alloys.is_own(mention.alloy) for mention in mentions):
            alloy = alloys.only
        elif not mentions:
            alloy, inferred = self._implied(group, figure), True
        if alloy is None:
            raise Skip("alloy")
        if not alloys.is_own(alloy) and (side or alloys.only):
            raise Skip("quoted")
        return alloy, inferred

    def _is_taken(self, chosen: Mention, mentions: list[Mention], group: Group, figure: Figure) -> bool:
        """In `A has 300 MPa, and more Al raises it to 500 MPa`, the second value is of some other alloy."""
        if self.alloys.only or self.routes.states(self.text) or TEMPERATURE.search(self.text):
            return False
        quantities = self.statement.quantities
        side = self.statement.side
        groups = [
            g for g in self.statement.groups if g[0].start < group[0].start and side(g[0].start) == side(figure.start)
        ]
        earlier = [(g, f) for g in groups for f in g]
        return any(
            quantities[f] == quantities[figure] and self.statement.choose(mentions, g, f) == chosen for g, f in earlier
        )

    def _implied(self, group: Group, figure: Figure) -> Alloy | None:
        run = self.statement.run(group, figure)
        if len(run) > 1:  # "The hardnesses are 1, 2 and 3 HV, respectively", of the paper's three alloys.
            varies = self.routes.states(self.text) or TEMPERATURE.search(self.text)
            listed = self.alloys.listed(len(run)) if "respectively" in self.text and not varies else None
            return listed[run.index(figure)] if listed else None
        if re.search(r"(?i)\b(?:alloys|HEAs|content|additions?|all)\b", self.text):
            return None
        topic, main = self.alloys.topic(self.number), self.alloys.main
        return (
            topic
            if self.alloys.mentions(self.context) or (topic and main and topic.composition == main.composition)
            else None
        )

    def _describe(self, finding: Finding, group: Group, figure: Figure) -> None:
        """Add the test temperature and the sample's state."""
        text = self.text
        heated = [range(*found.span()) for found in HEATED.finditer(text)]
        stated = [m for m in TEMPERATURE.finditer(text) if not any(m.start() in span for span in heated)]
        tested = [Span(*m.span(), str(properties.celsius(m))) for m in stated]
        tested = sorted(tested + [Span(*m.span(), "") for m in _UNSTATED.finditer(text)])
        temperature = self.statement.choose(tested, group, figure)
        if temperature and temperature.text and self.routes.is_tested_at(float(temperature.text), text):
            finding.conditions["test_temperature"] = float(temperature.text)
        elif temperature and temperature.text:
            finding.sample = f"at {float(temperature.text):g} °C"
        elif tested:
            finding.remarks.append("check the test temperature, which is not filled in")
        states = self.routes.states(text)
        # Several values of one quantity and alloy are several samples, and one state does not describe them all.
        shared = len(self.statement.run(group, figure)) > max(len(states), len(self.mentions), len(tested), 1)
        if not shared and (state := self.statement.choose([Span(*state) for state in states], group, figure)):
            finding.sample = finding.processing = state.text

"""The alloys that a paper made, and the names that it calls them by."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from alloyatlas.domain.composition import ALLOYABLE, Basis
from alloyatlas.domain.errors import InputError
from alloyatlas.domain.text import key
from alloyatlas.ingest.papers.authorship import own_alloys
from alloyatlas.ingest.papers.compositions import tabled_compositions
from alloyatlas.ingest.papers.document import CITATION, THIS_WORK, Paper
from alloyatlas.ingest.papers.formulas import (
    AND,
    NUMBER,
    Alloy,
    Written,
    composition_of,
    mixed,
    substituted,
    written_formulas,
)

MAX_ALLOYS = 200
MAX_NAMES = 1000

_RECALL = 40
"""How many sentences back an alloy may have been named, and still be the one meant."""
_LIST = rf"{NUMBER}(?:{AND}{NUMBER}){{0,30}}"
_VARIABLE = re.compile(rf"\b([xyXY])(?: values?)?(?: ?= ?| (?:of|is|was|were) )({_LIST})(?![\d.]*\d| ?(?:-|to|~) ?\d)")
_SWEEP = re.compile(
    rf"\b(?:[xy]|[A-Z][a-z]? content)\b(?: \w+){{0,3}} from (?:[xy] ?= ?)?({NUMBER}) to (?:[xy] ?= ?)?({NUMBER})"
    rf"(?!\.?\d| ?(?:[MG]Pa|HV|%))"
)
_NAME = r"[A-Za-z0-9#][\w.#+-]{0,24}(?<![.-])"
_CALLED = re.compile(
    r"\b(?:denoted|named|referred to|designated|labell?ed|abbreviated|termed|called|marked|coded|hereafter|henceforth)"
    r"(?: (?:as|by|to|the|simply|hereafter|here|referred|denoted|named|alloys?|samples?)\b)*:? [\"“']?"
    rf"({_NAME}(?:[\"”']?{AND}[\"“']?(?!respectively){_NAME}){{0,20}})"
)
_ADDED = r"(?:[A-Z][a-z]?[\d.]{0,4}){1,3}"
_KIND = r"(?:alloy|sample|specimen|HEA|MEA|coating)s?"
_SHORT = re.compile(rf"(?<![\w.])(?:[A-Z][a-z]?-?{NUMBER}){{1,2}}(?![\w]|\.\d)|\b[A-Z][a-z]?-free\b")
_ADDITION = re.compile(rf"(?<![\d.])({_LIST}) ?((?:wt|at|mol|vol)\.? ?%) ?(?:of )?((?:[A-Z][a-z]?\d?){{1,3}})(?![\w])")


class Mention(NamedTuple):
    start: int
    end: int
    alloy: Alloy | None
    """None for a name that stands for several alloys, or for one that could not be worked out."""


class Alloys:
    def __init__(self, paper: Paper) -> None:
        self._names: dict[str, Alloy | None] = {}
        self._series: list[Written] = []
        self._members: dict[tuple[str, float], Alloy] = {}
        self._bases: dict[str, Basis] = {}
        texts = [paper.title, *paper.own_text()]
        for text in texts:
            self._bases |= {w.text: w.basis for w in written_formulas(text) if w.basis and w.text not in self._bases}
        for text in texts:
            self._learn_series(text)
        self.own, self.main = own_alloys(paper, self._alloy)
        self.main = None if self._series else self.main
        if len(self.own) > MAX_ALLOYS:
            raise InputError(f"A paper's text may name {MAX_ALLOYS} alloys. Give a list of data to `import`.")
        self.own |= {alloy.composition.formula: alloy for alloy in self._members.values()}
        self.varied = any(
            found[3] not in ("NaCl", "HCl", "HF") and len(re.findall(NUMBER, found[1])) > 1
            for text in (paper.title, *paper.own_text("abstract", "methods"))
            for found in _ADDITION.finditer(text)
        )
        """Whether the paper varies a composition in a way that its formulas do not show."""
        for text in texts:
            self._learn_names(text)
            self._learn_bracketed(text)
        self._learn_tables(paper)
        names = sorted(self._names, key=len, reverse=True)
        spelled = (re.escape(name).replace(r"\ ", " ?") for name in names if not re.fullmatch(r"[\d.]+|[A-Za-z]", name))
        self._pattern = re.compile(rf"(?<![\w.-])(?:{'|'.join(spelled) or '(?!)'})(?![\w]|\.\d)")
        self._sentences, self._tables = paper.sentences, paper.tables
        self.mentions = cache(self._mentions)
        self._by_key = {key(name.replace(".", "p")): alloy for name, alloy in self._names.items()}

    @property
    def only(self) -> Alloy | None:
        """The alloy that a value with no name must be about."""
        return next(iter(self.own.values())) if len(self.own) == 1 and not (self._series or self.varied) else None

    def topic(self, sentence: int) -> Alloy | None:
        """The alloy under discussion: the only one that the last sentences to name any have named."""
        for earlier in reversed(self._sentences[max(0, sentence - _RECALL) : sentence]):
            named = [] if CITATION.search(earlier.text) else [m.alloy for m in self.mentions(earlier.text)]
            if named := [alloy for alloy in named if alloy is None or self.is_own(alloy)]:
                distinct = {alloy and alloy.composition.formula for alloy in named}
                return named[0] if len(distinct) == 1 else None
        return None

    def is_own(self, alloy: Alloy) -> bool:
        return bool(alloy.remark) or alloy.composition.formula in self.own

    def listed(self, count: int) -> list[Alloy] | None:
        """The paper's alloys in the one order in which its series and tables list that many."""
        columns: list[Sequence[Alloy | None]] = [list(self._members.values())]
        columns += [[m.alloy for row in table.rows for m in self.mentions(row[0])] for table in self._tables]
        orders = {}
        for column in columns:
            alloys = {alloy.composition.formula: alloy for alloy in column if alloy}
            orders[tuple(alloys)] = list(alloys.values())
        fitting = [order for order in orders.values() if len(order) == count]
        return fitting[0] if len(fitting) == 1 and count >= max(map(len, orders)) else None

    def _mentions(self, text: str) -> list[Mention]:
        """In order of position. Where names overlap, the first kind found here wins."""
        formulas = list(written_formulas(text))
        series = next((w for w in formulas if w.variable), self._series[0] if len(self._series) == 1 else None)
        found: list[Mention] = []
        for mention in (
            *self._additions(text, formulas),
            *(Mention(w.start, w.end, self._alloy(w)) for w in formulas if not w.variable),
            *self._named(text),
            *(self._by_variable(text, series) if series else ()),
            *(m for short in _SHORT.finditer(text) if (m := Mention(*short.span(), self._short(short[0]))).alloy),
        ):
            if not any(mention.start < other.end and other.start < mention.end for other in found):
                found.append(mention)
        # "CoCrNi with 2 at.% C" names one alloy, not two.
        if added := [m for m in found if m.alloy and " plus " in m.alloy.remark]:
            found = [m for m in found if not any(_modifies(text, m, other) for other in added)]
        found = [m._replace(alloy=None) if _is_altered(text, m, found) else m for m in found]
        found = found or [Mention(w.start, w.end, None) for w in formulas]
        return sorted(found, key=lambda mention: mention.start)

    def labelled(self, label: str) -> Alloy | None:
        """The alloy that a whole table cell names, even by a number or a letter."""
        bare = re.sub(rf"(?i)^{_KIND} | {_KIND}$", "", label)
        return next(filter(None, (self._by_key.get(key(name.replace(".", "p"))) for name in (label, bare))), None)

    def with_amount(self, heading: str, amount: str, context: str) -> Alloy | None:
        """The member of a series that a column such as `x` or `Al content` picks."""
        if not re.fullmatch(NUMBER, amount):
            return None
        series = [w for w in written_formulas(context) if w.variable] or self._series
        words = set(re.findall(r"[A-Za-z]+", heading))
        fitting = {w.text: w for w in series if {w.variable, w.variable.upper(), w.varies, "Alloy", "Alloys"} & words}
        return self._member(next(iter(fitting.values())), amount) if len(fitting) == 1 else None

    def _alloy(self, written: Written) -> Alloy | None:
        basis = written.basis or self._bases.get(written.text)
        composition = composition_of(written.text, basis)
        stated = basis and basis != ("wt" if "-" in written.text else "at") and re.search(r"\d", written.text)
        return Alloy(f"{written.text} ({basis}%)" if stated else written.text, composition) if composition else None

    def _member(self, series: Written, amount: str) -> Alloy | None:
        alloy = self._alloy(
            series._replace(
                text=substituted(series.text, series.variable, float(amount)),
                basis=series.basis or self._bases.get(series.text),
            )
        )
        return alloy and alloy._replace(remark=f"{series.text} with {series.variable} = {amount}")

    def _learn_series(self, text: str) -> None:
        all_series = [w for w in written_formulas(text) if w.variable]
        for series in all_series:
            listed = [m for m in _VARIABLE.finditer(text, series.end) if m[1].lower() == series.variable]
            cited = CITATION.search(text) and not THIS_WORK.search(text)
            if cited or len(self._members) > MAX_ALLOYS:
                continue
            if series.text not in (known.text for known in self._series):
                self._series.append(series)
            for amount in re.findall(NUMBER, listed[0][2]) if listed else ():
                if member := self._member(series, amount):
                    self._members[series.text, float(amount)] = member

    def _name(self, name: str, alloy: Alloy) -> None:
        """A name that the paper gives to two alloys names neither."""
        if len(self._names) > MAX_NAMES:
            raise InputError(f"A paper may name {MAX_NAMES:,} samples. Give a table of data to `import`.")
        known = self._names.setdefault(name, alloy)
        if known and known.composition.distance(alloy.composition) > 0.05:
            self._names[name] = None

    def _learn_names(self, text: str) -> None:
        formulas = list(written_formulas(text))
        for called in _CALLED.finditer(text):
            names = [name.strip("\"“”'") for name in re.split(AND, called[1])]
            names = [name for name in names if not name.islower() or re.search(r"\d", name)]
            earlier = [w for w in formulas if w.end <= called.start()]
            alloys = [a for w in earlier for a in self._expanded(w)] if earlier else list(self._members.values())
            if len(names) == 1 and earlier and not earlier[-1].variable and called.start() - earlier[-1].end < 45:
                alloys = alloys[-1:]
            for name, alloy in zip(names, alloys, strict=True) if len(names) == len(alloys) else ():
                self._name(name, alloy)

    def _learn_bracketed(self, text: str) -> None:
        """`CoCrNi (MEA1)` and `MEA1 (CoCrNi)`."""
        for written in written_formulas(text):
            after = re.match(
                rf"(?: \(\w+\.? ?%\))?(?: {_KIND})? \((?:\w+\.? ?%[,;] )?((?:{_KIND} )?{_NAME})\)",
                text[written.end :],
                re.I,
            )
            before = re.search(rf"(?<![\w.-])({_NAME})(?: {_KIND})? \($", text[: written.start][-50:])
            name = after[1] if after else before[1] if before and text[written.end : written.end + 1] == ")" else ""
            general = re.fullmatch(
                r"[A-Z]?(?:[HM]EA|CCA|MPEA)C?s?|[FB]CC|HCP|[a-z.-]+|[A-Z][a-z]{2,}|[\d.]+|[\d.]+ ?HV.*", name
            )
            if name and not general and not written.variable and (alloy := self._alloy(written)):
                self._name(name, alloy)

    def _expanded(self, written: Written) -> list[Alloy]:
        if written.variable:
            return [alloy for (series, _), alloy in self._members.items() if series == written.text]
        return list(filter(None, [self._alloy(written)]))

    def _learn_tables(self, paper: Paper) -> None:
        for table in paper.tables:
            for row in table.rows[1:]:  # a name beside its formula
                whole = [w for cell in row[1:3] for w in written_formulas(cell) if w.end - w.start > len(cell) - 3]
                unnamed = 0 < len(row[0]) < 25 and not any(written_formulas(row[0]))
                if whole and unnamed and not CITATION.search(" ".join(row)) and (alloy := self._alloy(whole[0])):
                    self._name(row[0], alloy)
            for name, composition in tabled_compositions(table).items():
                # A table that repeats a known alloy with analysed amounts does not make a second one.
                near = [
                    a
                    for a in self.own.values()
                    if a.composition.distance(composition) < 5
                    and set(a.composition.elements) == set(composition.elements)
                ]
                if name in self._names or any(written_formulas(name)) or self._short(name):
                    continue
                if near:
                    self._name(name, min(near, key=lambda alloy: alloy.composition.distance(composition)))
                else:
                    self._name(
                        name, Alloy(composition.formula, composition, f"the composition that a table gives for {name}")
                    )
                    self.varied = True

    def _named(self, text: str) -> Iterator[Mention]:
        for found in self._pattern.finditer(text):
            yield Mention(*found.span(), self.labelled(found[0]))
        for found in re.finditer(r"\b(?:[Aa]lloy|[Ss]ample) (?:#|No\. ?)?([A-Z]|\d{1,2})\b", text):
            if alloy := self.labelled(found[1]):
                yield Mention(*found.span(), alloy)

    def _by_variable(self, text: str, series: Written) -> Iterator[Mention]:
        for found in _SWEEP.finditer(text):
            yield from (Mention(*found.span(i), self._member(series, found[i])) for i in (1, 2))
        for found in _VARIABLE.finditer(text):
            for amount in re.compile(NUMBER).finditer(text, *found.span(2)):
                start = found.start() if amount.start() == found.start(2) else amount.start()
                yield Mention(start, amount.end(), self._member(series, amount[0]))

    def _short(self, name: str) -> Alloy | None:
        """`Al0.5`, `Al05` and `Al-free` are the one own alloy with that amount."""
        if not _SHORT.fullmatch(name) or name in ("B2", "C14", "C15", "C36"):
            return None
        amounts = re.findall(rf"([A-Z][a-z]?)-?({NUMBER})", name.replace("-free", "0"))
        wanted = {symbol: float(re.sub(r"^0(?=\d)", "0.", amount)) for symbol, amount in amounts}
        present = {symbol for alloy in self.own.values() for symbol in alloy.composition.elements}
        series = [s for s in self._series if [s.varies] == list(wanted)]
        if len(series) == 1:
            (amount,), text = wanted.values(), series[0].text
            if not any(known == text for known, _ in self._members):
                return self._member(series[0], f"{amount:g}") if amount < 5 or "100" in text else None
            # Al15 is Al1.5 in a series that has no 15.
            return self._members.get((text, amount)) or self._members.get((text, amount / 10))

        def amount_in(alloy: Alloy, symbol: str) -> float:
            found = re.search(
                rf"({NUMBER}){symbol}(?![a-z])" if "-" in alloy.formula else rf"{symbol}(?![a-z])({NUMBER})?",
                alloy.formula,
            )
            return float(found[1] or 1) if found else 0.0

        fitting = [a for a in self.own.values() if all(amount_in(a, symbol) == n for symbol, n in wanted.items())]
        return fitting[0] if len(fitting) == 1 and len(self.own) > 1 and wanted.keys() <= present else None

    def _additions(self, text: str, formulas: list[Written]) -> Iterator[Mention]:
        """`with 2 and 4 at.% C` names alloys that are the base alloy with that share of the whole added."""
        for found in _ADDITION.finditer(text):
            symbols = set(re.findall("[A-Z][a-z]?", found[3]))
            if not symbols <= ALLOYABLE or symbols & {"Cl", "H", "F", "Na"}:
                continue
            series = [s for s in self._series if s.varies == found[3]]
            named = [alloy for w in formulas if not w.variable and (alloy := self._alloy(w))]
            bases = [alloy for alloy in named or self.own.values() if not symbols & set(alloy.composition.elements)]
            for amount in re.compile(NUMBER).finditer(text, *found.span(1)):
                span = amount.start(), found.end() if amount.end() == found.end(1) else amount.end()
                if series:
                    yield Mention(*span, self._members.get((series[0].text, float(amount[0]))))
                elif alloy := self._with_share(found[3], float(amount[0]), found[2]):
                    yield Mention(*span, alloy)
                elif bases:
                    yield Mention(*span, mixed(bases[0], amount[0], found[2], found[3]) if len(bases) == 1 else None)

    def _with_share(self, symbol: str, share: float, unit: str) -> Alloy | None:
        shares = [
            (a, a.composition.wt_percent if "wt" in unit else a.composition.at_percent) for a in self.own.values()
        ]
        fitting = [alloy for alloy, amounts in shares if abs(amounts.get(symbol, 0) - share) <= 0.03 * share]
        return fitting[0] if len(fitting) == 1 else None


def _is_altered(text: str, mention: Mention, mentions: list[Mention]) -> bool:
    """`CoCrNi-2Mo`, `CoCrNi + TiC` and `TiC/CoCrNi` are not CoCrNi."""
    after = re.compile(rf"(?:-| ?[+/] ?)[\d.]*%? ?({_ADDED})(?!\w)").match(text, mention.end)
    before = re.search(rf"(?<!\w)({_ADDED})[-/]$", text[: mention.start][-12:])
    if after and any(other.start in range(*after.span()) for other in mentions):
        return False
    added = [found[1] for found in (after, before) if found]
    return any(re.search("[a-z]|^(?:W?C|B|N)$", part) and part != "As" and composition_of(part) for part in added)


def _modifies(text: str, base: Mention, added: Mention) -> bool:
    between = text[base.end : added.start]
    joined = re.fullmatch(r"(?: [\w-]+){0,3} (?:with|containing|doped with) | ?[-+/] ?", between)
    return bool(joined) and not re.search(r"\b(?:and|than|compared)\b", between)

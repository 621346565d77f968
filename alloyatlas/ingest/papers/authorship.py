"""Which of the alloys that a paper names are its own."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable

from alloyatlas.ingest.papers.document import CITATION, Paper
from alloyatlas.ingest.papers.formulas import Alloy, Written, written_formulas

_WEIGHTS = {"title": 10.0, "methods": 3.0, "abstract": 2.0, "results": 0.5}
_ENOUGH = 1.5
_OTHERS = re.compile(r"\b(?:than|compared|reported|previous|such as|e\.g)\b")
_NOT_A_SAMPLE = re.compile(
    r" (?:\w+ )?(?:substrate|ball|counter|ring|can|vial|crucible)s?\b|\)?[ -](?:based?|system|family)\b|\)-"
)


def own_alloys(paper: Paper, read: Callable[[Written], Alloy | None]) -> tuple[dict[str, Alloy], Alloy | None]:
    """Those that the title, abstract or methods name, or the results dwell on, by composition.

    The second result is the alloy that the paper is mostly about, if there is one.
    """
    found: dict[str, Alloy] = {}
    parts: dict[str, list[str]] = defaultdict(list)
    for text, part in [(paper.title, "title"), *((sentence.text, sentence.part) for sentence in paper.sentences)]:
        for written in written_formulas(text):
            if not written.variable and not _NOT_A_SAMPLE.match(text, written.end) and (alloy := read(written)):
                found.setdefault(alloy.composition.formula, alloy)
                cited = CITATION.search(text) or _OTHERS.search(text, 0, written.start)
                parts[alloy.composition.formula].append("cited" if cited else part)
    if any("methods" in each for each in parts.values()):  # Then an alloy that is cited and not among them is not made.
        parts = {
            n: each for n, each in parts.items() if "cited" not in each or {"title", "methods", "abstract"} & {*each}
        }
    weights = {name: sum(_WEIGHTS.get(part, 0) for part in each) for name, each in parts.items()}
    first, second = [*sorted(weights.values(), reverse=True), 0, 0][:2]
    own = {name: found[name] for name, weight in weights.items() if weight >= min(_ENOUGH, first) > 0}
    return own, own[max(weights, key=weights.__getitem__)] if first > max(_WEIGHTS["title"], 2 * second) else None

"""A paper as sentences and tables, each knowing which part of the paper it stands in."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.record import read_doi
from alloyatlas.ingest.papers.markup import plain

MAX_CHARACTERS = 500_000
MAX_CELLS = 20_000
MAX_SENTENCE = 1500
"""A longer run of text with no full stop is not prose, and is passed over."""
MAX_CELL = 200

Part = Literal["abstract", "introduction", "methods", "results", "references"]

CAPTION = re.compile(r"(?:Supplementary )?(?:Table|TABLE|Tab\.) ?S?[\dIVX]{1,4}\b(?! (?:[a-z]|\())")
CITATION = re.compile(
    r"\[(?!0|1[01][01]\])\d{1,3}(?: ?[-,] ?\d{1,3}){0,30}\]|"
    r"\b[Rr]efs?\.? ?\[?\d|\bet al\b|\([A-Z][^()]{2,60}, (?:19|20)\d\d\)"
)
THIS_WORK = re.compile(
    r"\b(?:this|present|current|our) (?:work|study|paper|research|investigation|article)\b|\bhere(?:in)?,? we\b", re.I
)

_PARTS: dict[Part, str] = {
    "abstract": r"abstract",
    "introduction": r"introduction|background",
    "methods": r"(?:\w+ ){0,3}(?:experimental|experiments?|methods?|methodology)(?: \w+){0,3}|materials",
    "results": r"(?:\w+ )?results?(?: \w+){0,3}|discussions?|(?:summary and )?conclu\w+(?: \w+){0,2}|summary",
    "references": r"references(?: and notes)?|bibliography|acknowledge?ments?|author contributions",
}
_STOP = re.compile(r"(?<=[.!?])(?: ?\[[\d, -]{1,40}\])? (?=[A-Z(]|\d\. )")
_SHORTENED = re.compile(r"(?:\b(?:Figs?|Refs?|Eqs?|al|vs|No|ca|approx|e\.g|i\.e|Tab|wt|Ltd|Co|Inc)|Table \d+)\.$")
_LEGEND = re.compile(r"(?:Fig(?:ure|\.)|Table) ?S?\d+(?:[.:]| [^a-z])|Keywords")
_LISTED_WORK = re.compile(r"\[?\d{1,3}[.\]]? [A-Z][\w'-]+,? [A-Z]\..*\b(?:19|20)\d\d\b")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass
class Table:
    rows: list[list[str]]
    """A cell that spans columns is repeated, or followed by blanks."""
    caption: str = ""
    footnote: str = ""
    paragraph: int = 0
    """The number of the last paragraph before it."""


Block = str | Heading | Table


@dataclass(frozen=True)
class Sentence:
    text: str
    part: Part
    paragraph: int

    @property
    def background(self) -> bool:
        """Whether the sentence is about other people's work, judged by where it stands."""
        return self.part == "introduction" and not THIS_WORK.search(self.text)


@dataclass
class Paper:
    title: str = ""
    sentences: list[Sentence] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    doi: str | None = None

    def own_text(self, *parts: Part) -> list[str]:
        """The sentences that tell of the paper's own work, in these parts or in all."""
        return [s.text for s in self.sentences if not s.background and (not parts or s.part in parts)]


def assemble(raw: list[Block]) -> Paper:
    """Blocks as a reader found them, markup and all."""
    blocks = _plain_blocks(raw)
    paper = Paper(doi=_doi(blocks))
    title = next((b for b in blocks[:12] if isinstance(b, Heading) and len(b.text) > 15 and not _part(b)), None)
    paper.title = title.text if title else next((b for b in blocks[:3] if isinstance(b, str) and len(b) < 250), "")
    prose: list[tuple[Part, str]] = []
    blocks = _without_running_heads(blocks)
    sectioned = any(_part(block) in ("introduction", "results") for block in blocks)
    current: Part = "abstract" if sectioned else "results"
    for at, block in enumerate(blocks):
        if part := _part(block):
            current = part
        elif isinstance(block, Table):
            paper.tables.append(replace(_captioned(block, blocks, at), paragraph=len(prose) - 1))
        elif isinstance(block, str) and current != "references" and not _LISTED_WORK.match(block[:400]):
            # Some journals print the introduction under no heading, straight after the abstract.
            if current == "abstract" and len(block) > 400 and any(len(text) > 500 for _, text in prose):
                current = "introduction" if CITATION.search(block) else current
            _add(prose, current, block)
    for number, (where, text) in enumerate(prose):
        own = False
        for sentence in _sentences(text):
            # What follows "In this work" in the introduction is the paper's own summary.
            own = own or (where == "introduction" and bool(THIS_WORK.search(sentence)))
            paper.sentences.append(Sentence(sentence, "abstract" if own else where, number))
    return paper


def _plain_blocks(raw: list[Block]) -> list[Block]:
    if sum(len(row) for block in raw if isinstance(block, Table) for row in block.rows) > MAX_CELLS:
        raise InputError(f"A paper's tables may have {MAX_CELLS:,} cells. Give a table of data to `import`.")
    blocks: list[Block] = []
    for block in raw:
        if isinstance(block, Table):
            rows = [[plain(cell[: 5 * MAX_CELL])[:MAX_CELL] for cell in row] for row in block.rows if any(row)]
            width = max(map(len, rows), default=0)
            if width * len(rows) > MAX_CELLS:
                raise InputError(f"A table may have {MAX_CELLS:,} cells. Give a table of data to `import`.")
            blocks += [Table([row + [""] * (width - len(row)) for row in rows], plain(block.caption))] * bool(rows)
        elif text := plain(block if isinstance(block, str) else block.text):
            blocks.append(text if isinstance(block, str) else Heading(text[:MAX_SENTENCE]))
    return blocks


def _part(block: Block) -> Part | None:
    text = "" if isinstance(block, Table) else block if isinstance(block, str) else block.text
    name = re.sub(r"^(?:\d|[IVX]{1,4})[.)]? ", "", text).rstrip(".:") if len(text) < 70 else ""
    if isinstance(block, str) and (text.endswith(".") or not name[:1].isupper()):
        return None
    return next((part for part, pattern in _PARTS.items() if re.fullmatch(pattern, name, re.IGNORECASE)), None)


def _doi(blocks: list[Block]) -> str | None:
    """The paper's own DOI stands near its start or in its running head, and the references' do not."""
    for block in blocks[:30]:
        if _part(block) == "references":
            break
        own = isinstance(block, str) and (len(block) < 200 or block.startswith("Citation"))
        if (
            own
            and not _LISTED_WORK.match(str(block))
            and (found := re.search(r"(?i)doi.{0,12}\b10\.\d{4,9}/\S+", str(block)))
        ):
            return read_doi(found[0])
    return None


def _without_running_heads(blocks: list[Block]) -> list[Block]:
    def shape(block: Block) -> str | None:
        short = isinstance(block, str) and len(block) < 160 and not block.endswith(".") and not CAPTION.match(block)
        return re.sub(r"\d+", "0", str(block)) if short and not re.search(r"Pa\b|HV|%", str(block)) else None

    counts = Counter(map(shape, blocks))
    return [block for block in blocks if shape(block) is None or counts[shape(block)] < 3]


def _captioned(table: Table, blocks: list[Block], at: int) -> Table:
    def text(index: int) -> str:
        block = blocks[index] if 0 <= index < len(blocks) else ""
        return block if isinstance(block, str) else block.text if isinstance(block, Heading) else ""

    before, after = text(at - 1), text(at + 1)
    candidates = [before, f"{text(at - 2)} {before}" if len(text(at - 2)) < 200 else ""]
    if not (at + 2 < len(blocks) and isinstance(blocks[at + 2], Table)):
        candidates.append(after)
    caption = table.caption or next(filter(CAPTION.match, candidates), "")
    footnote = after if re.match(r"\*|\^|†|Notes?\b|[a-d]\)? [A-Z]", after) else ""
    return Table(table.rows, caption[:MAX_SENTENCE], footnote[:MAX_SENTENCE])


def _add(prose: list[tuple[Part, str]], part: Part, text: str) -> None:
    """Join a paragraph that a page break or a figure cut in two."""
    if text[0].islower() or re.match(r"\d+(?:\.\d+)? ?(?:%|[MG]Pa|HV|°C)", text):
        for back in range(len(prose) - 1, max(-1, len(prose) - 5), -1):
            where, earlier = prose[back]
            if not _LEGEND.match(earlier) and len(earlier) > 60:
                if where == part and not earlier.endswith((".", ":")) and len(earlier) < 20_000:
                    prose[back] = where, f"{earlier} {text}"
                    return
                break
    elif prose and prose[-1][0] == part and _breaks_off(prose[-1][1]) and not _LEGEND.match(text):
        prose[-1] = part, f"{prose[-1][1]} {text}"
        return
    prose.append((part, text))


def _breaks_off(text: str) -> bool:
    unfinished = re.search(r" [a-z]+$|,$", text[-20:])
    return bool(unfinished) and 60 < len(text) < 20_000 and not _LEGEND.match(text)


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for stop in [*_STOP.finditer(text), None]:
        if stop and _SHORTENED.search(text[max(start, stop.start() - 12) : stop.start()]):
            continue
        end = stop.end() if stop else len(text)
        if end - start <= MAX_SENTENCE:
            yield text[start:end].strip()
        start = end

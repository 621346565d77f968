"""Reading a paper from PDF, HTML, Markdown or plain text."""

from __future__ import annotations

import re
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from bs4.element import PreformattedString
from markdown_it import MarkdownIt

from alloyatlas.domain.errors import InputError
from alloyatlas.ingest.papers.document import MAX_CELLS, MAX_CHARACTERS, Block, Heading, Paper, Table, assemble
from alloyatlas.ingest.papers.markup import without_latex
from alloyatlas.ingest.tables.grids import read_text

MAX_HTML = 20_000_000
MAX_NESTING = 200
MAX_SPAN = 50

_INLINE = {"a", "abbr", "b", "cite", "code", "em", "font", "i", "small", "span", "strong", "u", "var", "math"}
_INLINE |= {"mi", "mn", "mo", "mrow", "mtext", "semantics", "mstyle"}
_UNSEEN = {"script", "style", "head", "nav", "noscript", "template", "svg", "button", "annotation", "img"}
_SCRIPTS = {"sub": "_", "sup": "^", "msub": "_", "msup": "^"}


def read_paper(path: Path) -> Paper:
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        from alloyatlas.ingest.papers.pdf import pdf_blocks

        return assemble(pdf_blocks(path))
    if suffix not in (".html", ".htm", ".xhtml", ".md", ".markdown", ".txt", ""):
        raise InputError(f"A paper is read from .pdf, .html, .md or .txt. Save {path.name} as one of these.")
    text, is_html = read_text(path), "htm" in suffix
    if len(text) > (MAX_HTML if is_html else MAX_CHARACTERS):
        raise InputError(f"A paper may have {MAX_CHARACTERS:,} characters of text; {path.name} has more.")
    blocks = _html_blocks(text if is_html else markdown_html(_with_pipe_tables(without_latex(text))))
    if not blocks:
        raise InputError(f"{path.name} has no text.")
    if sum(len(block) for block in blocks if isinstance(block, str)) > MAX_CHARACTERS:
        raise InputError(f"A paper may have {MAX_CHARACTERS:,} characters of text; {path.name} has more.")
    return assemble(blocks)


def markdown_html(text: str) -> str:
    """Markdown as HTML, with `_{}` and `^{}` as subscripts and superscripts."""

    def script(found: re.Match[str]) -> str:
        tag = "sub" if found[1] == "_" else "sup"
        return f"<{tag}>{escape(found[2].replace('*', ''), quote=False)}</{tag}>"

    text = re.sub(r" {0,2}([_^])\{([^{}|\n]{0,80})\}", script, text)
    return str(MarkdownIt("commonmark").enable("table").disable(["code", "list"]).render(text))


def _with_pipe_tables(text: str) -> str:
    """Plain text lines up its tables with tabs or spaces, and often parts its paragraphs with one line break."""
    lines, result, at = [*text.splitlines(), ""], [], 0
    while at < len(lines):
        rows: list[list[str]] = []
        while cells := _cells(lines[at + len(rows)]):
            rows.append(cells)
        width = max(map(len, rows), default=0)
        if len(rows) > 1 and width * len(rows) <= MAX_CELLS:
            # A header with no heading over the row labels is one cell short.
            rows[0] = [""] * (len(rows[0]) == width - 1 and "\t" not in lines[at]) + rows[0]
            piped = ["|" + "|".join(row + [""] * (width - len(row))) + "|" for row in rows]
            result += ["", piped[0], "|" + "---|" * width, *piped[1:], ""]
        else:
            for line in lines[at : at + max(1, len(rows))]:
                alone = re.fullmatch(r"(?:\d[\d.]{0,5} )?[A-Z][a-z]+(?: \w+){0,3}", line.strip())
                starts = alone or re.match(r"(?:Table|Fig(?:ure|\.)) ?\d+[.:|]|\d{1,3}\. [A-Z]|[-*] ", line)
                result += (
                    [""] * bool(starts) + [line] + [""] * bool(alone and not line[-1:].isdigit() and len(line) < 40)
                )
        at += max(1, len(rows))
    return "\n".join(result)


def _cells(line: str) -> list[str]:
    if "|" in line or "<t" in line or len(line) > 400 or not line.strip():
        return []
    cells = line.rstrip().split("\t") if "\t" in line.strip() else re.split(r" {2,}", line.strip())
    return cells if len(cells) > 1 and max(map(len, cells)) < 50 else []


def _html_blocks(html: str) -> list[Block]:
    soup = BeautifulSoup(html, "html.parser")
    doi = soup.find("meta", attrs={"name": "citation_doi"})
    blocks: list[Block] = [f"doi: {doi.get('content')}", ""] if isinstance(doi, Tag) else [""]
    _walk(soup, blocks, 0)
    return [block for block in blocks if not isinstance(block, str) or block.strip()]


def _walk(tag: Tag, blocks: list[Block], depth: int) -> None:
    """Append a tag's content. The last block is always the paragraph being written."""
    if depth > MAX_NESTING:
        raise InputError(f"HTML may nest {MAX_NESTING} deep.")
    for child in tag.children:
        if not isinstance(child, Tag):
            blocks[-1] = f"{blocks[-1]}{'' if isinstance(child, PreformattedString) else child}"
        elif child.name in _SCRIPTS:
            parts = child.find_all(True, recursive=False) if child.name[0] == "m" else []
            base, script = (_text(parts[0], depth), parts[-1]) if parts else ("", child)
            blocks[-1] = f"{blocks[-1]}{base}{_SCRIPTS[child.name]}{{{_text(script, depth)}}}"
        elif child.name == "br":
            blocks[-1] = f"{blocks[-1]} "
        elif child.name in _INLINE:
            _walk(child, blocks, depth + 1)
        elif child.name == "table" and not child.find("table"):
            blocks += [_table(child, depth), ""]
        elif re.fullmatch(r"h[1-6]", child.name):
            blocks += [Heading(_text(child, depth)), ""]
        elif child.name not in _UNSEEN:
            blocks.append("")
            _walk(child, blocks, depth + 1)
            blocks.append("")


def _text(tag: Tag, depth: int) -> str:
    parts: list[Block] = [""]
    _walk(tag, parts, depth + 1)
    return " ".join(part for part in parts if isinstance(part, str)).strip()


def _table(tag: Tag, depth: int) -> Table:
    grid: dict[tuple[int, int], str] = {}
    rows = tag.find_all("tr")
    for row, line in enumerate(rows):
        column = 0
        for cell in line.find_all(["td", "th"], recursive=False):
            while (row, column) in grid:
                column += 1
            down, across = (_span(cell, name) for name in ("rowspan", "colspan"))
            text = _text(cell, depth)
            grid |= {(row + i, column + j): text for i in range(down) for j in range(across)}
            column += across
            if max(len(grid), column * len(rows)) > MAX_CELLS:
                raise InputError(f"A table may have {MAX_CELLS:,} cells. Give a table of data to `import`.")
    width = max((column + 1 for _, column in grid), default=0)
    cells = [[grid.get((row, column), "") for column in range(width)] for row in range(len(rows))]
    return Table(cells, _text(tag.caption, depth) if tag.caption else "")


def _span(cell: Tag, name: str) -> int:
    written = str(cell.get(name, "")).strip()
    return max(1, min(int(written), MAX_SPAN)) if re.fullmatch(r"[0-9]{1,6}", written) else 1

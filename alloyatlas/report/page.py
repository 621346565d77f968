"""One HTML page that needs no network. Callers escape any text that came from a user."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

BLUE, ORANGE = "#1f6fb2", "#c2571a"

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<style>
body {{ font: 15px/1.45 system-ui, sans-serif; color: #1d2733; max-width: 1150px; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse; width: 100% }}
th, td {{ text-align: left; vertical-align: top; padding: .4em .7em; border-bottom: 1px solid #d8dee6 }}
td:nth-child(2), td:last-child {{ overflow-wrap: anywhere }}
small {{ color: #5b6878 }}
</style><script>{script}</script></head><body><h1>{title}</h1>{body}</body></html>
"""


def page(title: str, parts: Iterable[str | go.Figure]) -> str:
    body = (
        part
        if isinstance(part, str)
        else part.update_layout(template="plotly_white").to_html(
            full_html=False, include_plotlyjs=False, config={"displaylogo": False}
        )
        for part in parts
    )
    return _PAGE.format(title=escape(title), script=get_plotlyjs(), body="\n".join(body))


def paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def common_warnings(each: Sequence[Sequence[str]]) -> list[str]:
    """Those that every row of a table has, to be said once above it."""
    return [text for text in each[0] if all(text in texts for texts in each)]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The header is text, and the rows are HTML."""
    lines = ["".join(f"<th>{escape(name)}</th>" for name in header)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def formula(text: str) -> str:
    """With subscripts."""
    return "".join(f"<sub>{c}</sub>" if c in "0123456789." else escape(c) for c in text).replace("</sub><sub>", "")

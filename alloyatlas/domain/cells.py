"""Writing cells that a spreadsheet will show as they are, and never run as formulas."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

Cell = str | float | None

_LIVE = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def disarm(text: str) -> str:
    """Put an apostrophe before text that would start a formula. `rearm` takes it off again."""
    return "'" + text if _LIVE.match(text) else text


def rearm(text: str) -> str:
    return text[1:] if text.startswith("'") and _LIVE.match(text) else text


def csv_bytes(rows: Iterable[Sequence[Cell]], separator: str = ",") -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows(
        [disarm(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    # The byte-order mark is what makes Excel read µ and ° rightly.
    return text.getvalue().encode("utf-8-sig")


def write_csv(path: Path, rows: Iterable[Sequence[Cell]], separator: str = ",") -> None:
    path.write_bytes(csv_bytes(rows, separator))

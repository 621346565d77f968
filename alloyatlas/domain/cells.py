"""Writing cells that a spreadsheet will show as they are, and never run as formulas."""

import csv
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


def write_csv(path: Path, rows: Iterable[Sequence[Cell]], separator: str = ",") -> None:
    # The byte-order mark is what makes Excel read µ and ° rightly.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [disarm(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )

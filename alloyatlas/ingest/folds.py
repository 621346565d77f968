"""A file that assigns records to test folds."""

from pathlib import Path

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.text import key
from alloyatlas.domain.values import read_value
from alloyatlas.ingest.tables.grids import read_grids

_FOLD_HEADINGS = ("testfold", "fold", "split")
_SPLITS = {"test": "test"} | dict.fromkeys(("train", "training", "val", "valid", "validation"), "")


def _recognised(cells: list[str]) -> int:
    names = set(map(key, cells))
    return "id" in names and not names.isdisjoint(_FOLD_HEADINGS)


def _fold(cell: str) -> str:
    """`1`, `1.0` and `1e0` are one fold."""
    if cell.lower() in _SPLITS:
        return _SPLITS[cell.lower()]
    value = read_value(cell)
    return f"{value.number:g}" if value else ""


def read_folds(path: Path) -> dict[str, str]:
    """Each id's test fold, from columns `id` and `test_fold` (blank: never tested) or `split` (`test`)."""
    for grid in read_grids(path, _recognised):
        for start, line in enumerate(grid.lines[:50], 1):
            if _recognised(line.cells):
                names = list(map(key, line.cells))
                column = next(name for name in _FOLD_HEADINGS if name in names)
                rows = [dict(zip(names, cells, strict=False)) for _, cells in grid.lines[start:]]
                folds = {row.get("id", ""): _fold(row.get(column, "")) for row in rows}
                if len(folds) < len(rows):
                    raise InputError(f"{path.name} lists an id twice. A record belongs to one test fold.")
                return {name: fold for name, fold in folds.items() if fold}
    raise InputError(f"{path.name} needs the columns id and test_fold, or id and split.")

"""What the benchmarks share."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import environ
from typing import TypeVar

import alloyatlas
from alloyatlas.workspace import Workspace

T = TypeVar("T")

# A benchmark never writes to the user's own graph.
USERS_NEO4J_URI = environ.pop("NEO4J_URI", None)
environ.pop("NEO4J_DATABASE", None)


@contextmanager
def scratch(*datasets: str) -> Iterator[Workspace]:
    """A temporary embedded workspace with these data sets."""
    with tempfile.TemporaryDirectory() as folder, alloyatlas.open(folder) as workspace:
        if datasets:
            workspace.load_datasets(*datasets)
        yield workspace


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def header(*names: str) -> None:
    row(names)
    row(["---"] * len(names))


def row(cells: Sequence[object]) -> None:
    """A line of a Markdown table."""
    shown = (
        f"{c:,.0f}" if isinstance(c, float) and abs(c) >= 100 else f"{c:.3g}" if isinstance(c, float) else c
        for c in cells
    )
    print(f"| {' | '.join(map(str, shown))} |", flush=True)

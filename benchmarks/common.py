"""What the benchmarks share."""

import compileall
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import environ
from typing import TypeVar

import alloyatlas
from alloyatlas.workspace import Workspace

T = TypeVar("T")
RELEASE = "43df99c"

# A benchmark never writes to the user's own graph.
USERS_NEO4J_URI = environ.pop("NEO4J_URI", None)
environ.pop("NEO4J_DATABASE", None)
environ.pop("ALLOYATLAS_DASK", None)


@contextmanager
def scratch(*datasets: str) -> Iterator[Workspace]:
    """A temporary embedded workspace with these data sets."""
    with tempfile.TemporaryDirectory() as folder, alloyatlas.open(folder) as workspace:
        if datasets:
            workspace.load_datasets(*datasets)
        yield workspace


@contextmanager
def released() -> Iterator[Callable[..., tuple[float, str]]]:
    """As `python`, with the code of 0.1.0 from the repository's history."""
    with tempfile.TemporaryDirectory() as name:
        subprocess.run(["git", "archive", "--output", f"{name}/old.tar", RELEASE, "alloyatlas"], check=True)
        shutil.unpack_archive(f"{name}/old.tar", name)
        compileall.compile_dir(name, quiet=1)
        # -P keeps the working directory, with today's code, off the path.
        yield lambda *arguments, environment={}: python(
            "-P", *arguments, environment={**environment, "PYTHONPATH": name}
        )


def timed(work: Callable[[], T], clock: Callable[[], float] = time.perf_counter) -> tuple[float, T]:
    start = clock()
    result = work()
    return clock() - start, result


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """In Markdown."""
    return "\n".join(f"| {' | '.join(map(shown, row))} |" for row in (header, ["---"] * len(header), *rows))


def shown(cell: object) -> str:
    if not isinstance(cell, float):
        return "" if cell is None else str(cell)
    return (f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.2f}" if abs(cell) < 1e-12 else f"{cell:.3g}").replace(
        "-", "−"
    )


def prose(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), 120, break_on_hyphens=False, break_long_words=False)


def command(*arguments: object, environment: Mapping[str, str] = {}) -> tuple[float, str]:
    """Run the command line in a new process. Gives its seconds and what it printed."""
    return python("-m", "alloyatlas", *arguments, environment=environment)


def python(*arguments: object, environment: Mapping[str, str] = {}) -> tuple[float, str]:
    line, start = [sys.executable, *map(str, arguments)], time.perf_counter()
    done = subprocess.run(line, env={**environ, **environment}, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return time.perf_counter() - start, done.stdout

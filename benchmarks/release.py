"""The same work by today's code and by that of 0.1.0, by turns."""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.common import prose, python, released, table
from benchmarks.scale import SIZES, STORES, empty_store, program
from tests.support.synthetic import synthetic_rows, write_rows

Python = Callable[..., tuple[float, str]]
Row = tuple[str, float, float, str]

_REPEATS = 5
_PREDICT = """
import sys, time, numpy, alloyatlas
amounts = numpy.random.default_rng(0).uniform(5, 35, (100_000, 5))
formulas = ["Al{:.2f}Co{:.2f}Cr{:.2f}Fe{:.2f}Ni{:.2f}".format(*row) for row in amounts]
workspace = alloyatlas.open(sys.argv[1])
workspace.train("hardness", collection="mpea")
start = time.perf_counter()
workspace.predict("hardness", formulas, collection="mpea")
print(time.perf_counter() - start)
"""


def with_mpea(ours: Python, theirs: Python) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        sides = [(ours, Path(name, "new")), (theirs, Path(name, "old"))]

        def both(*lines: list[object]) -> tuple[float, float]:
            times = [[run("-m", "alloyatlas", "-w", folder, *line)[0] for run, folder in sides] for line in lines]
            new, old = map(statistics.median, zip(*times, strict=True))
            return new, old

        both(["datasets", "load", "mpea"])
        for verb in ("train", "evaluate"):
            yield f"`{verb}` of yield strength", *both([verb, "yield_strength", "-c", "mpea"]), "5 times"
        asked: list[object] = ["predict", "yield_strength", "CoCrFeMnNi", "-c", "mpea"]
        yield "`predict` from the stored model", *both(*[asked] * _REPEATS), "0.7 s"
        new, old = (float(run("-c", _PREDICT, folder)[1]) for run, folder in sides)
        yield "Predict 100,000 formulas from Python, with intervals and phases", new, old, "3 s"
        seeds = range(1, _REPEATS + 1)
        files = [write_rows(Path(name, f"{seed}.csv"), synthetic_rows(1, seed=seed)) for seed in seeds]
        yield "`import` of one record", *both(*(["import", file, "-c", "lab"] for file in files)), "0.5 s"
        changes = (["correct", f"syn-{seed}-0", "--set", "hardness=300", "--reason", "x"] for seed in seeds)
        yield "`correct`", *both(*map(list[object], changes)), "0.5 s"


def large_imports(ours: Python, theirs: Python) -> Iterator[Row]:
    for store, goal in zip(STORES, ("10 s", "40 s"), strict=True):
        times = []
        for run in (ours, theirs):
            with empty_store(store, SIZES[-1]) as (folder, environment):
                times.append(run(*program("Import", folder), environment=environment)[0])
        yield f"Import {SIZES[-1]:,} synthetic records into an empty graph: {store}", times[0], times[1], goal


def report(data: Path) -> Iterator[str]:
    with released() as theirs:
        rows = [*with_mpea(python, theirs), *large_imports(python, theirs)]
    yield prose(
        f"""Seconds for each release, by turns, on a workspace of its own with `mpea`. A command is a new process, and
        the quick ones are the median of {_REPEATS} runs."""
    )
    header = ["Work", "Today", "0.1.0", "Times as fast", "Goal"]
    yield table(header, [(work, new, old, f"{old / new:.1f}", goal) for work, new, old, goal in rows])

"""How long the common pieces of work take."""

import statistics
import tempfile
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from alloyatlas.learning.data.splits import protocol_splits
from alloyatlas.learning.models import preset
from alloyatlas.workspace.demos import DEMOS
from benchmarks.common import command, scratch, table, timed
from benchmarks.dft import epoch_seconds

CREEP = Path("examples/creep-superalloy.toml")

Row = tuple[str, float, str, str]


class Free(Problem):
    """Two objectives that cost nothing."""

    def _evaluate(self, x: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = np.column_stack([x[:, 0], 1 - x[:, 0] + x[:, 1:].mean(1)])


def fresh(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return command("-w", folder, *arguments)[0]


def with_every_set() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:

        def seconds(*arguments: str, runs: int = 1) -> float:
            return statistics.median(command("-w", folder, *arguments)[0] for _ in range(runs))

        yield "`datasets load all`", seconds("datasets", "load", "all"), "", "30"
        asked = ("predict", "yield_strength", "CoCrFeMnNi")
        yield "Then the first `predict yield_strength`, with its training", seconds(*asked), "", "15"
        yield "The same from the stored model", seconds(*asked, runs=5), "", "0.7"
        sheet = ("datasheet", "316L", "--thermodynamics", "none")
        yield "Then the first `datasheet 316L`, which trains its other models", seconds(*sheet), "", ""
        yield "The same from the stored models, without thermodynamics", seconds(*sheet, runs=3), "", "3"
        yield "`design creep-superalloy.toml`, with its training", seconds("design", str(CREEP)), "", "180"


def from_python() -> Iterator[Row]:
    with scratch("mpea", "hea-corrosion", "ni-ded") as workspace:
        for kind, quantity, protocol, work, reference, goal in (
            ("nrkg-paper", "icorr", "alloy", "one corrosion fold", "the authors' code, about 110", "1"),
            ("kgat", "defect_area_fraction", "random", "20 splits of `ni-ded`", "", "15"),
        ):
            examples, model = workspace.examples(quantity), preset(kind)
            sets = [examples.take(train) for train, _ in protocol_splits(examples, protocol, 0)]
            model.fit(sets[0], 0)
            seconds = timed(partial(model.fit_many, sets if kind == "kgat" else sets[:1], 0))[0]
            yield f"`{kind}`, {work}", seconds, reference, goal

        workspace.train("defect_area_fraction", collection="ni-ded", model="kgat")
        specification = DEMOS["printing"].specification
        search = tomllib.loads(specification.read_text("utf-8"))["search"]
        problem, algorithm = Free(n_var=13, n_obj=2, xl=0.0, xu=1.0), NSGA2(pop_size=search["population"])
        bare = timed(lambda: minimize(problem, algorithm, ("n_gen", search["generations"]), seed=0))[0]
        ours = timed(lambda: workspace.design(specification))[0]
        against = f"{ours / bare:.1f} times pymoo with a free objective"
        yield "The printing design, 50 × 1,500 generations", ours, against, "1.5 times"
    ours, theirs = epoch_seconds()
    against = f"{theirs / ours:.0f} times faster than PyG's SchNet blocks"
    yield "`ecnet`, an epoch of `hea-dft` on one core", ours, against, "3 times"


def demos() -> Iterator[Row]:
    yield "`--help`", statistics.median(fresh("--help") for _ in range(5)), "", "0.2"
    yield "`demo`, once installed", fresh("demo"), "", "20"
    yield "`demo steel`, from nothing to the report", fresh("demo", "steel"), "", "180"
    yield "`demo dft`", fresh("demo", "dft"), "", "300"


def report(data: Path) -> Iterator[str]:
    yield "Each command is a new process, whose start-up counts. The quick ones are the median of a few runs."
    yield table(["Command", "Seconds", "Reference", "Goal"], [*demos(), *with_every_set()])
    yield table(["From Python", "Seconds", "Reference", "Goal"], from_python())

"""UQ-KGAT's ablations, and the speed of its design loop: `python -m benchmarks.printing`."""

import tomllib
from functools import partial
from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from alloyatlas.learning.calibration import HeldOut
from alloyatlas.learning.evaluation import mean_scores
from alloyatlas.learning.models import predictor_class
from alloyatlas.learning.splits import protocol_splits
from alloyatlas.learning.task import Examples, Task, pull
from alloyatlas.workspace.demos import DEMOS
from benchmarks.common import header, row, scratch, timed

MODELS = ("kgat", "kgat-no-edges", "kgat-shuffled", "kgat-no-physics", "uq-mlp", "uq-cnn", "gp")


class Free(Problem):
    """Two objectives that cost nothing."""

    def _evaluate(self, x: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = np.column_stack([x[:, 0], 1 - x[:, 0] + x[:, 1:].mean(1)])


def score(kind: str, examples: Examples, protocol: str) -> float:
    held = HeldOut.run(predictor_class(kind), examples, protocol_splits(examples, protocol, 0), 0)
    return mean_scores(held, protocol)["r2"]


def main() -> None:
    with scratch("ni-ded", "al-lpbf") as workspace:
        ni, al = (workspace.store.read(pull, Task(q)) for q in ("defect_area_fraction", "al_lpbf_relative_density_z"))
        workspace.train("defect_area_fraction", collection="ni-ded", model="kgat")
        header(
            "R², seed 0",
            "`ni-ded` random",
            "With intermediates given",
            "`ni-ded` alloy",
            "`al-lpbf` random",
            "Seconds, 20 splits",
        )
        for kind in MODELS:
            seconds, end_to_end = timed(partial(score, kind, ni, "random"))
            given = "" if kind == "kgat-no-physics" else score(kind, ni.with_intermediates_given(), "random")
            row([f"`{kind}`", end_to_end, given, score(kind, ni, "alloy"), score(kind, al, "random"), seconds])
        specification = DEMOS["printing"].specification
        search = tomllib.loads(specification.read_text("utf-8"))["search"]
        problem, algorithm = Free(n_var=13, n_obj=2, xl=0.0, xu=1.0), NSGA2(pop_size=search["population"])
        bare = timed(lambda: minimize(problem, algorithm, ("n_gen", search["generations"]), seed=0))[0]
        ours = timed(lambda: workspace.design(specification))[0]
    print()
    header("Design run, seconds", "Bare pymoo, seconds", "Ratio")
    row([ours, bare, ours / bare])


if __name__ == "__main__":
    main()

"""Experiments needed to reach the best 2 % of a data set, batch by batch: `python -m benchmarks.replay`.

Each of 20 seeds starts from five random records. A GP fitted to those seen picks the next five, as a batch is picked.
"""

import math

import numpy as np

from alloyatlas.design.acquisition import OPTIMISM, choose_batch
from alloyatlas.learning.features import DESCRIPTOR, Encoder
from alloyatlas.learning.models.gp import GaussianProcess
from alloyatlas.learning.task import Examples, Task, pull
from benchmarks.common import header, row, scratch

SEEDS, SIZE = 20, 5
_NORMAL_90 = 1.645


def experiments(examples: Examples, best: np.ndarray, seed: int) -> int:
    seen = np.random.default_rng(seed).permutation(len(examples))[:SIZE].tolist()
    encoder = Encoder.fit(examples.cases)
    points = encoder.encode(examples.cases)[:, encoder.kinds != DESCRIPTOR]
    while not best[seen].any():
        pool = np.setdiff1d(np.arange(len(examples)), seen)
        estimate = GaussianProcess.fit(examples.take(np.array(seen)), seed).predict(examples.cases.take(pool))
        hopes = estimate.mean + OPTIMISM * _NORMAL_90 * estimate.deviation
        seen += pool[choose_batch(hopes[:, None], points[pool], SIZE)].tolist()
    return int(best[seen].argmax()) + 1


def main() -> None:
    header("Data", "Best 2 %", "Experiments, mean", "Median", "Random picking, expected", "Ratio")
    with scratch("mpea", "al-lpbf") as workspace:
        for collection, quantity in (("mpea", "hardness"), ("al-lpbf", "al_lpbf_relative_density_z")):
            examples = workspace.store.read(pull, Task(quantity, collection))
            best = examples.target >= np.sort(examples.target)[-math.ceil(0.02 * len(examples))]
            counts = [experiments(examples, best, seed) for seed in range(SEEDS)]
            mean, random = float(np.mean(counts)), float((len(examples) + 1) / (best.sum() + 1))
            row(
                [
                    f"`{collection}`",
                    f"{best.sum()} of {len(examples)}",
                    mean,
                    float(np.median(counts)),
                    random,
                    mean / random,
                ]
            )


if __name__ == "__main__":
    main()

"""Held-out accuracy and coverage on the published data: `python -m benchmarks.accuracy FOLDS_FOLDER [COLLECTION...]`.

Errors are the mean of seeds 0 to 4. Coverage, which needs a nested calibration, is for seed 0, and is given for
each group where there are fewer than twelve.
"""

import sys
from pathlib import Path

import numpy as np

from alloyatlas.ingest.folds import read_folds
from alloyatlas.learning.calibration import HeldOut
from alloyatlas.learning.evaluation import evaluate, mean_scores, named_splits
from alloyatlas.learning.models import predictor_class
from alloyatlas.learning.task import Task, pull
from benchmarks.common import header, row, scratch

SEEDS = range(5)
ROWS = (
    ("mpea", "hardness", "system", "r2", "auto"),
    ("hea-corrosion", "icorr", "hea_corrosion_published.csv", "mse", "auto"),
    ("hea-corrosion", "icorr", "hea_corrosion_published.csv", "mse", "nrkg"),
    ("hea-corrosion", "icorr", "alloy", "r2", "auto"),
    ("hea-corrosion", "icorr", "source", "r2", "auto"),
    ("hea-hardness", "hardness", "hea_hardness_published.csv", "mse", "auto"),
    ("hea-hardness", "hardness", "hea_hardness_published.csv", "mse", "nrkg"),
    ("ni-ded", "defect_area_fraction", "random", "r2", "auto"),
    ("ni-ded", "defect_area_fraction", "random", "r2", "kgat"),
    ("ni-ded", "defect_area_fraction", "alloy", "r2", "auto"),
    ("al-lpbf", "al_lpbf_relative_density_z", "random", "r2", "auto"),
    ("al-lpbf", "al_lpbf_relative_density_z", "alloy", "r2", "auto"),
)


def main(folds: Path, collections: list[str]) -> None:
    rows = [each for each in ROWS if each[0] in collections or not collections]
    header("Data", "Protocol", "Model", "Metric", "Mean", "Lowest", "Highest", "Coverage", "R² within alloys")
    with scratch(*{each[0] for each in rows}) as workspace:
        for collection, quantity, held_out_by, metric, kind in rows:
            examples = workspace.store.read(pull, Task(quantity, collection))
            protocol = read_folds(folds / held_out_by) if held_out_by.endswith(".csv") else held_out_by
            first = evaluate(examples, kind, protocol, SEEDS[0])
            scores = [getattr(first, metric)]
            for seed in SEEDS[1:]:
                name, splits = named_splits(examples, protocol, seed)
                scores.append(mean_scores(HeldOut.run(predictor_class(kind), examples, splits, seed), name)[metric])
            coverage = ", ".join(f"{share:.2f}" for share in first.coverage_by_group.values() or [first.coverage])
            spread = float(np.mean(scores)), min(scores), max(scores)
            row(
                [
                    f"`{collection}` {quantity}",
                    first.protocol,
                    f"`{kind}`",
                    metric.upper(),
                    *spread,
                    coverage,
                    first.r2_within_alloys or "",
                ]
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])

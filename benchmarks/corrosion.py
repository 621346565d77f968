"""The corrosion paper's comparison, with phases and speed: `python -m benchmarks.corrosion FOLDS_FILE`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.model_selection import KFold

from alloyatlas.learning.evaluation import phase_scores
from alloyatlas.learning.models import predictor_class
from alloyatlas.learning.task import Task, pull
from alloyatlas.workspace.demos import DEMOS
from benchmarks.common import header, row, scratch, timed


def main(folds: Path) -> None:
    page = Path(tempfile.mkdtemp(), "comparison.html")
    with scratch("hea-corrosion") as workspace:
        models = DEMOS["corrosion"].compared
        comparison = workspace.compare("icorr", models=models, protocols=("alloy", "source"), folds=folds, page=page)
        examples = workspace.store.read(pull, Task("icorr"))
    names, rows = comparison.score_table()
    header(*names)
    for cells in rows:
        row(cells)
    print(f"\nPlots: {page}\n")
    header("Random 6-fold, seeds 0 to 4", "MRR", "MR", "Hit@1", "Exact set", "Seconds a fold")
    for kind in ("nrkg", "cpsp-rf"):
        found, seconds = [], []
        for seed in range(5):
            splits = list(KFold(6, shuffle=True, random_state=seed).split(examples.target))
            training = [examples.take(train) for train, _ in splits]
            took, fitted = timed(lambda: predictor_class(kind).fit_many(training, seed))  # noqa: B023
            found.append(phase_scores(examples, splits, [model.phases for model in fitted]))
            seconds.append(took / len(splits))
        for name, label in (("model", f"`{kind}`"), ("always_fcc", "always FCC"))[: 1 + (kind != "nrkg")]:
            means = [
                float(np.mean([each[name][key] for each in found])) for key in ("mrr", "mr", "hit_at_1", "exact_set")
            ]
            row([label, *means, float(np.mean(seconds)) if name == "model" else ""])


if __name__ == "__main__":
    main(Path(sys.argv[1]))

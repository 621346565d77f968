"""Scoring a model on held-out data. Each split fits, chooses and calibrates on its own training rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from alloyatlas.learning.calibration import HeldOut, Width
from alloyatlas.learning.cases import Array
from alloyatlas.learning.models import predictor_class
from alloyatlas.learning.splits import (
    FEW_GROUPS,
    Split,
    assigned_splits,
    group_splits,
    groups,
    protocol_splits,
)
from alloyatlas.learning.task import Examples

Progress = Callable[[int, int], None]
"""Called with the steps done and their total."""


@dataclass(frozen=True)
class Evaluation:
    """Errors are in `unit` on a linear `scale`, and in natural logarithms of it on an `ln` scale."""

    quantity: str
    model: str
    protocol: str
    n: int
    scale: str
    unit: str
    mse: float
    mae: float
    r2: float
    baseline_mse: float
    baseline_mae: float
    coverage: float
    r2_within_alloys: float | None
    """After taking each alloy's mean from both sides: the skill on settings alone. Only with few alloys."""
    coverage_by_group: dict[str, float]
    """Only with few groups, where the pooled coverage means little."""
    notes: tuple[str, ...]
    held_out: HeldOut = field(repr=False)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "held_out"}


def evaluate(
    examples: Examples,
    kind: str,
    protocol: str | Mapping[str, str],
    seed: int,
    progress: Progress | None = None,
) -> Evaluation:
    """`protocol` is a name, or each record's test fold by its id."""
    if isinstance(protocol, str):
        name, splits = protocol, protocol_splits(examples, protocol, seed)
    else:
        name, splits = "folds", assigned_splits(examples, protocol)
    held, halves = _cross_validate(examples, kind, name, splits, seed, progress)
    inside = held.error <= halves
    pooled = name not in ("random", "folds")
    parts = [held] if pooled else [held.where(held.split == i) for i in range(len(splits))]
    scores = [part.scores() for part in parts]
    by_group = {}
    if pooled and len(set(groups(examples, name))) < FEW_GROUPS:
        for i, (_, test) in enumerate(splits):
            record = examples.records[test[0]]
            label = {"alloy": record.composition.formula, "system": record.composition.system}.get(name)
            by_group[label or record.doi or record.label] = float(inside[held.split == i].mean())
    return Evaluation(
        examples.quantity.name,
        kind,
        name,
        len(set(held.rows)) if name == "folds" else len(examples),
        "ln" if examples.quantity.log_scale else "linear",
        examples.quantity.unit,
        **{score: float(np.mean([each[score] for each in scores])) for score in scores[0]},
        coverage=float(inside.mean()),
        r2_within_alloys=_r2_within_alloys(examples, held),
        coverage_by_group=by_group,
        notes=examples.notes,
        held_out=held,
    )


def _cross_validate(
    examples: Examples,
    kind: str,
    protocol: str,
    splits: Sequence[Split],
    seed: int,
    progress: Progress | None,
) -> tuple[HeldOut, Array]:
    """Held-out predictions, and their half-widths from the same protocol run inside each training set."""
    model, widths = predictor_class(kind), []
    held = HeldOut.run(model, examples, splits, seed)
    for done, (train, _) in enumerate(splits, 1):
        inner = examples.take(train)
        group = groups(inner, protocol)
        widths.append(Width.fit(HeldOut.run(model, inner, group_splits(group, seed), seed), len(set(group))))
        if progress:
            progress(done, len(splits))
    return held, np.concatenate([width.half(held.deviation[held.split == i]) for i, width in enumerate(widths)])


def _r2_within_alloys(examples: Examples, held: HeldOut) -> float | None:
    alloy = groups(examples, "alloy")
    if len(set(alloy)) >= FEW_GROUPS:
        return None
    group = np.unique(alloy[held.rows], return_inverse=True)[1]
    truth, mean = (v - (np.bincount(group, v) / np.bincount(group))[group] for v in (held.truth, held.mean))
    return float(1 - np.mean((truth - mean) ** 2) / truth.var()) if truth.var() > 0 else None

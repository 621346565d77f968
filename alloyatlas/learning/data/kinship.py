"""The subgraph that a multi-task model learns from, and how closely each of its quantities follows the task's."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from alloyatlas.learning.data.cases import Cases
from alloyatlas.learning.data.examples import MIN_ROWS, Examples
from alloyatlas.learning.data.features import Encoder
from alloyatlas.learning.data.related import within_reach
from alloyatlas.learning.data.splits import alloy_numbers
from alloyatlas.learning.data.states import as_states
from alloyatlas.learning.data.subgraph import NO_QUANTITY, Subgraph
from alloyatlas.physics.alloys import Array

LEAST_KINSHIP, CLOSE_KINSHIP = 0.25, 0.5
"""The correlations from which a quantity counts as related, and as closely so."""

_RELATION, _PRIOR_ALLOYS = 0.7, 6.0
"""The correlation that a signed relation suggests, and how many alloys that counts for."""
_PAIRED_ROWS, _CANDIDATES = 1000, 4000
_REACH = 0.5
"""How far apart two rows may be to count as a pair, where two rows at random are about 1 apart."""
_KIND_WEIGHTS = np.array([1.0, 0.7, 0.5, 0.7, 0.4])
"""Of elements, descriptors, processes, numbers and flags."""


def with_other_quantities(examples: Examples) -> Subgraph:
    """The task's rows, and after them what may be learned beside them, with inputs of the same kind as theirs."""
    if not examples.related:
        return examples.subgraph
    others = examples.related.beside(examples.records)
    others = others.take(np.flatnonzero(within_reach(others.cases, examples.cases))) if len(others) else others
    # A quantity needs a few values to have a scale. Without one, the row still tells its sample's phases.
    scaled = [n for n, count in Counter(others.names).items() if count >= MIN_ROWS and _varies(others, n)]
    others = replace(others, names=np.where(np.isin(others.names, scaled), others.names, NO_QUANTITY))
    if not len(others):
        return examples.subgraph
    return examples.subgraph.followed_by(replace(others, cases=_seen_like(others, examples.cases)))


def _varies(graph: Subgraph, name: str) -> bool:
    return name != NO_QUANTITY and np.ptp(graph.values[graph.names == name]) > 0


def _seen_like(others: Subgraph, task: Cases) -> Cases:
    """With the task's inputs and their own test conditions. A condition foreign to a quantity is the task's usual."""
    cases = others.cases.with_salt_as("molarity") if "molarity" in task.numbers else others.cases
    if task.take(slice(1)).state.keys() & task.numbers.keys():
        cases = as_states(cases)
    cases = cases.without({*cases.numbers, *cases.words} - {*task.numbers, *task.words} - others.conditions)
    numbers, words = dict(cases.numbers), dict(cases.words)
    for name in sorted(others.conditions & {*task.numbers, *task.words}):
        columns, levels, own = (
            (words, cases.word(name), task.words[name])
            if name in task.words
            else (numbers, cases.number(name), task.numbers[name])
        )
        if len(usual := own[_stated(own)]):
            foreign = ~np.isin(others.names, list(set(others.names[_stated(levels)])))
            columns[name] = np.where(foreign, Counter(usual.tolist()).most_common(1)[0][0], levels)
    return replace(cases, numbers=numbers, words=words)


def _stated(levels: Array) -> Array:
    return np.asarray(levels != "" if levels.dtype == object else ~np.isnan(levels))


def kinship(graph: Subgraph, encoder: Encoder, x: Array, *, relations: bool = True) -> dict[str, float]:
    """Each quantity's correlation with the task's, which is that of the first row and has 1.

    Each of the task's rows is paired with the nearest row of the quantity, and counts less the farther that is. With
    few pairs the figure stays near what the relations suggest, or else near 0. `x` are the rows as encoded.
    """
    from scipy.spatial.distance import cdist

    target = graph.names[0]
    own = np.flatnonzero(graph.names == target)
    weights = _KIND_WEIGHTS[encoder.kinds]
    points = x * weights / (np.sqrt(2 * x[own].var(0) @ weights**2) or 1.0)
    own = own[:: len(own) // _PAIRED_ROWS + 1]
    alloy, found = alloy_numbers(graph.cases.take(own)), {target: 1.0}
    for name in sorted(set(graph.names) - {target, NO_QUANTITY}):
        rows = np.flatnonzero(graph.names == name)
        rows = rows[:: len(rows) // _CANDIDATES + 1]
        distance = cdist(points[own], points[rows])
        # Rows that tie, such as the repeats of one test, share the pair.
        nearest = distance <= distance.min(1, keepdims=True) + 1e-9
        weight = np.exp(-np.square(distance.min(1) / _REACH)) / np.bincount(alloy)[alloy] + 1e-12
        paired = nearest @ graph.values[rows] / nearest.sum(1)
        (a, ab), (_, b) = np.cov(graph.values[own], paired, aweights=weight, ddof=0)
        pairs = min(weight.sum(), len(set(distance.argmin(1)))) if min(a, b) > 1e-12 else 0.0
        signs = [r.sign for r in graph.relations if relations and {r.cause, r.effect} == {target, name}]
        suggested = _RELATION * np.sign(signs.count("+") - signs.count("-"))
        measured = ab / np.sqrt(a * b) if pairs else 0.0
        found[name] = float((pairs * measured + _PRIOR_ALLOYS * suggested) / (pairs + _PRIOR_ALLOYS))
    return found

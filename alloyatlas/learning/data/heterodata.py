"""A subgraph as PyG `HeteroData`. Importing this loads torch."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch_geometric.data import HeteroData

from alloyatlas.learning.data.cases import Cases
from alloyatlas.learning.data.splits import alloy_numbers, numbered, system_numbers
from alloyatlas.learning.data.subgraph import NO_QUANTITY, Subgraph, source_of
from alloyatlas.physics.alloys import Array

EdgeType = tuple[str, str, str]

HAS_ELEMENT = ("sample", "has_element", "element")
PROCESSED_BY = ("sample", "processed_by", "process")
HAS_PHASE = ("sample", "has_phase", "phase")
HAS_SETTING = ("sample", "has_setting", "setting")
REPORTED_IN = ("sample", "reported_in", "source")
HAS_MEASUREMENT = ("sample", "has_measurement", "measurement")
OF_QUANTITY = ("measurement", "of_quantity", "quantity")
UNDER = ("measurement", "under", "condition")
PROCESS_IS_A = ("process", "is_a", "process")
PHASE_IS_A = ("phase", "is_a", "phase")
INFLUENCES = [(a, "influences", b) for a in ("element", "process", "quantity") for b in ("quantity", "phase")]

_SIGNS = {"+": 1.0, "-": -1.0, "?": 0.0}

Edge = tuple[int | str, int | str, float]
"""A sample or a measurement goes by its number, and any other node by its name. The last is the edge's weight."""


def as_heterodata(subgraph: Subgraph) -> HeteroData:
    """Samples and measurements keep the order of the rows, and all other nodes are in order of name.

    Each sample and measurement has its `row` in the subgraph; a sample's is the first that is of it.
    """
    sample_of = numbered(record.id for record in subgraph.records)
    first, measured = np.unique(sample_of, return_index=True)[1], np.flatnonzero(subgraph.names != NO_QUANTITY)
    records, samples = [subgraph.records[i] for i in first], subgraph.cases.take(first)
    inputs = {*samples.numbers, *samples.words}
    routes = [samples.routes[i] for i in samples.route_of]
    phases = {share.phase for record in records for share in record.phases}
    edges: dict[EdgeType, list[Edge]] = {
        HAS_ELEMENT: [
            (i, samples.elements[j], samples.fractions[i, j]) for i, j in np.argwhere(samples.fractions).tolist()
        ],
        PROCESSED_BY: [(i, step[0], n) for i, route in enumerate(routes) for n, step in enumerate(route, 1)],
        HAS_PHASE: [(i, share.phase, 1) for i, record in enumerate(records) for share in record.phases],
        HAS_SETTING: _levels(samples.without(subgraph.conditions)),
        REPORTED_IN: [(i, source, 1) for i, record in enumerate(records) if (source := source_of(record))],
        HAS_MEASUREMENT: [(sample, i, 1) for i, sample in enumerate(sample_of[measured].tolist())],
        OF_QUANTITY: [(i, name, 1) for i, name in enumerate(subgraph.names[measured])],
        UNDER: _levels(subgraph.cases.take(measured).without(inputs - subgraph.conditions)),
        PROCESS_IS_A: _families({step for route in set(routes) for step in route}),
        PHASE_IS_A: _families(subgraph.phase_lineages[name] for name in phases),
        **{kind: [] for kind in INFLUENCES},
    }
    for cause_kind, cause, effect_kind, effect, sign in subgraph.relations:
        edges[cause_kind, "influences", effect_kind].append((cause, effect, _SIGNS[sign]))
    graph = _linked(edges)
    graph["sample"].update(
        {
            "x": _floats(samples.fractions_of(graph["element"].name)),
            "row": torch.tensor(first),
            "name": [record.id for record in records],
            "formula": [record.composition.formula for record in records],
            "alloy": torch.tensor(alloy_numbers(samples)),
            "system": torch.tensor(system_numbers(samples)),
        }
    )
    graph["measurement"].update(
        {
            "x": torch.ones(len(measured), 1),
            "row": torch.tensor(measured),
            "y": _floats(subgraph.values[measured]),
            "bound": torch.tensor(subgraph.bound[measured]),
        }
    )
    known = [subgraph.quantities.get(name) for name in graph["quantity"].name]
    graph["quantity"].log_scale = torch.tensor([bool(each and each.log_scale) for each in known], dtype=torch.bool)
    return graph


def _linked(edges: dict[EdgeType, list[Edge]]) -> HeteroData:
    """These edges, with the named nodes that they touch."""
    graph, numbers = HeteroData(), {}
    for kind in ("element", "process", "phase", "setting", "condition", "quantity", "source"):
        ends = [(found, end) for (a, _, b), found in edges.items() for end, node in enumerate((a, b)) if node == kind]
        names = sorted({edge[end] for found, end in ends for edge in found})
        numbers[kind] = {name: i for i, name in enumerate(names)}
        # There can be as many sources as samples, and a model should not learn each by heart.
        graph[kind].x = torch.ones(len(names), 1) if kind == "source" else torch.eye(len(names))
        graph[kind].name = names
    for (a, type_, b), found in edges.items():
        starts, targets = numbers.get(a), numbers.get(b)
        pairs = [(starts[i] if starts else i, targets[j] if targets else j) for i, j, _ in found]
        graph[a, type_, b].edge_index = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T.contiguous()
        graph[a, type_, b].edge_weight = _floats([weight for _, _, weight in found])
    return graph


def _levels(cases: Cases) -> list[Edge]:
    """A number is the weight of an edge to its name. Each word is a node of its own."""
    numbers = [(i, name, v[i]) for name, v in cases.numbers.items() for i in np.flatnonzero(~np.isnan(v)).tolist()]
    words = [(i, f"{name}={v[i]}", 1) for name, v in cases.words.items() for i in np.flatnonzero(v != "").tolist()]
    return sorted([*numbers, *words])


def _families(lineages: Iterable[tuple[str, ...]]) -> list[Edge]:
    return sorted({(child, parent, 1) for lineage in lineages for child, parent in pairwise(lineage)})


def _floats(values: Array | Sequence[float]) -> torch.Tensor:
    return torch.tensor(np.asarray(values, np.float32))

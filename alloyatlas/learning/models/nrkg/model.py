"""Mat-NRKG: many quantities and the phases, learned at once on the graph of samples, elements and processes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from alloyatlas.domain.extras import require
from alloyatlas.domain.serialising import restored
from alloyatlas.learning.data.cases import Cases
from alloyatlas.learning.data.examples import Examples, source_of
from alloyatlas.learning.data.features import NUMBER, PROCESS, Encoder
from alloyatlas.learning.data.kinship import kinship, with_other_quantities
from alloyatlas.learning.data.splits import numbered
from alloyatlas.learning.data.subgraph import NO_QUANTITY, Subgraph
from alloyatlas.learning.models.base import Config, Estimate, Predictor, State, Witness
from alloyatlas.learning.models.forest import twin_variance
from alloyatlas.learning.models.nrkg.frozen import Affine, Frozen, Inputs
from alloyatlas.learning.models.nrkg.neighbours import Neighbours, Rows
from alloyatlas.learning.models.nrkg.plan import DROPOUT, Plan
from alloyatlas.learning.models.phases import PhaseEstimate, PhaseSets
from alloyatlas.physics.alloys import Array

PASSES = 8
CLIP = 2.0
"""Scaled features stop here, because a ReLU network runs on in a straight line past its data."""
NETWORK_SHARE = 0.5
"""How much of the network's answer is kept where there are neighbours. They account for all that is left."""

_CHUNK = 1024
_WILDEST = 4.0
"""In deviations: where the values of other quantities are cut, so that one gross error does not steer the network."""


@dataclass(frozen=True)
class Evidence:
    """The neighbours, and which measurement each is."""

    neighbours: Neighbours
    quantities: list[str]
    samples: list[str]
    values: Array


@dataclass(frozen=True)
class Nrkg(Predictor):
    """ŷ = s f(x) + Σⱼ wⱼ(x) (yⱼ − s fⱼ), with f the network, and j the nearest measurements of related quantities."""

    encoder: Encoder
    known: PhaseSets | None
    centre: float
    scale: float
    masks: Array
    """Dropout factors, (passes, 2, 1, width). Witness once, so that a prediction repeats."""
    network: Frozen
    number_clip: float = CLIP
    evidence: Evidence | None = None

    def predict(self, cases: Cases) -> Estimate:
        return Estimate(*np.concatenate([self._predict(cases.take(rows)) for rows in _chunks(len(cases))], axis=1))

    def _predict(self, cases: Cases) -> Estimate:
        x = self.encoder.encode(cases)
        states = self.network.states(self.inputs(cases, x), np.concatenate([np.ones_like(self.masks[:1]), self.masks]))
        means = self.network.means(states)[..., 0]
        mean, data, model = means[0], self.network.variance(states[0]), means[1:].var(0, ddof=1)
        if self.evidence:
            neighbours, rest = self.evidence.neighbours, 1 - NETWORK_SHARE
            correction, doubt = neighbours.correction(x)
            mean, model = NETWORK_SHARE * mean + correction, NETWORK_SHARE * model + rest * doubt
            data = NETWORK_SHARE * data + rest * (neighbours.kernel.noise + neighbours.kernel.source)
        return Estimate(self.centre + self.scale * mean, self.scale**2 * data, self.scale**2 * model)

    def inputs(self, cases: Cases, x: Array) -> Inputs:
        return _inputs(self.encoder, self.number_clip, cases, x)

    def phases(self, cases: Cases) -> PhaseEstimate | None:
        if self.known is None:
            return None
        logits = self.network.logits(self.inputs(cases, self.encoder.encode(cases)))
        # The links are independent, given that together they make one of the sets seen in training.
        return PhaseEstimate(self.known, scipy.special.softmax(logits @ self.known.members.T, axis=1))

    def witnesses(self, cases: Cases) -> list[list[Witness]] | None:
        if not (found := self.evidence):
            return None
        return [
            [
                Witness(found.samples[j], found.quantities[found.neighbours.quantity[j]], float(found.values[j]), w)
                for j, w in zip(rows.tolist(), weights.tolist(), strict=True)
            ]
            for pull in found.neighbours.pulls(self.encoder.encode(cases))
            for rows, weights in zip(pull.rows, pull.weights, strict=True)
        ]

    @property
    def details(self) -> str:
        others = len(self.network.heads.bias) - 1
        return f"with {others} other {'quantity' if others == 1 else 'quantities'}" if others else ""


@dataclass(frozen=True, kw_only=True)
class NrkgConfig(Config):
    uses_relations = True
    with_structure: bool = True
    """False is the paper's ablation, Mat-NRKG_CPP, which predicts no phases."""
    other_quantities: bool = True
    edges: bool = True
    """Whether elements, processes and phases send messages."""
    relations: bool = True
    neighbours: bool = True
    wary: bool = True
    number_clip: float = 4.0
    """Settings and conditions reach further than `CLIP`: most tests are at 25 °C, and a few at 1,200 °C."""
    width: int = 64
    batch: int = 192
    steps: int = 120
    rate: float = 1e-2

    def least_related(self, examples: Examples) -> float:
        return 0 if self.other_quantities else math.inf

    def scout(self) -> Self:
        return replace(self, batch=min(self.batch, 128), steps=self.steps // 2)

    def settled(self, fitted: Predictor) -> Self:
        return self.scout()

    def fit_many(self, sets: Sequence[Examples], seed: int) -> Sequence[Predictor]:
        require("torch", f"Training {self.name}")
        return super().fit_many(sets, seed)

    def fit(self, examples: Examples, seed: int) -> Nrkg:
        from alloyatlas.learning.models.nrkg.training import train

        graph = with_other_quantities(examples) if self.other_quantities else examples.subgraph
        encoder, own = Encoder.fit(graph.cases), slice(len(examples))
        x = encoder.encode(graph.cases)
        kin = kinship(graph, encoder, x, relations=self.relations)
        y, known = _standardised(graph), _phase_sets(examples, graph) if self.with_structure else None
        phases, noise = list(known.lineages) if known else [], twin_variance(x[own], y[own])
        options = self.edges, self.relations, self.wary, self.width, self.batch, self.steps, self.rate
        plan = Plan(encoder.elements, encoder.processes, phases, kin, noise, *options)
        inputs = _inputs(encoder, self.number_clip, graph.cases, x)
        network = train(replace(graph, values=y), inputs.features, plan, seed)
        masks = (np.random.default_rng(seed).random((PASSES, 2, 1, self.width)) >= DROPOUT) / (1 - DROPOUT)
        model = Nrkg(encoder, known, *examples.target_scaling, masks, network, self.number_clip)
        if not self.neighbours:
            return model
        measured = np.flatnonzero(graph.names != NO_QUANTITY)
        quantity = np.array([list(kin).index(name) for name in graph.names[measured]])
        parts = (Inputs(*(column[rows] for column in inputs)) for rows in _chunks(len(x)))
        means = np.concatenate([network.means(network.states(part, np.ones_like(masks[:1])))[0] for part in parts])
        fitted = means[measured, quantity]
        rows = Rows(x[measured], y[measured], quantity, _labs(examples, graph)[measured])
        neighbours, kept = Neighbours.fit(
            rows, NETWORK_SHARE * fitted, np.array(list(kin.values())), encoder.kinds, inputs.elements[measured], seed
        )
        # Inside other layers the target is no longer the value that was reported.
        reported = examples.target if examples.reported is None else examples.reported
        values = np.concatenate([reported, graph.values[len(examples) :]])
        samples = [graph.records[i].id for i in measured[kept]]
        return replace(model, evidence=Evidence(neighbours, list(kin), samples, values[measured[kept]]))

    def load(self, state: State) -> Nrkg:
        weights = state["network"]
        if isinstance(weights, dict) and "embedding" in weights:  # Format 1 has torch's weights, and one quantity.
            head = Affine(weights["block.out.weight"], weights["block.out.bias"])
            state = state | {"network": Frozen.of(weights, weights["embedding"], head, edges=True)}
        return restored(Nrkg, state)


def _chunks(count: int) -> list[slice]:
    return [slice(start, start + _CHUNK) for start in range(0, count, _CHUNK)]


def _inputs(encoder: Encoder, number_clip: float, cases: Cases, x: Array) -> Inputs:
    limits = np.where(encoder.kinds == NUMBER, number_clip, CLIP)
    features = np.clip(x, -limits, limits)[:, encoder.kinds != PROCESS]
    return Inputs(features, cases.fractions_of(encoder.elements), 1.0 * cases.processes(encoder.processes))


def _standardised(graph: Subgraph) -> Array:
    y = np.zeros(len(graph))
    for name in set(graph.names) - {NO_QUANTITY}:
        values = graph.values[graph.names == name]
        limit = np.inf if name == graph.names[0] else _WILDEST
        y[graph.names == name] = np.clip((values - values.mean()) / (values.std() or 1e-9), -limit, limit)
    return y


def _phase_sets(examples: Examples, graph: Subgraph) -> PhaseSets | None:
    samples = list({record.id: record for record in graph.records}.values())
    return PhaseSets.fit(replace(examples, records=samples, phase_lineages=graph.phase_lineages))


def _labs(examples: Examples, graph: Subgraph) -> Array:
    """The lab that the model is for has no offset, and nor has a row whose lab is unknown."""
    own = np.where(examples.of_lab, "", examples.comparable_labs)
    return numbered(lab or i for i, lab in enumerate([*own, *map(source_of, graph.records[len(own) :])]))

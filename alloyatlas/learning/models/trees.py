"""Fitted trees as plain arrays, so that a saved model does not depend on scikit-learn's version."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from alloyatlas.physics.alloys import Array

_CHUNK, _LEVELS = 256, 6
_LEAVES = 5000


def leaf_size(rows: int) -> int:
    """Keeps the size of a tree bounded however many rows there are."""
    return max(1, rows // _LEAVES)


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, end to end. A leaf is its own two children."""

    roots: Array
    children: Array
    """Left then right for each node."""
    feature: Array
    threshold: Array
    value: Array
    """(nodes, outputs)"""

    @classmethod
    def grow(cls, new_tree: Callable[..., Any], x: Array, y: Array, count: int, seed: int) -> Trees:
        """The trees of scikit-learn's `ExtraTrees`, whose bookkeeping would take as long as growing small ones does."""
        from sklearn import config_context

        x, seeds = x.astype(np.float32), np.random.RandomState(seed).randint(np.iinfo(np.int32).max, size=count)
        with config_context(skip_parameter_validation=True):
            return cls.from_sklearn([new_tree(random_state=each).fit(x, y, check_input=False) for each in seeds])

    @classmethod
    def from_sklearn(cls, estimators: Iterable[Any]) -> Trees:
        """From a forest, or from its trees."""
        trees = [estimator.tree_ for estimator in estimators]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.concatenate([np.column_stack([t.children_left, t.children_right]) for t in trees])
        own = np.arange(len(children))[:, None]
        return cls(
            roots,
            np.where(children < 0, own, children + np.repeat(roots, sizes)[:, None]).ravel(),
            np.maximum(np.concatenate([tree.feature for tree in trees]), 0),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate([tree.value.reshape(tree.node_count, -1) for tree in trees]),
        )

    def votes(self, x: Array) -> Array:
        """(rows, trees, outputs)"""
        return np.concatenate([self.value.take(leaves, axis=0) for leaves in self._leaves(x)])

    def mean(self, x: Array) -> Array:
        """(rows, outputs): for a classifier, the class probabilities."""
        return np.concatenate([self.value.take(leaves.T, axis=0).mean(0) for leaves in self._leaves(x)])

    def _leaves(self, x: Array) -> Iterator[Array]:
        """(rows, trees) for each chunk of rows. Every tree is walked at once, a level at a time."""
        children, feature, threshold, is_inner = self._by_branch
        x, roots = x.astype(np.float32), 2 * self.roots  # scikit-learn splits on float32.
        if len(x) * len(roots) > len(self.feature):
            onward = self._first_split(x)
            children, roots = onward[children // 2], onward[self.roots]
        for chunk in np.array_split(x, len(x) // _CHUNK + 1):
            leaves = np.repeat(roots, len(chunk))
            walking, nodes, flat = np.arange(len(leaves)), leaves, chunk.ravel()
            starts = np.tile(np.arange(len(chunk)) * x.shape[1], len(self.roots))
            while len(walking):
                # `wrap` skips the slower check of bounds.
                for _ in range(_LEVELS):
                    column = feature.take(nodes, mode="wrap")
                    column += starts
                    right = flat.take(column, mode="wrap") > threshold.take(nodes, mode="wrap")
                    nodes = children.take(nodes + right, mode="wrap")
                leaves[walking] = nodes
                inner = np.flatnonzero(is_inner.take(nodes))
                walking, nodes, starts = walking.take(inner), nodes.take(inner), starts.take(inner)
            yield leaves.reshape(len(self.roots), len(chunk)).T // 2

    def _first_split(self, x: Array) -> Array:
        """For each node, the first from there on that parts these rows, or else their leaf; as `_by_branch` numbers it.

        A long list of alloys mostly has few elements and one route, so most splits send all of it one way.
        """
        left, right = self.children.reshape(-1, 2).T
        low, high = x.min(0)[self.feature], x.max(0)[self.feature]
        onward = np.where(high <= self.threshold, left, np.where(low > self.threshold, right, np.arange(len(left))))
        while not np.array_equal(further := onward[onward], onward):
            onward = further
        return np.asarray(2 * onward)

    @cached_property
    def _by_branch(self) -> tuple[Array, Array, Array, Array]:
        """The nodes numbered 0, 2, 4 and so on, so that a branch is its node's number plus 0 or 1."""
        # Rounded down, a threshold parts the float32 numbers just as it did.
        threshold = self.threshold.astype(np.float32)
        threshold = np.where(threshold > self.threshold, np.nextafter(threshold, np.float32(-np.inf)), threshold)
        is_inner = self.children != np.arange(len(self.children)) // 2
        return 2 * self.children, np.repeat(self.feature, 2), np.repeat(threshold, 2), is_inner

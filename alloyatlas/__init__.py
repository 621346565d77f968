"""Alloy Atlas: a knowledge graph, calibrated property models and search for alloy design."""

from __future__ import annotations

from typing import TYPE_CHECKING

from alloyatlas.domain.errors import AtlasError

if TYPE_CHECKING:
    from os import PathLike

    from alloyatlas.domain.formula import Reading
    from alloyatlas.workspace import Workspace

__all__ = ["AtlasError", "open", "parse"]


def open(path: str | PathLike[str] | None = None) -> Workspace:
    """Open the workspace at `path`, else `ALLOYATLAS_WORKSPACE`, else `./atlas`.

    The graph is the Neo4j database that `NEO4J_URI` names, or else one embedded in the folder.
    """
    from alloyatlas.workspace import Workspace

    return Workspace(path)


def parse(formula: str, basis: str | None = None) -> Reading:
    """Read a formula or grade. `basis` ("at" or "wt") applies where the text states none."""
    from alloyatlas.domain.formula import read_formula

    return read_formula(formula, basis)

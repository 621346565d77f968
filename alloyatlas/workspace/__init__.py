"""The Python API. All that the command line does goes through `Workspace`."""

from alloyatlas.workspace.modelling import Modelling
from alloyatlas.workspace.suggesting import Suggesting
from alloyatlas.workspace.transfer import Transfer

__all__ = ["Workspace"]


class Workspace(Transfer, Suggesting, Modelling):
    """A graph, with a folder for the models and design runs made from it. Get one from `alloyatlas.open`."""

"""The Python API. All that the command line does goes through `Workspace`."""

from alloyatlas.workspace.curation import Curation
from alloyatlas.workspace.modelling import Modelling
from alloyatlas.workspace.transfer import Transfer

__all__ = ["Workspace"]


class Workspace(Transfer, Curation, Modelling):
    """A graph, with a folder for the models and design runs made from it. Get one from `alloyatlas.open`."""

"""The Python API. All that the command line does goes through `Workspace`."""

from alloyatlas.workspace.asking import Asking
from alloyatlas.workspace.laboratory import Laboratory
from alloyatlas.workspace.relations import Relations
from alloyatlas.workspace.suggesting import Suggesting
from alloyatlas.workspace.transfer import Transfer

__all__ = ["Workspace"]


class Workspace(Transfer, Suggesting, Relations, Asking, Laboratory):
    """A graph, with a folder for the models and design runs made from it. Get one from `alloyatlas.open`."""

"""The types that the workspace returns, in one place for annotations."""

from alloyatlas.design.run import Candidate, DesignRun
from alloyatlas.domain.polarisation import TafelFit
from alloyatlas.ingest.papers.drafts import Draft
from alloyatlas.kg.console import QueryResult
from alloyatlas.kg.history import Change
from alloyatlas.kg.provenance import ModelEntry, RunEntry
from alloyatlas.kg.search import Holding, Match
from alloyatlas.learning.comparison import Comparison
from alloyatlas.learning.evaluation import Evaluation
from alloyatlas.learning.explanation import Explanation
from alloyatlas.learning.maps import CompositionMap
from alloyatlas.learning.neighbours import Neighbour
from alloyatlas.learning.questions import Prediction
from alloyatlas.learning.trained import TrainedModel
from alloyatlas.learning.window import Window
from alloyatlas.workspace.curation import RecordHistory
from alloyatlas.workspace.transfer import ImportReport

__all__ = [
    "Candidate",
    "Change",
    "Comparison",
    "CompositionMap",
    "DesignRun",
    "Draft",
    "Evaluation",
    "Explanation",
    "Holding",
    "ImportReport",
    "Match",
    "ModelEntry",
    "Neighbour",
    "Prediction",
    "QueryResult",
    "RecordHistory",
    "RunEntry",
    "TafelFit",
    "TrainedModel",
    "Window",
]

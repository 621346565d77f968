"""Every error that a user can cause or mend. Messages name the bad value and the way out."""


class AtlasError(Exception):
    """Root of all Alloy Atlas errors."""


class InputError(AtlasError, ValueError):
    """Text, a file or an argument cannot be read as given."""


class FormulaError(InputError):
    """A formula or composition is unreadable or ambiguous."""


class UnitError(InputError):
    """A unit is missing, unknown or of the wrong kind."""


class StoreError(AtlasError):
    """The graph store cannot be reached, opened or written."""


class QueryError(AtlasError):
    """A Cypher statement was refused, failed or ran out of time."""


class ModelError(AtlasError):
    """A model cannot be trained, loaded or asked as requested."""


class ClusterError(AtlasError):
    """A Dask cluster cannot be reached, or could not finish the work."""


class DesignError(AtlasError):
    """A design specification is malformed or impossible."""


class EndpointError(AtlasError):
    """A language model's endpoint cannot be reached, or gave no usable answer."""

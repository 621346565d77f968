"""The models, by name. Each is imported when first used, so that plain ones do not load torch."""

from importlib import import_module

from alloyatlas.domain.errors import ModelError
from alloyatlas.learning.models.base import Predictor

_CLASSES = {"auto": "auto.Auto", "forest": "forest.Forest", "gp": "gp.GaussianProcess"}
KINDS = tuple(_CLASSES)


def predictor_class(kind: str) -> type[Predictor]:
    if kind not in _CLASSES:
        raise ModelError(f"The model {kind!r} is not one of {', '.join(KINDS)}.")
    module, name = _CLASSES[kind].split(".")
    found: type[Predictor] = getattr(import_module(f"{__name__}.{module}"), name)
    return found

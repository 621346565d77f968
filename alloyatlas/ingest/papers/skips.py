"""Values that were seen and left out, so that the curator knows where to look."""

from __future__ import annotations

from collections import defaultdict

_WHY = {
    "quoted": "quoted from other work",
    "predicted": "calculated or predicted",
    "alloy": "for want of one clear alloy",
    "unit": "for want of a clear unit, or as implausible",
    "unclear": "as it is not clear what was measured",
    "absent": "as the paper does not have them",
    "invalid": "as the model's answer for them is not valid",
}


class Skip(Exception):
    """Raised with a key of `_WHY` to leave one value out."""


class Skips:
    def __init__(self) -> None:
        self._found: dict[str, list[str]] = defaultdict(list)

    def add(self, skip: Skip, evidence: str) -> None:
        self._found[skip.args[0]].append(evidence)

    def notes(self) -> list[str]:
        return [
            f"Left out {len(found)} value{'s' * (len(found) > 1)} {_WHY[why]}, such as: {_shortened(found[0])}"
            for why, found in self._found.items()
        ]


def _shortened(text: str) -> str:
    return text if len(text) <= 200 else f"{text[:60]} ... {text[-130:]}"

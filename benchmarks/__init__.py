"""Measurements of accuracy and speed. Run one with `python -m benchmarks.NAME` from the repository's root."""

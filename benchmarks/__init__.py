"""Measurements of accuracy and speed. Each module's `report` gives one section of docs/benchmarks.md."""

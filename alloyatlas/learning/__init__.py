"""From the graph to calibrated predictions."""

"""Pages that read the graph."""

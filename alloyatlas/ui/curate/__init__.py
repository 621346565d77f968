"""Pages that add and look after records."""

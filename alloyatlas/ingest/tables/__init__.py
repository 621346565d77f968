"""People's own tables: from a file to a grid of cells, to a layout of columns, to records."""

"""Pages that train models and put questions to them."""

"""Pages that design alloys, and take them to the lab and back."""

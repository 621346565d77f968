"""From a specification to a short list of alloys."""

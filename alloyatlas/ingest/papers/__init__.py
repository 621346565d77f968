"""Papers as draft records, each value with the sentence or cell that it came from."""

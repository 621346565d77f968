"""Compositions, quantities, vocabularies and records: the ideas every other layer shares."""

"""Readers of tables and published data sets. They return records and never write."""

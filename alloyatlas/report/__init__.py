"""Results as files that people open: tables and offline HTML pages."""

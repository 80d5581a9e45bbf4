"""Icons, the report's template and bundled data."""

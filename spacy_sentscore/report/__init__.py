"""The HTML report, from plain data."""

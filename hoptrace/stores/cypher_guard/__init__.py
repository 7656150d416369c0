"""The check that a query only reads."""

"""Reads the facts of our own graph from the ledger, with their quotes."""

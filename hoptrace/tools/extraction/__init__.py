"""Validation of the extractor's replies before they reach the ledger."""

"""Files in, ledger out: formats, tables, splitting and linking."""

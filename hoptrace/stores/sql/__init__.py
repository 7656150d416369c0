"""A private SQLite for one query: only the chosen tables, read-only, in a process that can be ended."""

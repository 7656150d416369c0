"""The tables that SQL sees: those of files, and the review of stored cells."""

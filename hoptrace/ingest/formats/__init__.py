"""One reader for each file format, imported when that format is met."""

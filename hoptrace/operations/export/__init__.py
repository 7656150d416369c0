"""The graph, written out for other programs."""

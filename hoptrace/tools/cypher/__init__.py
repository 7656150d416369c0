"""Learning a property graph, and walking it, through Cypher alone."""

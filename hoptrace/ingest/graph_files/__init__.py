"""Files of triples, nodes and relationships."""

"""The property graph stores: embedded and Neo4j."""

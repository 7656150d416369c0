"""Small views of a graph and its sources, for a person to look at."""

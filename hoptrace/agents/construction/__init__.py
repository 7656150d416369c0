"""The agents that build the typed graph and the knowledge tree."""

"""The agents that answer a question."""

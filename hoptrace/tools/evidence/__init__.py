"""From findings to evidence, and from claims to an answer with its proof."""

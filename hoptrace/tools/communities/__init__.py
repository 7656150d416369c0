"""The knowledge tree: finding communities, keeping them up to date, and choosing among them."""

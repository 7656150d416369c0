"""What can be done to a workspace besides indexing and asking."""

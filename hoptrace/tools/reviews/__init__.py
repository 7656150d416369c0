"""What a review's agents call: what to read, the checks on a cell, and the finished table."""

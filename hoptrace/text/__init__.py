"""Words, sentences, passages and names, found by rule."""

"""The pages of a PDF as they look, and the places of a document's text on them."""

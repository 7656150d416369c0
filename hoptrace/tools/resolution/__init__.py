"""Rule-based entity resolution: mentions become entities, and statements become facts."""

"""Stand-ins for when there is no chat model. Only the wiring imports them."""

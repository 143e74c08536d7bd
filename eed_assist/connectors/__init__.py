"""Links to helpdesks: pulling their history, watching the inbox, and sending replies."""

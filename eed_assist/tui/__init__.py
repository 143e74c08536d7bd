"""The terminal app: Textual screens and widgets over `eed_assist.desk`."""

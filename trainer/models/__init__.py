"""The networks that write replies, and the presets that name their sizes."""

"""One small module for each export format."""

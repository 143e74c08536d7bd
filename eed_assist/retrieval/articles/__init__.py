"""The index of help articles."""

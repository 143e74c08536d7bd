"""The masked history, and finding the past exchanges that resemble a chat."""

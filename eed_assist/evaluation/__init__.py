"""Measuring suggestions on chats that neither the model nor the index has seen."""

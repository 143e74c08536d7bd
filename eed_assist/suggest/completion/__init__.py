"""Completing and correcting what the agent types."""

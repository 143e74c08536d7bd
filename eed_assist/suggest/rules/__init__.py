"""Applying what the lead and the agent have ruled about replies."""

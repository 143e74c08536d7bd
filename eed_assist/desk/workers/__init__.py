"""The background threads and timers, which keep slow work away from typing."""

"""The hard rules that every candidate must pass, and the reasons to check one first."""

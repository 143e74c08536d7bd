"""Learning from a history which words and values are the team's own."""

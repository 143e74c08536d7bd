"""A lead's review of the replies, and the rules that come of it."""

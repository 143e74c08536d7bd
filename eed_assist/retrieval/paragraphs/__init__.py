"""The paragraphs that recur in long replies, and what in a message calls for each."""

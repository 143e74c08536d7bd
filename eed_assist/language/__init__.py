"""Reading text without any history: words, numbers, questions and the parts of a letter."""

"""Reading a mail: its parts, who wrote it, and which of its words are its own."""

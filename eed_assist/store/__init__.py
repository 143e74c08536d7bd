"""SQLite, the only source of truth: chats, the log and the rules."""

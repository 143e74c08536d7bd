"""The Assistant: the one entry point behind the app, the commands, eval and Python callers."""

"""Deciding whether two chats are the same one."""

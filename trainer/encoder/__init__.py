"""Adapting the pretrained sentence encoder to a team's chats."""

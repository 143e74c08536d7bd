"""An invented shop's chats and a model trained on them."""

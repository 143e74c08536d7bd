"""The open chats and their drafts, with no threads and no widgets."""

"""Reading helpdesk exports: a file in, chats out."""

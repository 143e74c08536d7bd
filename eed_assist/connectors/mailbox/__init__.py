"""A mailbox: read through IMAP, and answered through SMTP."""

"""Getting a reply to its helpdesk once, and filing it afterwards."""

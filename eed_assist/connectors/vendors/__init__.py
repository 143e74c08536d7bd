"""One connector for each helpdesk with a web API, and what they share."""

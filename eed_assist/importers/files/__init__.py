"""Opening files, and finding the rows or the JSON records in them."""

"""One reply put together from a paragraph for each thing that the customer asks."""

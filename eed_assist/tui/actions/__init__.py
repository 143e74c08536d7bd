"""What the desk's keys and buttons do. A handler that returns False passes its key on."""

"""One controller for each thing that an agent does at the desk."""

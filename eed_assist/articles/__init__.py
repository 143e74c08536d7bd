"""Reading help articles from files, and keeping the stored ones current."""

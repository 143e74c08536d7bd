"""Reading a published help centre."""

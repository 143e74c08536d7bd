"""Customers' orders, bookings and accounts: reading them, and finding the one a chat is about."""

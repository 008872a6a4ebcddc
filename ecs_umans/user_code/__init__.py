"""Loading users' classes, and saying where they went wrong."""

"""Paper that comes back, and the pictures of it that people are shown."""

"""The rules for handed-in work: deadlines, what counts, and what may be shown."""

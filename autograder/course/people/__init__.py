"""Who is in a course: its students with their links, and its staff with their accounts."""

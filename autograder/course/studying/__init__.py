"""The course as one student meets it: their assignments, their mistakes and their regrade requests."""

"""What a student's own page shows: their assignments, and what they should practise."""

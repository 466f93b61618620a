"""One assignment as it was issued to a class: its sheets, submissions and marks."""

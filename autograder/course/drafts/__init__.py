"""Making an assignment on the staff site: a draft is written, tried out, and then published."""

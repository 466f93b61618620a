"""LTI 1.3: an adapter between a course and an LMS. All of its state is in the course's database."""

"""The pages and the API behind private links: a sheet under /work, and in a course the student's own under /my."""

"""A course on PostgreSQL, served from several machines: each has a folder, which follows the database."""

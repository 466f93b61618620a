"""What is slow to work out from a release, kept in the database for every process. It is only ever a cache."""

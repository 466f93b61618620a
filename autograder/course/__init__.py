"""A class and its work: rosters, releases, submissions and marks."""

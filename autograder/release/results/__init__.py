"""The files that show a release's marks."""

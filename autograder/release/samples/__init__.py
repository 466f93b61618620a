"""The sample class and the files that an instructor starts from."""

"""Scanned paper: uploading and sorting its pages, and confirming its answers."""

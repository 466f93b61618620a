"""Where `custom` still finds its field types."""

from autograder.authoring import Id, Text, check_distinct

__all__ = ["Id", "Text", "check_distinct"]

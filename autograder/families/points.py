"""Where `custom` still finds `feature_names`."""

from autograder.authoring import feature_names

__all__ = ["feature_names"]

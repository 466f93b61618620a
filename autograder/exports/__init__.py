"""A release in the formats of other systems."""

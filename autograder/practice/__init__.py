"""Self-check, as the service and the terminal share it: topics, variants, hints and mastery."""

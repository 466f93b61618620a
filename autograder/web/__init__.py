"""The service: practice pages, graded work and the JSON API."""

"""Practice, which is open to anyone and stores nothing: its pages and its JSON API."""

"""A term: one roster, one database and one gradebook over ordinary releases."""

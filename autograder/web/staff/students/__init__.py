"""The class: its roster, and each student's own page."""

"""Text blocks and figures as LaTeX, HTML and terminal text; PDF."""

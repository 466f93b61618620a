"""Reading and writing the files that people keep: text, TOML and tables."""

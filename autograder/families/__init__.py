"""The exercises. The module `trees/split_table.py` holds the `FAMILY` named `split-table`."""

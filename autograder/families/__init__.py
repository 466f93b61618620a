"""The exercises, a file each: `trees/split_table.py` holds the `FAMILY` named `split-table`."""

"""Answer files: reading and writing them, and finding the part that a name stands for."""

"""The operations that serve one family each. Issued sheets name them, so they stay, but none is added."""

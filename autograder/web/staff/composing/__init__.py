"""Making an assignment: the bank, drafts and publishing."""

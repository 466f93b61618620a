"""Formula trees: building, evaluating, printing and reading them. Standard library only."""

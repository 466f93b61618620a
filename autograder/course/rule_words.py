"""What the staff site calls an assignment's rules and their choices, in every form and in the log."""

RULE_LABELS = {
    "attempts": "Attempts allowed",
    "counts": "The attempt that counts",
    "late_penalty": "Late penalty",
    "late_days": "Most days late",
    "show_marks": "Marks and feedback",
    "show_solutions": "Worked solutions",
}
RULE_CHOICES = {
    "counts": {"last": "The last", "best": "The best"},
    "show_marks": {"after-due": "Once it has closed", "now": "As soon as they hand in", "never": "Never"},
    "show_solutions": {"after-due": "Once it has closed", "now": "After their last attempt", "never": "Never"},
}


def choice_in_words(rule: str, value: object) -> str:
    """A rule's value, for the middle of a sentence."""
    return RULE_CHOICES.get(rule, {}).get(str(value), "").lower() or str(value)

"""Marking: judging each answer, follow-through and the result."""

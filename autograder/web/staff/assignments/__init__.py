"""An issued assignment: its hand-ins, one student's work, its rules, regrades and log."""

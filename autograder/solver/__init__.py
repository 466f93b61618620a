"""Drawing data and solving it exactly: what a family is written with."""

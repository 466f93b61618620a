"""What staff see and change of an assignment once it is issued: hand-ins, dates, regrades and the log."""

"""The marks of work on paper: typing them by problem, saying that all is in, and returning them."""

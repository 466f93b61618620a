"""What runs on Gradescope: an adapter around `autograder.core`, started cold on Python 3.10 for each submission."""

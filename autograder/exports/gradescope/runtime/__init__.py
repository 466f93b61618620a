"""What runs on Gradescope: Python 3.10 and the standard library, started cold for every submission."""

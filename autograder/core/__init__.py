"""What marks a sheet. It needs no family, sympy or numpy, and runs on Python 3.10."""

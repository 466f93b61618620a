"""An autograder for Gradescope. `bundle` writes the zip, `runtime` runs inside it, and `trial` runs it locally."""

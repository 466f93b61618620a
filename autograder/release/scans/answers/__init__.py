"""The written answers of the scripts, as people confirm them."""

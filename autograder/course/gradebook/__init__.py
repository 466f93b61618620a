"""Every student's marks across the term, and the total that they add up to. Nothing here is stored."""

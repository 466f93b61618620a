"""Paper that comes back: finding each page, reading it, and sorting the pages into students' scripts."""

"""A student's pages for the whole course, under /my/TOKEN. Each module adds to the router in `visit`."""

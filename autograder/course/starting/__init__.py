"""The ways to begin a course: from starter files, the ready term, a release that exists, or last term."""

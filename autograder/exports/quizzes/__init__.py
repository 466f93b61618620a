"""A release as Moodle questions or a Canvas quiz."""

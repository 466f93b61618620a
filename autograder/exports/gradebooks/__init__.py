"""The grade files that Canvas's and Moodle's gradebooks import."""

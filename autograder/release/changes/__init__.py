"""Checking and applying changes to an issued release: settings, extensions, regrades and marks by hand."""

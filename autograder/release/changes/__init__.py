"""Changes to a release after it was issued: settings, extensions, regrades, hand marks and new sheets."""

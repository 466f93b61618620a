"""The error that a person can act on."""


class InputError(Exception):
    """Bad input. The message names the file, the place and the fix, and is shown without a traceback."""

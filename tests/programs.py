"""Programs that some tests need."""

import os
import shutil

import pytest


def require(program):
    """The program's path. Without it a test skips on a user's machine, and fails in CI."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path

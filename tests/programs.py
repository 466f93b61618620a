"""Programs that some tests need."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


def require(program):
    """The program's path. Without it a test skips on a user's machine, and fails in CI."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


def require_python310():
    """The path of Python 3.10: $PYTHON310, or python3.10. A version manager's stand-in may be there and not run."""
    program = require(os.environ.get("PYTHON310") or "python3.10")
    script = "import sys; assert sys.version_info[:2] == (3, 10); print(sys.executable)"
    done = subprocess.run([program, "-c", script], capture_output=True, text=True, check=False)
    if done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Python 3.10 does not run: set PYTHON310 to its path")
    return done.stdout.strip()


def require_open_edx():
    """The Python of an environment that has lti-consumer-xblock: $OPEN_EDX_PYTHON, or the one that .ci/run makes."""
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return require(os.environ.get("OPEN_EDX_PYTHON") or f"{cache}/autograder/open-edx/bin/python")

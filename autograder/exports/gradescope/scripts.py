"""The programs at the top of a bundle."""

import json
import shlex

from autograder.exports.gradescope.runtime.results import failure

# Python reads no settings from the environment, and no installed package.
PYTHON_FLAGS = ("-E", "-S")
SCRIPTS: dict[str, str] = {}  # by file name

SCRIPTS["setup.sh"] = """\
#!/bin/bash
# Gradescope runs this once, as it builds the image. Nothing is installed.
set -euo pipefail
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
  echo "This autograder needs Python 3.10 or later. Choose the Ubuntu 22.04 base image, or a newer one." >&2
  exit 1
fi
cd "$(dirname "$0")"
[ -f run.py ] || cd "${AUTOGRADER_DIR:-/autograder}/source"
python3 -E -m compileall -q --invalidation-mode checked-hash .
"""

SCRIPTS["run_autograder"] = f"""\
#!/bin/sh
root="${{AUTOGRADER_DIR:-/autograder}}"
# This result stands if Python cannot start.
[ -d "$root/results" ] || mkdir -p "$root/results"
printf '%s\\n' {shlex.quote(json.dumps(failure()))} > "$root/results/results.json"
exec python3 {" ".join(PYTHON_FLAGS)} "$root/source/run.py" "$root"
"""

SCRIPTS["run.py"] = """\
import gc
import os
import sys

gc.disable()  # loading makes many objects and no garbage
from autograder.exports.gradescope.runtime.main import run

gc.freeze()
gc.enable()
run(sys.argv[1])
sys.stderr.flush()
os._exit(0)  # the results are on disk, and unloading the modules takes time
"""

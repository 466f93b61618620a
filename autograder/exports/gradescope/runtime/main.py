"""Do one run on Gradescope. results.json is whole at every moment, and says so if the run did not finish."""

import json
import os
from typing import Any

from autograder.exports.gradescope.runtime.attempts import read_ledger
from autograder.exports.gradescope.runtime.contents import Contents, read_json
from autograder.exports.gradescope.runtime.results import failure
from autograder.exports.gradescope.runtime.submission import Submission


def run(root: str) -> None:
    try:
        _write(root, failure())
        contents = Contents(os.path.join(root, "source"))
        metadata = read_json(root, "submission_metadata.json")
        submission = Submission(contents, metadata, os.path.join(root, "submission"))
        ledger = read_ledger(metadata, submission.policy.attempts)
        _write(root, {**failure(), "extra_data": ledger.to_json()})  # so that a failure cannot lose the count
        _write(root, submission.results(ledger))
    except Exception:
        import traceback

        traceback.print_exc()  # Gradescope shows this to staff only


def _write(root: str, results: dict[str, Any]) -> None:
    folder = os.path.join(root, "results")
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, "results.tmp")
    with open(draft, "w", encoding="ascii") as file:
        file.write(json.dumps(results, allow_nan=False))
    os.replace(draft, os.path.join(folder, "results.json"))

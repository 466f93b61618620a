"""Run a bundle on this computer, laid out as Gradescope lays it out."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.core.errors import StaffError
from autograder.exports.gradescope.runtime.contents import INDEX
from autograder.exports.gradescope.scripts import PYTHON_FLAGS
from autograder.files.paths import write_atomically
from autograder.files.text import missing


def try_bundle(
    bundle: Path, files: Sequence[Path], emails: Sequence[str], history: Path | None = None, at: datetime | None = None
) -> tuple[dict[str, Any], str]:
    """The results, and what the run printed for staff. `history` keeps the submissions from one run to the next."""
    earlier = _read_history(history) if history and history.exists() else []
    now = (at or datetime.now()).astimezone().isoformat(timespec="microseconds")
    users = [{"id": number, "email": email, "name": email, "sid": ""} for number, email in enumerate(emails, 1)]
    metadata = {"id": len(earlier) + 1, "created_at": now, "users": users, "previous_submissions": earlier}
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        _unpack(bundle, root / "source")
        _upload(files, root / "submission")
        (root / "submission_metadata.json").write_text(json.dumps(metadata), encoding="ascii")
        printed = _run(root)
        try:
            results: dict[str, Any] = json.loads((root / "results" / "results.json").read_bytes())
        except FileNotFoundError:
            raise StaffError(f"{bundle} wrote no results. Export it again.\n{printed}") from None
    if history:
        entry = {"submission_time": now, "score": str(results["score"]), "autograder_error": False, "results": results}
        write_atomically(history, json.dumps([*earlier, entry]).encode("ascii"))
    return results, printed


def _read_history(path: Path) -> list[dict[str, Any]]:
    try:
        earlier = json.loads(path.read_bytes())
    except ValueError:
        earlier = None
    if not isinstance(earlier, list) or not all(isinstance(each, dict) and "results" in each for each in earlier):
        raise StaffError(f"{path} is not a history of trial runs. Give a file that does not exist yet.")
    return earlier


def _unpack(bundle: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(bundle) as archive:
            archive.getinfo(INDEX)
            archive.extractall(folder)
    except (zipfile.BadZipFile, KeyError):
        raise StaffError(f"{bundle} is not a bundle. Give the zip that `autograder export gradescope` wrote.") from None


def _upload(files: Sequence[Path], folder: Path) -> None:
    folder.mkdir()
    for path in files:
        target = folder / path.resolve().name
        if not path.exists():
            raise StaffError(missing(path))
        if target.exists():
            raise StaffError(f"Two of the files are called {target.name}. Rename one, or give their folders.")
        if path.is_dir():
            shutil.copytree(path, target, symlinks=True)
        else:
            shutil.copy2(path, target)


def _run(root: Path) -> str:
    """Run the bundle, through its own script where there is a shell, with this Python as its python3."""
    python = Path(sys.executable)
    command = [str(python), *PYTHON_FLAGS, str(root / "source" / "run.py"), str(root)]
    if os.name == "posix" and python.with_name("python3").exists():
        command = ["/bin/sh", str(shutil.copy(root / "source" / "run_autograder", root))]
    path = os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)])
    environment = {**os.environ, "AUTOGRADER_DIR": str(root), "PATH": path}
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, check=False)
    return (done.stdout + done.stderr).decode("utf-8", "replace")

"""A stand-in for Gradescope's container: the unzipped bundle, and a PATH that has nothing but Python 3.10."""

import json
import os
import shutil
import subprocess
import zipfile

import pytest

from tests.programs import require, require_python310


def at(minute):
    return f"2026-02-03T09:{minute:02}:00.000000-08:00"


class Site:
    def __init__(self, bundle, root):
        self.root = root
        with zipfile.ZipFile(bundle) as archive:
            for member in archive.infolist():
                os.chmod(archive.extract(member, root / "source"), member.external_attr >> 16)  # noqa: PTH101
        shutil.copy(root / "source" / "run_autograder", root)
        (root / "results").mkdir()
        (root / "bin").mkdir()
        (root / "bin" / "python3").symlink_to(require_python310())
        self.environment = {"PATH": str(root / "bin"), "AUTOGRADER_DIR": str(root), "LC_ALL": "C"}
        with_tools = {**self.environment, "PATH": f"{root / 'bin'}:{os.defpath}"}
        subprocess.run([require("bash"), root / "source" / "setup.sh"], env=with_tools, check=True)

    def submit(self, files, *users, earlier=(), minute=59, **more):
        """`files` is one file's text, or contents by name, oldest first. A user is an email, or Gradescope's record."""
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        (self.root / "submission").mkdir()
        for age, (name, content) in enumerate(({"answers.txt": files} if isinstance(files, str) else files).items()):
            path = self.root / "submission" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
            os.utime(path, (1e9 + age, 1e9 + age))
        listed = [{"id": 1, "email": user, "name": "", "sid": ""} if isinstance(user, str) else user for user in users]
        metadata = {"id": 1, "created_at": at(minute), "users": listed, "previous_submissions": list(earlier)}
        (self.root / "submission_metadata.json").write_text(json.dumps(metadata | more), encoding="utf-8")
        results, printed = self.run()
        assert not printed, printed
        return results

    def run(self, **changes):
        command, environment = [self.root / "run_autograder"], {**self.environment, **changes}
        done = subprocess.run(command, env=environment, cwd=self.root, capture_output=True, text=True, check=False)
        return json.loads((self.root / "results" / "results.json").read_bytes()), done.stdout + done.stderr

    def in_turn(self, submissions, user):
        """Submit one after another. As promised, only the latest of the earlier submissions has its results."""
        every, earlier = [], []
        for minute, files in enumerate(submissions):
            every.append(self.submit(files, user, earlier=earlier, minute=minute))
            latest = {"submission_time": at(minute), "score": str(every[-1]["score"]), "results": every[-1]}
            earlier = [latest, *({**each, "results": None} for each in earlier)]
        return every


def visible(results):
    return [test for test in results["tests"] if test["visibility"] == "visible"]


def seen(results):
    return "\n".join(f"{test['name']}\n{test['output']}" for test in visible(results))


def parts(results):
    return {
        test["tags"][0]: (test["tags"][1], test["score"], test["max_score"])
        for test in results["tests"]
        if "tags" in test
    }


def parts_of_mark(mark):
    """A bundle gives each part's points to four decimals, and the total unrounded."""
    return {
        part["id"]: (part["status"], *(pytest.approx(part[name], abs=1e-4) for name in ("score", "max_score")))
        for part in mark["parts"]
    }

"""Run the demo from a built wheel and from a git URL, each in a clean environment outside the checkout."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


def check(requirement: str, folder: Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([programs / "python", *PIP, "install", "--no-compile", requirement], check=True)
    for words in (["--version"], ["demo"], ["verify", "ucla-discussion", "--count", "1"]):
        subprocess.run([programs / "autograder", *words], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    # The service's templates and scripts are package data too.
    serve = "from autograder.web.app import create_app; create_app()"
    subprocess.run([programs / "python", "-c", serve], cwd=folder, check=True)
    if ",marked," not in (folder / "demo" / "release" / "grades.csv").read_text(encoding="utf-8"):
        sys.exit(f"The demo marked nobody when installed from {requirement}.")
    print(f"The demo runs when installed from {requirement}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        subprocess.run([sys.executable, *PIP, "wheel", "--no-deps", "--wheel-dir", root, CHECKOUT], check=True)
        (wheel,) = root.glob("*.whl")
        check(str(wheel), root / "wheel")
        check(f"git+{CHECKOUT.as_uri()}", root / "git")


if __name__ == "__main__":
    main()

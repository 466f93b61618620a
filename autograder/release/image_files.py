"""Keep one copy of each image for a whole release, with its file's name in the variants that show it."""

import base64
import hashlib
import re
from pathlib import Path

from autograder.files.paths import write_atomically

# Inside a JSON string every quote is escaped, so nobody's text can match these.
_IMAGE = '"type":"Image","data":"'
_HELD = re.compile(_IMAGE + r'([A-Za-z0-9+/=]+)(?=","format":"(png|jpeg)")')
_NAMED = re.compile(_IMAGE + r'([0-9a-f]{32}\.(?:png|jpeg))(?=")')


def set_images_aside(frozen: str, folder: Path) -> str:
    """Move the images of a sheet's compact JSON into files."""

    def name(found: re.Match[str]) -> str:
        data = base64.b64decode(found[1])
        path = folder / f"{hashlib.sha256(data).hexdigest()[:32]}.{found[2]}"
        if not path.exists():
            write_atomically(path, data)
        return _IMAGE + path.name

    return _HELD.sub(name, frozen)


def put_images_back(frozen: str, folder: Path) -> str:
    return _NAMED.sub(lambda found: _IMAGE + base64.b64encode((folder / found[1]).read_bytes()).decode("ascii"), frozen)


def copy_images(source: Path, target: Path) -> None:
    for path in source.glob("*"):
        write_atomically(target / path.name, path.read_bytes())

import os
import subprocess
import sys

from autograder.exports.gradescope.libraries import library_files


def test_the_carried_libraries_work_on_a_bare_python_and_have_their_licences(tmp_path):
    for name, content in library_files():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    script = (
        "import chardet, dateutil.parser, filetype;"
        "print(chardet.detect('Пример Студентов'.encode('cp1251'), include_encodings=['cp1251', 'cp1252'])['encoding'],"
        "filetype.guess_extension(b'%PDF-1.7'), dateutil.parser.parse('2026/02/03 9:15 PM -0500'))"
    )
    python = os.environ.get("PYTHON310", sys.executable)
    printed = subprocess.check_output([python, "-E", "-S", "-c", script], cwd=tmp_path, text=True)
    assert printed == "Windows-1251 pdf 2026-02-03 21:15:00-05:00\n"
    licensed = {path.parent.name for path in tmp_path.glob("licences/*/LICENSE*")}
    assert licensed == {"chardet", "filetype", "python-dateutil", "six"}

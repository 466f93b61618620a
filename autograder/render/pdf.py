"""Typeset LaTeX files with pdflatex, many to a run."""

from __future__ import annotations

import io
import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from pypdfium2 import PdfDocument

from autograder.core.errors import StaffError
from autograder.files.pdfium import PDFIUM_LOCK
from autograder.render.tex_log import cause_of

_BATCH = 50  # starting TeX costs about as much as ten sheets
_SECONDS_TO_START = 60
_SECONDS_A_SHEET = 3
_BEGIN, _END = r"\begin{document}", r"\end{document}"
# What would carry over from one sheet to the next, or needs a second pass.
_PREAMBLE_NEEDS_OWN_RUN = re.compile(r"hyperref|lastpage|\{exam\}|\\(At(Begin|End)Document|AddToHook|pdfinfo|pageref)")
_BODY_NEEDS_OWN_RUN = re.compile(
    r"\\(maketitle|label|ref|pageref|tableofcontents|global|gdef|xdef|newcounter|newlength|newsavebox|pagecolor"
    r"|AtEndDocument|AddToHook|pdfinfo|input|include|(begin|end)\{document\})(?![a-zA-Z])"
)
_NEXT_SHEET = r"""
\clearpage\endgroup\typeout{^^JPAGES SO FAR \the\ReadonlyShipoutCounter}
{\expandafter\def\csname @elt\endcsname#1{\setcounter{#1}{0}}\csname cl@@ckpt\endcsname}
\setcounter{page}{1}
"""
# The shared PDF is only read back, and object streams are slow both to write and to read.
_QUICK_TO_SPLIT = r"\pdfobjcompresslevel=0 \pdfcompresslevel=3 "
_PAGES_SO_FAR = re.compile(r"^PAGES SO FAR (\d+)", re.MULTILINE)


@dataclass(frozen=True)
class _Document:
    name: str
    path: Path
    source: str

    @property
    def preamble(self) -> str:
        return self.source.partition(_BEGIN)[0]

    @property
    def body(self) -> str:
        return self.source.partition(_BEGIN)[2].rpartition(_END)[0]


class _Failure(Exception):
    """TeX's cause, and its log so far."""

    def __init__(self, cause: str, log: str = "") -> None:
        super().__init__(cause)
        self.log = log


def find_engine() -> str | None:
    """The path of pdflatex, where it is installed."""
    return shutil.which("pdflatex")


def typeset(documents: Sequence[tuple[str, Path]], progress: Callable[[int], None] | None = None) -> None:
    """Write a PDF beside each (name for errors, .tex file). `progress` is told how many more are done."""
    if not documents:
        return
    engine = find_engine()
    if engine is None:
        raise StaffError(
            "pdflatex is not installed, so no PDF can be made. Install TeX Live, MacTeX or MiKTeX (on Debian or "
            "Ubuntu: apt install texlive-latex-recommended texlive-pictures lmodern), or print the HTML pages."
        )
    workers = min(os.cpu_count() or 1, 8)
    pool = ThreadPoolExecutor(workers)
    try:
        batches = _batches([_read(name, path) for name, path in documents], workers)
        for done in as_completed([pool.submit(_typeset_batch, engine, batch) for batch in batches]):
            count = done.result()
            if progress:
                progress(count)
    finally:
        pool.shutdown(cancel_futures=True)


def _read(name: str, path: Path) -> _Document:
    try:
        return _Document(name, path, path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise StaffError(f"{name}: cannot read {path} as UTF-8 text ({error}).") from None


def _batches(documents: list[_Document], workers: int) -> list[list[_Document]]:
    groups: dict[object, list[_Document]] = defaultdict(list)
    for index, document in enumerate(documents):
        preamble, body = document.preamble, document.body
        shares = body and not _PREAMBLE_NEEDS_OWN_RUN.search(preamble) and not _BODY_NEEDS_OWN_RUN.search(body)
        # A run's sheets share subsets of its fonts, and a worksheet is to hold not even a glyph of a solution.
        kind = preamble, "solution" in document.path.stem
        groups[kind if shares else index].append(document)
    batches = []
    for group in groups.values():
        count = min(len(group), workers * -(-len(group) // (_BATCH * workers)))
        batches += [group[len(group) * at // count : len(group) * (at + 1) // count] for at in range(count)]
    return batches


def _typeset_batch(engine: str, batch: list[_Document]) -> int:
    """Typeset sheets in one run. If it fails, the sheet that TeX had reached is run alone, to get its own error."""
    try:
        with tempfile.TemporaryDirectory(prefix="autograder-tex-") as folder:
            (_together if len(batch) > 1 else _alone)(engine, batch, Path(folder))
    except _Failure as failure:
        if len(batch) == 1:
            raise StaffError(f"{batch[0].name}: TeX could not typeset {batch[0].path.name}: {failure}") from None
        reached = min(len(_PAGES_SO_FAR.findall(failure.log)), len(batch) - 1)
        for rest in filter(None, ([batch[reached]], batch[:reached], batch[reached + 1 :])):
            _typeset_batch(engine, rest)
    return len(batch)


def _alone(engine: str, batch: list[_Document], folder: Path) -> None:
    (document,) = batch
    for _ in range(3):
        if not re.search(r"Rerun|undefined references", _run(engine, document.source, folder, 1)):
            break
    _save(document, (folder / "sheets.pdf").read_bytes())


def _together(engine: str, batch: list[_Document], folder: Path) -> None:
    bodies = "".join(f"\\begingroup {document.body}{_NEXT_SHEET}" for document in batch)
    log = _run(engine, _QUICK_TO_SPLIT + batch[0].preamble + _BEGIN + bodies + _END, folder, len(batch))
    ends = [0, *map(int, _PAGES_SO_FAR.findall(log))]
    with PDFIUM_LOCK, closing(PdfDocument(folder / "sheets.pdf")) as shared:
        if len(set(ends)) != len(batch) + 1 or ends[-1] != len(shared):
            raise _Failure("the pages do not add up")
        for document, (start, end) in zip(batch, pairwise(ends), strict=True):
            with closing(PdfDocument.new()) as own:
                own.import_pages(shared, list(range(start, end)))
                own.save(written := io.BytesIO())
            _save(document, written.getvalue())


def _save(document: _Document, pdf: bytes) -> None:
    """Write a PDF whole or not at all, since one that exists is taken to be finished."""
    unfinished = document.path.with_suffix(".pdf.part")
    unfinished.write_bytes(pdf)
    unfinished.replace(document.path.with_suffix(".pdf"))


def _run(engine: str, source: str, folder: Path, sheets: int) -> str:
    """Typeset `source` as sheets.pdf in `folder`, and give TeX's log."""
    (folder / "sheets.tex").write_text(source, encoding="utf-8")
    seconds = _SECONDS_TO_START + _SECONDS_A_SHEET * (sheets - 1)
    # "p" keeps TeX from opening absolute paths, parent folders and dot files.
    settings = {**os.environ, "openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
    try:
        finished = subprocess.run(
            [engine, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "sheets.tex"],
            cwd=folder,
            env=settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        cause = f"it was stopped after {seconds} seconds. Look for a macro that calls itself."
        raise _Failure(cause, (expired.stdout or b"").decode("utf-8", "replace")) from None
    except OSError as error:
        raise StaffError(
            f"Cannot run {engine}: {error}. Repair the TeX installation, or print the HTML pages."
        ) from None
    log = (finished.stdout + finished.stderr).decode("utf-8", "replace").replace("\r\n", "\n")
    if finished.returncode:
        raise _Failure(cause_of(log), log)
    if not (folder / "sheets.pdf").is_file() or "No pages of output" in log:
        raise _Failure("it has no pages. Check the template.")
    return log

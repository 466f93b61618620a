"""Scan a small stack and a large one, for the processor time of a page and the peak memory."""

from __future__ import annotations

import io
import json
import random
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from classes import Setting
from measuring import AUTOGRADER, Line, duration, expect, measure
from paper_class import Page, print_class, written_pages
from pypdf import PageObject, PdfReader, PdfWriter, Transformation

from autograder.release.manifest import Folders
from autograder.release.paper.copies import keyed_code, release_tag
from autograder.release.paper.stamping import add_codes
from autograder.release.samples.scanner import Capture, captured
from autograder.release.scans.reading.recogniser import reads_handwriting
from autograder.render.pdf import find_engine

MOST_SECONDS = 0.5  # of processor time, for a page
_HOMEWORK, _WRITERS = 2, 3


def scanning(setting: Setting) -> Iterator[Line]:
    if not (find_engine() and reads_handwriting() and find_spec("mlxtend")):
        yield Line("scanning", "", "", "not measured: it needs pdflatex and the bench extra")
        return
    dice, sizes, costs = random.Random(0), (setting.pages // 10, setting.pages), []
    release = print_class(setting.scratch / "scanning", _HOMEWORK, _WRITERS, "scanning")
    written = [(page, _as_pdf(page, dice)) for page in written_pages(release, dice)]
    for size in sizes:
        root = Path(shutil.copytree(release.folders.root, setting.scratch / f"scanning-{size}"))
        stack, output = root.with_suffix(".pdf"), root.with_suffix(".json")
        _write_stack(stack, written, size, Folders(root), dice)
        costs.append(measure(AUTOGRADER, "scan", root, stack, "--json", "--jobs", 1, output=output))
        statuses = [json.loads(line)["status"] for line in output.read_text(encoding="utf-8").splitlines()]
        expect(statuses == ["placed"] * size, "not every page was placed.")
        shutil.rmtree(root)
    (small, large), fewer = costs, f"{sizes[0]:,} pages"
    each, larger = large.cpu_seconds / sizes[1], large.megabytes / small.megabytes
    work, beside = f"`scan`, {sizes[1]:,} pages: processor time a page", duration(small.cpu_seconds / sizes[0])
    yield Line(work, duration(each), f"{fewer}: {beside}", "", f"under {duration(MOST_SECONDS)}", each < MOST_SECONDS)
    memory, beside = f"{large.megabytes:.0f} MB", f"{fewer}: {small.megabytes:.0f} MB"
    yield Line("… its peak memory", memory, beside, f"{larger:.2f}× the memory", "at most 1.25×", larger <= 1.25)


def _as_pdf(page: Page, dice: random.Random) -> PageObject:
    picture = captured(page.picture, Capture(dots=200, blur=0.5, noise=4), dice)
    picture.save(pdf := io.BytesIO(), "PDF", resolution=picture.height / page.copy.size[1] * 25.4, quality=70)
    return PdfReader(pdf).pages[0]


def _write_stack(
    path: Path, written: Sequence[tuple[Page, PageObject]], size: int, folders: Folders, dice: random.Random
) -> None:
    """The same few scans again and again, each time under the codes of another copy, and at another angle."""
    writer, tag = PdfWriter(), release_tag(folders)
    for number in range(size):
        serial, (page, scan) = number // len(written) + 1, written[number % len(written)]
        copy = replace(page.copy, code=keyed_code(folders, [page.copy.code, serial], 10), student="", serial=serial)
        copy.save(folders)
        sheet = writer.add_blank_page(scan.mediabox.width, scan.mediabox.height)
        sheet.merge_page(scan)
        add_codes(sheet, copy, page.number, tag)
        sheet.add_transformation(Transformation().rotate(dice.uniform(-0.7, 0.7)))
        sheet.rotate(90 * dice.randrange(4))
    writer.write(path)

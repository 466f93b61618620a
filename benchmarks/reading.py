"""Measure how well scanned pages are placed and read. docs/paper.md has the method and the figures.

python benchmarks/reading.py --pages 500
"""

from __future__ import annotations

import math
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import click
from paper_class import Page, Written, print_class, written_pages

from autograder.core.marking.marker import mark_sheet
from autograder.release.manifest import Release
from autograder.release.paper.copies import Field
from autograder.release.records import Records, records_at
from autograder.release.records.scans import Reading, ScanStore
from autograder.release.samples.scanner import captured, copier, phone
from autograder.release.scans.reading.files import ScanFile
from autograder.release.scans.reading.recogniser import reads_handwriting
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases.scanning import take_in
from autograder.release.use_cases.sorting import Sorter
from autograder.release.workers import Workers

HOMEWORK = (2, 4, 6, 8, 10, 12, 14)  # the reader's thresholds were chosen on the odd ones
_PHOTOS = 0.4  # the share of pages; a copier has the rest
_SORTS = ("numbers", "bubbles", "other writing")
# What is counted, and what it is counted out of.
_LINES = (
    ("pages placed", "pages"),
    ("pages given to the wrong student, or taken for another page", "pages"),
    ("names put in doubt for no reason", "names"),
    *((f"{sort} read exactly", sort) for sort in _SORTS),
    ("struck answers read as struck", "struck"),
    ("blank fields read as blank", "blank"),
    ("fields with ink read as blank", "inked"),
    ("faint pencil read as blank after a black-and-white copier", "faint in black and white"),
    ("sure readings that differ from what was written", "sure"),
    ("wrong, struck or blank answers credited unseen", "not right"),
    ("right answers accepted unseen", "right"),
    ("answers that need a person, when accepting unseen is on", "answers"),
)


def measure(release: Release, folder: Path, dice: random.Random, most_pages: int) -> Counter[str]:
    """Fill in, degrade, shuffle and scan a class's pages, and count what came of them."""
    tally: Counter[str] = Counter()
    truth: dict[str, tuple[Page, bool]] = {}
    for page in islice(written_pages(release, dice), most_pages):
        how, name = (phone if dice.random() < _PHOTOS else copier)(dice), f"{len(truth)}.tif"
        captured(page.picture, how, dice).save(folder / name)
        page.picture.close()
        truth[name] = page, how.is_black_and_white
    files = [ScanFile(folder / name, name) for name in dice.sample(list(truth), len(truth))]
    with records_at(release.folders.root) as records:
        Sorter(records, "a benchmark").accept_unseen(True)
        taken = list(take_in(records, files, "a benchmark", Workers()))
        store, stack = ScanStore(records.store.database), Stack(records)
        readings = store.readings(list(stack.scans))
        unseen = {place for place, each in store.confirmations().items() if each.how == "unseen"}
        right = _right_answers(records, [page for page, _ in truth.values()])
    for each in taken:
        scan, (page, is_black_and_white) = each.scan, truth[each.scan.file]
        tally["pages"] += 1
        if each.status == "unknown":
            continue
        is_own = (each.student, scan.copy, scan.page) == (page.copy.student, page.copy.code, page.number)
        tally["pages placed" if is_own else "pages given to the wrong student, or taken for another page"] += 1
        for field in page.copy.fields_on(page.number) if is_own else ():
            written, reading = page.written[field.label], readings[scan.number][field.label]
            tally.update(_of_ink(field, written, reading, is_black_and_white))
            if field in page.copy.parts and field.way != "by-hand":
                is_right, is_unseen = (scan.copy, field.label) in right, (scan.number, field.label) in unseen
                tally.update(_of_answer(field, written, reading, is_right, is_unseen))
    return tally


def _right_answers(records: Records, pages: list[Page]) -> set[tuple[str, str]]:
    """The copy and label of each answer that is right, if what was written is typed in."""
    right = set()
    for code, variant in {(page.copy.code, page.copy.variant) for page in pages}:
        written = {label: each for page in pages if page.copy.code == code for label, each in page.written.items()}
        sheet = records.sheet(variant)
        typed = {name: written[step.label].answer for name, step in sheet.parts() if step.label in written}
        right |= {(code, part.label) for part in mark_sheet(sheet, typed).parts if part.status == "correct"}
    return right


def _of_ink(field: Field, written: Written, reading: Reading, is_black_and_white: bool) -> Iterator[str]:
    is_blank = reading.ink == "blank"
    if field.label == "id":
        yield from ("names", "names put in doubt for no reason" * (not is_blank))
    elif written.way == "blank":
        yield from ("blank", "blank fields read as blank" * is_blank)
    elif written.way == "faint" and is_black_and_white:  # the copier itself makes it white
        yield from ("faint in black and white", "faint pencil read as blank after a black-and-white copier" * is_blank)
    else:
        yield from ("inked", "fields with ink read as blank" * is_blank)


def _of_answer(field: Field, written: Written, reading: Reading, is_right: bool, is_unseen: bool) -> Iterator[str]:
    is_exact = _entries(field, reading.text) == _entries(field, written.answer)
    yield from ("answers", "answers that need a person, when accepting unseen is on" * (not is_unseen))
    if written.way == "struck":
        yield from ("struck", "struck answers read as struck" * (reading.ink == "struck"))
    elif written.way not in ("blank", "overruled"):
        sort = "bubbles" if field.way != "boxes" else "numbers" if field.alphabet else "other writing"
        yield from (sort, f"{sort} read exactly" * is_exact)
    if reading.is_sure and not is_exact:
        click.echo(f"Read surely as {reading.text}: {written.answer or 'nothing'} ({written.way})", err=True)
    if reading.is_sure:
        yield from ("sure", "sure readings that differ from what was written" * (not is_exact))
    if is_right:
        yield from ("right", "right answers accepted unseen" * is_unseen)
    else:
        yield from ("not right", "wrong, struck or blank answers credited unseen" * is_unseen)


def _entries(field: Field, text: str) -> list[str]:
    """An answer without the spaces and brackets that are not the student's to write."""
    entries = re.sub(r"\s" if field.way == "boxes" and field.pattern == "{}" else r"[][(){}\s]", "", text).split(",")
    return sorted(entries) if field.way == "several" else entries


def table(tally: Mapping[str, int]) -> str:
    rows = (
        f"| {line} | {tally[line]:,} of {tally[of]:,} | {tally[line] / max(tally[of], 1):.1%} |" for line, of in _LINES
    )
    return "\n".join(["| what | count | share |", "|---|---|---|", *rows])


def _measure_homework(seed: str, homework: int, pages: int) -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        release = print_class(Path(scratch) / "class", homework, math.ceil(pages / 4), f"{seed} {homework}")
        return measure(release, Path(scratch), random.Random(f"{seed} {homework}"), pages)


@click.command(help=__doc__.splitlines()[0], context_settings={"show_default": True})
@click.option("--pages", type=click.IntRange(len(HOMEWORK)), default=500)
@click.option("--seed", default="figures")
@click.option("--jobs", type=click.IntRange(1), default=1)
def main(pages: int, seed: str, jobs: int) -> None:
    if not reads_handwriting():
        raise click.ClickException("Install the bench extra, which has the recogniser and the digits.")
    shares = [len(range(first, pages, len(HOMEWORK))) for first in range(len(HOMEWORK))]
    with ProcessPoolExecutor(jobs) as pool:
        click.echo(table(sum(pool.map(partial(_measure_homework, seed), HOMEWORK, shares), Counter())))


if __name__ == "__main__":
    main()

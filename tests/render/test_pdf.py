"""With the real pdflatex."""

import re
import subprocess
import unicodedata
from dataclasses import replace

import pytest
from pypdf import PdfReader

from autograder.bank import load_problem
from autograder.core.errors import InputError
from autograder.core.formula.text import literal
from autograder.render import pdf
from autograder.render.pages import Addressee, Layout, Renderer
from autograder.render.text.glyphs import missing_glyphs
from tests.places import manual
from tests.programs import require
from tests.render.samples import HOSTILE, gallery, sheet_of, step


@pytest.fixture(autouse=True)
def pdflatex():
    return require("pdflatex")


def write(folder, sources):
    documents = [(f"sheet {number}", folder / f"{number}.tex") for number in range(len(sources))]
    for (_, path), source in zip(documents, sources, strict=True):
        path.write_text(source, encoding="utf-8")
    return documents


def pages(path):
    return ["".join(page.extract_text().split()) for page in PdfReader(path.with_suffix(".pdf")).pages]


def plain(body, preamble=""):
    return f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


@pytest.mark.parametrize(
    ("font", "layout", "solution"),
    [("lmodern", Layout(), False), ("absent", Layout("a4"), True), ("absent", Layout(large_print=True), False)],
)
def test_a_sheet_compiles_alone_in_one_pass_with_nothing_off_the_page(tmp_path, pdflatex, font, layout, solution):
    source = Renderer(layout=layout).latex(gallery(), Addressee("Sample Student 07", "s07"), solution=solution)
    ((_, path),) = write(tmp_path, [source.replace("lmodern.sty", f"{font}.sty")])
    passes = []
    for _ in range(2):
        run = subprocess.run([pdflatex, "-interaction=nonstopmode", path.name], cwd=tmp_path, capture_output=True)
        assert run.returncode == 0, run.stdout[-2000:]
        passes.append([page.get_contents().get_data() for page in PdfReader(path.with_suffix(".pdf")).pages])
    assert passes[0] == passes[1]
    log = path.with_suffix(".log").read_text(encoding="latin-1")
    assert not re.findall(r"Overfull.*|Missing character.*", log)
    for number, page in enumerate(pages(path), 1):
        assert f"VariantK7Q2-M4Page{number}" in page
    assert (
        round(PdfReader(path.with_suffix(".pdf")).pages[0].mediabox.width) == {"letter": 612, "a4": 595}[layout.paper]
    )


@pytest.mark.parametrize("font", ["lmodern", "absent"])
def test_every_character_compiles_or_is_reported(tmp_path, font):
    codes = [*range(0x250), *range(0x300, 0x420), *range(0x1E00, 0x2300), 0x738B, 0xFB01, 0xFF21, 0x1D431, 0x1F600]
    letters = [chr(code) for code in codes if unicodedata.category(chr(code)) != "Cn"]
    in_maths = [f"$x{letter}$" for letter in letters if letter > "\xa0" and not letter.isspace()]
    source = Renderer().latex(sheet_of(literal(" ".join(letters)), " ".join(in_maths)), Addressee())
    assert source.isascii()
    documents = write(tmp_path, [r"\tracinglostchars=3 " + source.replace("lmodern.sty", f"{font}.sty")])
    pdf.typeset(documents)
    assert pages(documents[0][1])
    assert not missing_glyphs("".join(map(chr, range(0xC0, 0x126))))


def test_hostile_names_are_printed_as_they_are(tmp_path):
    names = [*HOSTILE[:2], r"\end{document}", "[1] *"]
    documents = write(tmp_path, [Renderer().latex(sheet_of("Text."), Addressee(name, name[::-1])) for name in names])
    pdf.typeset(documents)
    for name, (_, path) in zip(names, documents, strict=True):
        assert "".join(name.split()) in pages(path)[0]


def test_sheets_share_runs_but_keep_their_own_pages(tmp_path, monkeypatch):
    runs, done, run = [], [], subprocess.run
    monkeypatch.setattr(pdf.subprocess, "run", lambda *given, **more: runs.append(1) or run(*given, **more))
    monkeypatch.setattr(pdf.os, "cpu_count", lambda: 2)
    sheets = [sheet_of(*[f"Mark{n}x"] * (70 if n % 3 == 1 else 1)) for n in range(8)]
    documents = write(tmp_path, [Renderer().latex(sheet, Addressee(f"Mark{n}x")) for n, sheet in enumerate(sheets)])
    pdf.typeset(documents, done.append)
    assert (len(runs), sum(done)) == (2, 8)
    for n, (_, path) in enumerate(documents):
        text = pages(path)
        assert (len(text) > 1) == (n % 3 == 1)
        assert set(re.findall(r"Mark(\d)x", "".join(text))) == {str(n)}
        assert re.findall(r"Page(\d)", "".join(text)) == [str(number + 1) for number in range(len(text))]
    assert {path.suffix for path in tmp_path.iterdir()} == {".tex", ".pdf"}


def test_a_problem_that_fits_a_page_is_not_split(tmp_path):
    parts = tuple(step(f"p{n}", prompt=f"Part{n}x") for n in range(8))
    (problem,) = sheet_of(*["Words:"] * 8, steps=parts).problems
    sheet = replace(sheet_of(), problems=tuple(replace(problem, number=n) for n in (1, 2, 3)))
    documents = write(tmp_path, [Renderer().latex(sheet, Addressee())])
    pdf.typeset(documents)
    assert [(page.count("Problem"), page.count("Part")) for page in pages(documents[0][1])] == [(1, 8)] * 3


def test_a_tree_is_on_the_page_of_the_plots_that_it_is_compared_with(tmp_path):
    problem = load_problem("tree-matching").issue(3)
    lower = replace(problem, statement=(*["Words:"] * 12, *problem.statement))
    sheet = replace(sheet_of(), problems=(lower,))
    layouts = Layout(), Layout(large_print=True)
    documents = write(tmp_path, [Renderer(layout=layout).latex(sheet, Addressee()) for layout in layouts])
    pdf.typeset(documents)
    for _, path in documents:
        (with_tree,) = (page for page in pages(path) if "yes" in page)
        assert with_tree.count("0246810") == 8  # the axes of four plots


@pytest.mark.parametrize("layout", [Layout(), Layout(large_print=True)])
def test_a_long_first_problem_starts_under_the_header(tmp_path, layout):
    sheet = sheet_of(*gallery().problems[0].statement * 3)
    documents = write(tmp_path, [Renderer(layout=layout).latex(replace(sheet, instructions="A\n\nB"), Addressee())])
    pdf.typeset(documents)
    assert "Problem1" in pages(documents[0][1])[0]


def test_the_manuals_example_header_typesets(tmp_path):
    guide = manual("templates.md")
    (tmp_path / "header.tex").write_text(re.search(r"```latex\n(.*?)```", guide, re.DOTALL)[1], encoding="utf-8")
    documents = write(tmp_path, [Renderer(tmp_path).latex(sheet_of("Text."), Addressee("A & B"))])
    pdf.typeset(documents)
    assert "A&BIdidthisworkmyself" in pages(documents[0][1])[0]


def test_a_split_pdf_draws_the_same_as_one_typeset_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf.os, "cpu_count", lambda: 1)
    documents = write(tmp_path, [Renderer().latex(gallery(), Addressee("Sample Student 07"))] * 3)
    pdf.typeset(documents[:1])
    pdf.typeset(documents[1:])
    command = [require("pdftoppm"), "-r", "40", "-gray"]
    assert len({subprocess.check_output([*command, path.with_suffix(".pdf")]) for _, path in documents}) == 1


def test_counters_and_references_are_each_sheets_own(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf.os, "cpu_count", lambda: 1)
    sources = [plain(r"\section{A}")] * 2 + [plain(r"of \pageref{end}\newpage B\label{end}")] * 2
    documents = write(tmp_path, sources)
    pdf.typeset(documents)
    assert [pages(path)[0] for _, path in documents] == ["1A1", "1A1", "of21", "of21"]


def test_a_failure_names_the_sheet_and_the_cause(tmp_path):
    sources = [plain("Fine.")] * 6
    sources[4] = plain(r"$\nosuchmacro$")
    with pytest.raises(InputError, match=r"^sheet 4: .*Undefined control sequence.*nosuchmacro.*line 3"):
        pdf.typeset(write(tmp_path, sources))


def test_a_missing_package_says_what_to_install(tmp_path):
    with pytest.raises(InputError, match="tlmgr install nosuchpackage"):
        pdf.typeset(write(tmp_path, [plain("A", r"\usepackage{nosuchpackage}")]))


def test_shell_escape_is_off(tmp_path):
    documents = write(tmp_path, [plain(r"escape=\the\pdfshellescape.")])
    pdf.typeset(documents)
    assert "escape=0." in pages(documents[0][1])[0]


def test_tex_cannot_read_a_file_by_its_full_path(tmp_path):
    (tmp_path / "key.tex").write_text("42", encoding="utf-8")
    with pytest.raises(InputError, match="key"):
        pdf.typeset(write(tmp_path, [plain(rf"\input{{{(tmp_path / 'key.tex').as_posix()}}}")]))


def test_an_endless_loop_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "_SECONDS_TO_START", 1)
    with pytest.raises(InputError, match=r"sheet 0: .*stopped after"):
        pdf.typeset(write(tmp_path, [plain(r"\def\again{\again}\again")]))


def test_without_tex_the_error_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert pdf.find_engine() is None
    with pytest.raises(InputError, match="print the HTML"):
        pdf.typeset(write(tmp_path, [plain("A")]))

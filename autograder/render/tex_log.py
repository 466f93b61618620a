"""Why TeX failed, and what to do, from its log."""

import re

_TEX_LIVE_NAMES = {"tikz": "pgf", "longtable": "tools", "array": "tools", "graphicx": "graphics", "lmodern": "lm"}
_DEBIAN_PACKAGES = {
    "texlive-latex-recommended": ("booktabs", "xcolor", "microtype", "fontspec", "caption"),
    "texlive-pictures": ("tikz", "pgf", "pgfplots", "qrcode"),
    "texlive-latex-base": ("amsmath", "geometry", "fancyhdr", "longtable", "array", "graphicx", "article"),
    "texlive-latex-extra": ("enumitem", "exam", "standalone", "tcolorbox", "lastpage", "titlesec"),
    "lmodern": ("lmodern",),
}


def cause_of(log: str) -> str:
    if absent := re.search(r"File `([^']+)\.(sty|cls)' not found", log):
        debian = next((package for package, names in _DEBIAN_PACKAGES.items() if absent[1] in names), None)
        return (
            f"the LaTeX package {absent[1]} is not installed. "
            + (f"On Debian or Ubuntu: apt install {debian}. " if debian else "")
            + f"With TeX Live or MacTeX: tlmgr install {_TEX_LIVE_NAMES.get(absent[1], absent[1])}."
        )
    error = re.search(r"^! ?(.*)", log, re.MULTILINE)
    if not error:
        return " ".join(log.strip().splitlines()[-3:]) or "pdflatex stopped without a message."
    after = log[error.end() :]
    context = re.match(r"\n(?:<[a-z ]+>|l\.\d+)? ?(.*)", after)
    line = re.search(r"^l\.(\d+)", after, re.MULTILINE)
    near = f' near "{context[1].strip()}"' if context and context[1].strip() else ""
    place = f" (line {line[1]})" if line else ""
    return f"{error[1].rstrip('. ')}{near}{place}. Check the maths in the problem's text, and any template of your own."

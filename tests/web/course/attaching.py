"""A student who attaches photos to a written answer."""

import io
import re

from PIL import Image

from tests.course.term import FIRST
from tests.web.course.site import PAGE


def photo(colour="red", form="JPEG", picture=None):
    """As a phone that is held upright takes it: on its side, with a note of that and of its owner."""
    exif, written = Image.Exif(), io.BytesIO()
    exif.update({0x0112: 6, 0x013B: "Sample Student 01"})
    (picture or Image.new("RGB", (60, 40), colour)).save(written, form, exif=exif, quality=95)
    return written.getvalue()


def send(site, *contents, student=FIRST, **fields):
    files = [("attach-2a", (f"mine{n}.jpg", content, "image/jpeg")) for n, content in enumerate(contents)]
    return site.client.post(site.sheet("hw1", student), data=fields, files=files, headers=PAGE, follow_redirects=True)


def names(reply):
    return re.findall(r'href="[^"]*/attachments/([^"]+)"', reply.text)


def essay_site(term, serve, settings=""):
    term.set_assignment("hw1", settings, essay=True)
    term.build()
    return serve(term)

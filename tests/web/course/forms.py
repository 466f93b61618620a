"""Read the forms of a staff page, so that a test sends what a browser would."""

import html
import re


def hidden(reply, holding=""):
    """The hidden fields of the last form that has this text in it, but for the key that the client adds."""
    form = [each for each in re.findall(r"<form .*?</form>", reply.text, re.DOTALL) if holding in each][-1]
    fields = re.findall(r'<input type="hidden" name="([^"]*)" value="([^"]*)"', form)
    return {name: html.unescape(value) for name, value in fields if name != "form_key"}


def students_listed(reply):
    return [int(number) for number in re.findall(r'<a href="[^"]*/students/(\d+)[^"]*">Sample', reply.text)]

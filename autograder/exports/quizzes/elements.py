"""Build and write the XML of a quiz file."""

import re
from xml.etree import ElementTree

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add(parent: ElementTree.Element, path: str, content: str = "", /, **attributes: str) -> ElementTree.Element:
    """Add a chain of new elements, such as `name/text`. The last gets the content and attributes, and is returned."""
    for tag in path.split("/"):
        parent = ElementTree.SubElement(parent, tag)
    parent.text = content or None
    parent.attrib.update(attributes)
    return parent


def xml_bytes(root: ElementTree.Element) -> bytes:
    ElementTree.indent(root, " ")
    written = NOT_XML.sub("", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{written}\n'.encode()

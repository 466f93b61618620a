"""Read and mark the exported files as Moodle and Canvas do, using none of the exporter's code."""

import base64
import html
import io
import re
import zipfile
from dataclasses import dataclass
from fractions import Fraction
from xml.etree import ElementTree

OPENING = re.compile(r"\{([0-9]*):(NUMERICAL|SHORTANSWER|MULTICHOICE(?:_[VH])?|MULTIRESPONSE(?:_H)?):")
CLOSING = re.compile(r"(?<!\\)\}")
DECIMAL = r"-?[0-9]+(?:\.[0-9]+)?"


def shown(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def _decoded(written):
    return html.unescape(written).replace(r"\}", "}").replace(r"\#", "#")


@dataclass
class Alternative:
    credit: Fraction
    answer: str
    feedback: str


@dataclass
class Gap:
    weight: int
    type: str
    alternatives: list

    def typed(self, number):
        """The first alternative that the number meets."""
        for each in self.alternatives:
            value, margin = map(Fraction, re.fullmatch(f"({DECIMAL}):({DECIMAL})", each.answer).groups())
            if abs(number - value) <= margin:
                return each
        return Alternative(Fraction(0), "", "")

    def accepts(self, number):
        return self.typed(number).credit == 1

    @property
    def options(self):
        return [shown(each.answer) for each in self.alternatives]

    @property
    def right(self):
        return [shown(each.answer) for each in self.alternatives if each.credit == 1]


def _alternative(written):
    mark, rest = re.fullmatch(r"(=|%-?[0-9]+%|)(.+)", written, re.DOTALL).groups()
    answer, *feedback = re.split(r"(?<![\\&])(?<!&amp;)#", rest, maxsplit=1)
    credit = Fraction(1) if mark == "=" else Fraction(int(mark.strip("%") or 0), 100)
    return Alternative(credit, _decoded(answer), shown(_decoded("".join(feedback))))


@dataclass
class Cloze:
    category: str
    name: str
    text: str  # with {#1} for the first gap
    gaps: list
    feedback: str
    files: dict


def read_moodle(data):
    questions, category = [], None
    for question in ElementTree.fromstring(data):
        if question.get("type") == "category":
            category = question.findtext("category/text")
            continue
        assert question.get("type") == "cloze"
        text, gaps, files = question.findtext("questiontext/text"), [], {}
        assert "{#" not in text
        while opening := OPENING.search(text):
            closing = CLOSING.search(text, opening.end())
            alternatives = re.split(r"(?<!\\)~", text[opening.end() : closing.start()])
            gaps.append(Gap(int(opening[1]), opening[2], [_alternative(each) for each in alternatives]))
            assert gaps[-1].right and gaps[-1].weight > 0
            text = f"{text[: opening.start()]}{{#{len(gaps)}}}{text[closing.end() :]}"
        for area in (question.find("questiontext"), question.find("generalfeedback")):
            held = {file.get("name"): base64.b64decode(file.text) for file in area.findall("file")}
            assert set(re.findall('@@PLUGINFILE@@/([^"]*)', area.findtext("text"))) == set(held)
            files |= held
        feedback = question.findtext("generalfeedback/text")
        questions.append(Cloze(category, question.findtext("name/text"), text, gaps, feedback, files))
    return questions


@dataclass
class Item:
    title: str
    type: str
    points: Fraction
    text: str
    labels: dict  # each option's HTML, by its ident
    conditions: list

    def accepts(self, response):
        """`response` is a number, or the set of idents that are chosen."""

        def holds(test):
            if test.tag in ("conditionvar", "and", "or", "not"):
                results = list(map(holds, test))
                return {"or": any(results), "not": not any(results)}.get(test.tag, all(results))
            assert test.get("respident") == "response1"
            if isinstance(response, set):
                return test.text in response
            assert re.fullmatch(r"-?[0-9]+(\.[0-9]{1,4})?", test.text)
            bound = Fraction(test.text)
            return {"varequal": response == bound, "vargte": response >= bound, "varlte": response <= bound}[test.tag]

        return any(map(holds, self.conditions))


@dataclass
class Quiz:
    meta: dict
    groups: dict  # the items, by the group's title
    images: dict


def _without_namespaces(data):
    root = ElementTree.fromstring(data)
    assert root.tag.startswith("{http://")
    for element in root.iter():
        element.tag = element.tag.partition("}")[2]
    return root


def _item(item):
    fields = {each.findtext("fieldlabel"): each.findtext("fieldentry") for each in item.iter("qtimetadatafield")}
    labels = {each.get("ident"): each.findtext("material/mattext") for each in item.iter("response_label")}
    assert {each.text for each in item.iter("setvar")} == {"100"}
    text, points = item.findtext("presentation/material/mattext"), Fraction(fields["points_possible"])
    assert len(text) <= 16_384
    return Item(item.get("title"), fields["question_type"], points, text, labels, list(item.iter("conditionvar")))


def read_canvas(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    resources = {each.get("identifier"): each for each in _without_namespaces(archive.read("imsmanifest.xml"))[2]}
    paths = {name: each.find("file").get("href") for name, each in resources.items()}
    assert sorted([*paths.values(), "imsmanifest.xml"]) == sorted(archive.namelist())
    (quiz,) = (name for name, each in resources.items() if each.get("type") == "imsqti_xmlv1p2")
    meta = _without_namespaces(archive.read(paths[resources[quiz].find("dependency").get("identifierref")]))
    root = _without_namespaces(archive.read(paths[quiz]))
    assert meta.get("identifier") == root[0].get("ident") == quiz
    idents = [each.get("ident") for tag in ("section", "item") for each in root.iter(tag)]
    assert len(idents) == len(set(idents))
    groups = {}
    for group in root.findall("assessment/section/section"):
        assert group.findtext("selection_ordering/selection/selection_number") == "1"
        items = groups[group.get("title")] = list(map(_item, group.findall("item")))
        assert {item.points for item in items} == {Fraction(group.findtext(".//points_per_item"))}
        for item in items:
            assert set(re.findall('FILEBASE%24/([^"]*)', item.text)) <= set(paths.values())
    assert sum(items[0].points for items in groups.values()) == Fraction(meta.findtext("points_possible"))
    images = {path: archive.read(path) for path in paths.values() if path.startswith("images/")}
    return Quiz({each.tag: each.text for each in meta}, groups, images)

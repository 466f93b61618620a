"""The QTI 1.2 elements that Canvas reads: an item, and the package's manifest."""

from collections.abc import Iterable
from fractions import Fraction
from xml.etree.ElementTree import Element

from autograder.core.formula.values import number_text
from autograder.exports.quizzes.elements import add
from autograder.exports.quizzes.fields import Choice, Field, Number, Ticks
from autograder.exports.quizzes.markup import Page

PLACES = 4  # the decimals that Canvas keeps
_TYPES = {Number: "numerical_question", Choice: "multiple_choice_question", Ticks: "multiple_answers_question"}
_RESPONSE = "response1"


def add_item(item: Element, question: str, field: Field, points: Fraction, page: Page) -> None:
    metadata = add(item, "itemmetadata/qtimetadata")
    for label, entry in (("question_type", _TYPES[type(field)]), ("points_possible", number_text(points))):
        pair = add(metadata, "qtimetadatafield")
        add(pair, "fieldlabel", label)
        add(pair, "fieldentry", entry)
    presentation = add(item, "presentation")
    add(presentation, "material/mattext", question, texttype="text/html")
    marking = add(item, "resprocessing")
    add(marking, "outcomes/decvar", varname="SCORE", vartype="Decimal", minvalue="0", maxvalue="100")
    if isinstance(field, Number):
        _number(presentation, marking, field)
    else:
        _options(presentation, marking, field, page, item.attrib["ident"])


def _full_marks(marking: Element) -> Element:
    """A new condition that earns full marks, to be filled in."""
    rule = add(marking, "respcondition", **{"continue": "No"})
    condition = add(rule, "conditionvar")
    add(rule, "setvar", "100", action="Set", varname="SCORE")
    return condition


def _number(presentation: Element, marking: Element, field: Number) -> None:
    """Add a numerical answer. Canvas takes every range as right, so the mistakes have none."""
    response = add(presentation, "response_str", ident=_RESPONSE, rcardinality="Single")
    add(add(response, "render_fib", fibtype="Decimal"), "response_label", ident="answer1")
    for band in dict.fromkeys(rounded for each in field.right for rounded in each.rounded(PLACES)):
        either = add(_full_marks(marking), "or")
        add(either, "varequal", number_text(band.centre), respident=_RESPONSE)
        between = add(either, "and")
        add(between, "vargte", number_text(band.centre - band.margin), respident=_RESPONSE)
        add(between, "varlte", number_text(band.centre + band.margin), respident=_RESPONSE)


def _options(presentation: Element, marking: Element, field: Choice | Ticks, page: Page, ident: str) -> None:
    several = isinstance(field, Ticks)
    response = add(presentation, "response_lid", ident=_RESPONSE, rcardinality="Multiple" if several else "Single")
    choices = add(response, "render_choice")
    condition = add(_full_marks(marking), "and") if several else _full_marks(marking)
    for number, option in enumerate(field.options, 1):
        name = f"{ident}_option_{number}"
        label = add(choices, "response_label", ident=name)
        add(label, "material/mattext", page.inline(option.text), texttype="text/html")
        if option.right or several:
            add(condition, "varequal" if option.right else "not/varequal", name, respident=_RESPONSE)


def manifest(quiz: str, images: Iterable[str]) -> Element:
    root = Element("manifest", identifier=f"{quiz}_manifest", xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1")
    metadata = add(root, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(root, "organizations")
    resources = add(root, "resources")
    questions = add(resources, "resource", identifier=quiz, type="imsqti_xmlv1p2")
    add(questions, "file", href=f"{quiz}/{quiz}.xml")
    add(questions, "dependency", identifierref=f"{quiz}_meta")
    settings = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    others = [(f"{quiz}_meta", settings, f"{quiz}/assessment_meta.xml")]
    others += [(f"{quiz}_image_{number}", "webcontent", path) for number, path in enumerate(images, 1)]
    for identifier, kind, path in others:
        add(add(resources, "resource", identifier=identifier, type=kind, href=path), "file", href=path)
    return root

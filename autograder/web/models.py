"""What the practice API takes and gives."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictFloat, StrictInt

from autograder.core.marking.result import Status
from autograder.practice.library import MAX_SEED

Seed = Annotated[int, Field(ge=-MAX_SEED, le=MAX_SEED, description="The same variant as `--seed` gives.")]
Name = Annotated[str, Field(max_length=100, description="A bank name, never a path.", examples=["split-table"])]
PartName = Annotated[str, Field(max_length=200, description="A part's id or label.", examples=["entropy"])]
Answers = Annotated[
    dict[str, str | StrictInt | StrictFloat | None],
    Field(description="By part id or label. A part that is left out is blank.", examples=[{"entropy": "0.971"}]),
]
OtherAnswers = Annotated[
    dict[str, str] | None,
    Field(description='The other answers so far, by part id. With them, "unchanged" is read as the value it repeats.'),
]


class Refusal(BaseModel):
    detail: str = Field(description="What was wrong, and how to put it right.")


class Asking(BaseModel, extra="forbid"):
    problem: Name


class IssueRequest(Asking):
    seed: Seed | None = Field(None, description="Leave it out for a fresh variant.")


class VariantRequest(Asking):
    seed: Seed = 0


class CheckRequest(VariantRequest):
    answers: Answers


class HintRequest(VariantRequest):
    part: PartName


class ReadRequest(HintRequest):
    text: str
    answers: OtherAnswers = None


class Entry(BaseModel):
    name: str
    family: str
    title: str
    random: bool


class Topic(BaseModel):
    id: str
    title: str
    subject: str
    entries: list[Entry]
    blurb: str


class Option(BaseModel):
    value: str
    text: str = Field(description="Markdown; empty where the value says it all.")


class AskedPart(BaseModel):
    id: str
    label: str
    kind: str
    prompt: str = Field(description="Markdown with `$maths$`.")
    prompt_html: str
    form: str = Field(description="How to write the answer.")
    options: list[Option]
    max_score: float


class AskedProblem(BaseModel):
    title: str
    statement_html: str = Field(description="With MathML and inline SVG.")
    conventions: list[str] = Field(description="Markdown with `$maths$`.")
    tolerance: str
    parts: list[AskedPart]


class Issued(AskedProblem):
    problem: str
    seed: int
    link: str = Field(description="The path of its practice page.")
    family: str


class MarkedPart(BaseModel):
    id: str
    label: str
    status: Status
    score: float
    max_score: float
    typed: str
    read_as: str | None
    mistake: str | None
    feedback: str


class Marked(BaseModel):
    score: float
    max_score: float
    parts: list[MarkedPart]
    notes: list[str]


class Reading(BaseModel):
    read_as: str | None
    error: str | None = Field(description="Why it cannot be read.")


class Hint(BaseModel):
    why: str = Field(description="Markdown with `$maths$`.")
    formula: str = Field(description="TeX; it may be empty.")


class SolvedPart(BaseModel):
    id: str
    label: str
    kind: str
    value: float | str | list[Any] | None
    exact: str | None
    answer: str = Field(description="What a careful student would type.")


class WorkedStep(BaseModel):
    id: str
    label: str = Field(description="Empty for a step that is not asked.")
    why: str = Field(description="Markdown with `$maths$`.")
    symbol: str = Field(description="TeX, as are `lines` and `answer`.")
    lines: list[str]
    answer: str


class Solved(BaseModel):
    family: str
    seed: int
    data: dict[str, Any]
    conventions: dict[str, Any]
    warnings: list[str]
    parts: list[SolvedPart]
    working: list[WorkedStep]
    explanation_html: str

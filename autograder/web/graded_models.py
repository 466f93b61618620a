"""What the graded API takes and gives."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from autograder.web.models import Answers, AskedProblem, Marked, PartName, Reading


class Typing(BaseModel, extra="forbid"):
    part: PartName
    text: str


class Submission(BaseModel, extra="forbid"):
    answers: Answers
    variant: str | None = Field(None, max_length=40, description="If given, work for a replaced sheet is refused.")
    after: int | None = Field(
        None,
        ge=0,
        description="How many attempts the sender knows of. The same answers in any later attempt make this a retry. "
        "Without it, only the newest attempt is compared.",
    )


class SheetProblem(AskedProblem):
    number: int


class StudentSheet(BaseModel):
    student: str
    name: str
    title: str
    instructions: str = Field(description="Markdown.")
    variant: str
    max_score: float
    due: datetime | None = Field(description="With any extension.")
    open: bool = Field(description="Whether work can be handed in now.")
    attempts: int
    attempts_left: int | None = Field(description="Null where there is no limit.")
    problems: list[SheetProblem]


class ReadAnswer(Reading):
    id: str
    label: str
    typed: str


class Receipt(BaseModel):
    attempt: int
    sha256: str = Field(description="Of the stored file, as `autograder attempts --json` lists it.")
    variant: str
    submitted_at: datetime | None
    days_late: int
    attempts_left: int | None
    answers: list[ReadAnswer]
    notes: list[str] = Field(description="What could not be placed, such as a label that is not on the sheet.")
    marks: Marked | None = Field(description="Before any late penalty. Null until marks are shown.")


class StudentMarks(BaseModel):
    shown: bool
    note: str = Field(description="When marks appear, if they are not shown.")
    score: float | None = Field(description="After any late penalty. Null if hidden, missing or excused.")
    max_score: float
    counted_attempt: int | None
    remarks: list[str]
    receipts: list[Receipt]


class KeyPart(BaseModel):
    id: str
    label: str
    answer: str


class StudentSolution(BaseModel):
    parts: list[KeyPart]


class ClassMark(BaseModel):
    student: str
    name: str
    variant: str
    status: Literal["marked", "review", "missing", "excused"]
    score: float | None = Field(description="After any late penalty.")
    max_score: float
    submitted_at: datetime | None

"""What the graded API takes and gives."""

from datetime import datetime

from pydantic import BaseModel, Field

from autograder.release.records.grade import Status
from autograder.web.models import Answers, AskedProblem, Marked, OtherAnswers, PartName, Reading


class Typing(BaseModel, extra="forbid"):
    part: PartName
    text: str
    answers: OtherAnswers = None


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
    before_html: str = Field(description="The assignment's own text above this problem, such as a section's title.")
    after_html: str = Field(description="Its text below this problem.")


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
    days_late: int = Field(description="How late work handed in now would be.")
    late_notice: str | None = Field(description="What handing in now would cost and replace. Show it first.")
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
    score_after_penalty: float | None = Field(description="This attempt's. Null until marks are shown.")
    counts: bool | None = Field(description="Whether this is the attempt that counts. Null until marks are shown.")
    final_score: float | None = Field(description="The student's mark that counts. Null if hidden or excused.")
    remarks: list[str] = Field(description="Why `final_score` is what it is, and which parts await a person.")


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
    status: Status
    score: float | None = Field(description="After any late penalty and marks by hand.")
    max_score: float
    submitted_at: datetime | None
    review: list[str] = Field(description="Why a person should look.")
    remarks: list[str] = Field(description="What the student is told beside the score.")

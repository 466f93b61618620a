"""Read what a platform says: a launch's claims, the members of a class, and their roles."""

import re
from collections.abc import Iterable
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from autograder.lti.calls import LmsError
from autograder.release.roster.students import EMAIL

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
ASSIGNMENT = "assignment"  # the custom parameter that names what a link opens
CANVAS_ID = "canvas_user_id"  # and the one with the ID of Canvas's gradebook file
VERSION = "1.3.0"

Role = Literal["instructor", "assistant", "student", "other"]
Parsed = TypeVar("Parsed", bound="Message")
# Only a role in the course counts. An instructor of the institution may be a student here.
_IN_COURSE = re.compile(
    r"(?:https?://purl\.imsglobal\.org/vocab/lis/v2/membership[#/]|urn:lti:role:ims/lis/)?([\w#/]+)"
)


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Platforms write null for what they withhold, and PHP writes [] for an empty object."""
        return {name: each for name, each in given.items() if each not in (None, [])} if type(given) is dict else given

    @classmethod
    def read(cls: type[Parsed], given: Any, called: str) -> Parsed:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(str(each).rpartition("/")[2] for each in fault["loc"])
            why = f"{place} is {'missing' if fault['type'] == 'missing' else 'not valid'}" if place else ""
            raise LmsError(f"{called} cannot be read: {why or 'it is not a JSON object'}.") from None


class User(Message):
    """What a platform vouches for about someone. All but the subject may be withheld."""

    subject: str
    role: Role
    name: str = ""
    email: str = ""
    sid: str = ""
    lms_id: str = ""

    @property
    def shown(self) -> str:
        return self.name or self.email or f"LMS user {self.subject[:12]}"


class _Named(Message):
    name: str = ""
    given_name: str = ""
    family_name: str = ""
    email: str = ""

    def _user(self, subject: str, roles: list[str], sid: object, lms_id: object = "") -> User:
        name, email = _plain(self.name) or _plain(f"{self.given_name} {self.family_name}"), _plain(self.email).lower()
        email = email if EMAIL.fullmatch(email) else ""
        return User(
            subject=subject, role=role_of(roles), name=name, email=email, sid=_plain(sid), lms_id=_plain(lms_id)
        )


class ContextClaim(Message):
    id: str = Field(min_length=1)
    title: str = ""
    label: str = ""


class GradesClaim(Message):
    scope: list[str] = []
    lineitems: str = ""
    lineitem: str = ""


class MembersClaim(Message):
    context_memberships_url: str = ""


class ChoiceSettings(Message):
    deep_link_return_url: str
    accept_types: list[str] = []
    accept_multiple: bool = False
    accept_lineitem: bool = True
    data: Any = None


class Launch(_Named):
    sub: str = Field(min_length=1)
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(validation_alias=f"{CLAIM}message_type")
    version: Literal["1.3.0"] = Field(validation_alias=f"{CLAIM}version")
    deployment: str = Field(validation_alias=f"{CLAIM}deployment_id", min_length=1)
    context: ContextClaim = Field(validation_alias=f"{CLAIM}context")
    roles: list[str] = Field([], validation_alias=f"{CLAIM}roles")
    custom: dict[str, Any] = Field({}, validation_alias=f"{CLAIM}custom")
    lis: dict[str, Any] = Field({}, validation_alias=f"{CLAIM}lis")
    grades: GradesClaim = Field(
        GradesClaim(), validation_alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
    )
    members: MembersClaim = Field(
        MembersClaim(), validation_alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
    )
    choice: ChoiceSettings | None = Field(None, validation_alias=f"{DEEP_LINKING}deep_linking_settings")

    @property
    def user(self) -> User:
        return self._user(self.sub, self.roles, self.lis.get("person_sourcedid"), self.custom.get(CANVAS_ID))

    @property
    def assignment(self) -> str:
        """The name of the assignment that the link opens. Empty for the course page."""
        return str(self.custom.get(ASSIGNMENT) or "")


class Membership(_Named):
    user_id: str = Field(min_length=1)
    roles: list[str] = []
    status: str = "Active"
    lis_person_sourcedid: str = ""

    @property
    def user(self) -> User:
        return self._user(self.user_id, self.roles, self.lis_person_sourcedid)

    @property
    def is_enrolled(self) -> bool:
        """Whether this is a real student, and not the account with which staff preview the course."""
        is_test = any(role.endswith("#TestUser") for role in self.roles)
        return self.status.lower() == "active" and role_of(self.roles) == "student" and not is_test


def role_of(roles: Iterable[str]) -> Role:
    """The role in the course. An assistant is also sent as an instructor, and a role may lack its URI prefix."""
    held = [re.split("[#/]", found[1]) for role in roles if (found := _IN_COURSE.fullmatch(role.strip()))]
    if any(word.startswith("TeachingAssistant") or word == "Grader" for words in held for word in words):
        return "assistant"
    if any(words[0] in ("Instructor", "Administrator") for words in held):
        return "instructor"
    return "student" if any(words[0] in ("Learner", "Student") for words in held) else "other"


def _plain(value: object) -> str:
    """One line of text. A variable that the platform did not fill in, such as $Canvas.user.id, is no value."""
    text = " ".join("".join(char if char.isprintable() else " " for char in str(value or "")[:254]).split())
    return "" if re.fullmatch(r"\$\w+(\.\w+)+", text) else text

"""What the columns of a class list mean, from their headings."""

from collections.abc import Sequence

from autograder.release.roster.students import name_words

# Without case, accents, spaces or punctuation. Where a file has two headings of one field, the earlier here wins.
_HEADINGS = {
    "email": "email emailaddress studentemail studentemailaddress emailid mail primaryemail universityemail "
    "schoolemail emailadresse mailadresse adressedecourriel courriel adresseemail direcciondecorreo correo "
    "correoelectronico enderecodeemail indirizzoemail emailadres 电子邮件地址 电子邮件 邮箱 メールアドレス",
    "sid": "sid sisuserid sisid studentid studentnumber studentno studentidnumber idnumber universityid uid uin "
    "matriculationnumber matrikelnummer idnummer numerodidentification numerodeid rollnumber rollno "
    "registrationnumber orgdefinedid 学号 学籍番号 id",
    "login": "sisloginid loginid login username netid user anmeldename nomdutilisateur nombredeusuario",
    "lms_id": "canvasuserid canvasid lmsid userid",
    "first": "firstname givenname first given forename firstnames givennames preferredfirstname vorname prenom "
    "nombre nome voornaam 名",
    "last": "lastname surname familyname last family nachname nomdefamille nom apellidos apellido sobrenome cognome "
    "achternaam 姓",
    "name": "fullname name studentname student displayname studentfullname names students sortablename lastfirst "
    "lastnamefirstname firstnamelastname firstnamesurname preferredname nomcomplet nombrecompleto 姓名 氏名",
    "section": "section sections sectionname sectionnames groups group gruppen groupes grupos",
    "role": "role roles courserole userrole enrollmenttype rolle rollen rol",
    "status": "status enrollmentstatus enrolmentstatus enrollmentstate enrolmentstate registrationstatus "
    "studentstatus coursestatus statut estado",
}
_MEANINGS = {
    "".join(name_words(heading)): (field, rank)
    for field, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split())
}
IDENTIFIERS = ("email", "sid", "login", "lms_id")


def heading_key(cell: str) -> str:
    return "".join(name_words(cell[:200]))


def find_columns(cells: Sequence[str]) -> dict[str, int]:
    """The column of each field that these headings name."""
    keys = [heading_key(cell) for cell in cells]
    found = []
    for index, (cell, key) in enumerate(zip(cells, keys, strict=True)):
        meaning = _MEANINGS.get(key) or _MEANINGS.get(heading_key(cell.partition("(")[0]))
        if meaning and "@" not in cell:
            found.append((meaning[1], index, meaning[0]))
    columns = {field: index for _, index, field in sorted(found, reverse=True)}
    if is_canvas(cells):
        columns["lms_id"] = keys.index("id")
        if columns.get("sid") == columns["lms_id"]:
            del columns["sid"]
    if "name" in columns and ("first" in columns) != ("last" in columns) and keys[columns["name"]] == "name":
        columns["last" if "first" in columns else "first"] = columns.pop("name")  # as in Vorname, Name
    return columns


def is_canvas(cells: Sequence[str]) -> bool:
    """A Canvas gradebook, where `ID` is Canvas's own number and not the student's."""
    keys = {heading_key(cell) for cell in cells}
    return "id" in keys and bool(keys & {"sisuserid", "sisloginid"} or {"student", "section"} <= keys)

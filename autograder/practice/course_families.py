"""Find the course's own families that practice can offer. Its problem files may be graded work, and are never read."""

from pathlib import Path

from autograder.bank.catalogue import own_family, own_names
from autograder.bank.source import Source, fingerprint, source_of
from autograder.core.errors import AuthorError, InputError

_TRIAL_SEEDS = 8


def course_sources(folder: Path) -> tuple[dict[str, Source], list[str]]:
    """Each family that draws, by name, and a warning for each that is left out because of a fault."""
    sources, warnings = {}, []
    for name in own_names([folder]):
        try:
            family = own_family(name, [folder])
            if family and family.draw and family.practice:
                source = source_of({"family": name}, name, [folder])
                first = fingerprint(source.issue())
                if all(fingerprint(source.issue(seed)) == first for seed in range(1, _TRIAL_SEEDS)):
                    raise AuthorError("it draws the same data every time, so practice would publish its one key.")
                sources[name] = source
        except InputError as error:
            warnings.append(f"The family {name!r} is left out of practice: {str(error).removeprefix(f'{name}: ')}")
    return sources, warnings

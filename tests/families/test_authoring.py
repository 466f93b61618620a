import doctest
import pkgutil
import re
from importlib import import_module
from types import ModuleType

from autograder import authoring
from tests.places import ROOT

FIRST_RELEASE = (
    "Dice Exact Family Fields Figure InputError Lesson Line Mistake Plot Points Redraw Table Word Work any_of argmax "
    "argmin dot equation exp given largest literal log mean norm smallest sqrt total variable vector when"
)


def test_a_star_import_gives_the_first_releases_names_and_hides_no_common_one():
    names = {}
    exec("from pathlib import Path\nfrom itertools import *\nfrom collections import *", names)
    before = dict(names)
    exec("from autograder.authoring import *", names)
    assert set(FIRST_RELEASE.split()) <= set(names)
    assert [name for name in before if names[name] is not before[name]] == []


def test_the_reference_has_every_name_and_none_that_a_namespace_lacks():
    documented = set(re.findall(r"`(\w+(?:\.\w+)?)", (ROOT / "docs/authoring.md").read_text(encoding="utf-8")))
    spaces = {name: each for name in authoring.__all__ if isinstance(each := getattr(authoring, name), ModuleType)}
    inside = {f"{name}.{member}" for name, space in spaces.items() for member in space.__all__}
    assert set(authoring.__all__) - set(spaces) <= documented
    assert inside == {name for name in documented if "." in name and name.split(".")[0] in spaces}


def test_the_examples_in_docstrings_hold():
    modules = pkgutil.iter_modules(authoring.__path__, "autograder.authoring.")
    results = [doctest.testmod(import_module(module.name)) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0

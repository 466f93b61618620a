"""A decision about scans, as a sentence."""

from autograder.core.formula.text import counted, listing
from autograder.release.records.scans import Decision
from autograder.release.scans.sorting.naming import Names
from autograder.release.scans.sorting.stack import Stack

_UNUSED = {
    "absent": "was absent",
    "other-sheet": "wrote on another sheet",
    "left-out": "the script was taken out of marking",
}


def decision_words(decision: Decision, stack: Stack, names: Names) -> str:
    details, action = decision.details, decision.action
    scans = [stack.scans[number] for number in details.get("scans", [details["scan"]] if "scan" in details else ())]
    pages = f"page {scans[0].file_page} of {scans[0].file}" if len(scans) == 1 else counted(len(scans), "page")
    scripts = [
        names.script_at(key) for key in details.get("scripts", [details["script"]] if "script" in details else ())
    ]
    whose = names.script(scripts[0]) if len(scripts) == 1 else counted(len(scripts), "script")
    if action == "aside":
        return f"Set aside {pages}."
    if action == "back":
        return f"Brought back {pages}."
    if action == "place":
        return f"Placed {pages} as page {stack.scans[details['as']].page} for {whose}."
    if action == "extra":
        return f"Kept {pages} as extra working for {whose}."
    if action == "move":
        return f"Moved {pages} to another print of the sheet ({whose})."
    if action == "name":
        copy = scripts[0].copy
        return f"Gave {'' if copy.serial else 'the '}{names.printed(copy)} to {names.student(details['student'])}."
    if action == "unused":
        if details["why"] == "spare":
            return f"Put away {counted(len(scripts), 'unused spare')}."
        return f"{whose}{':' * (details['why'] == 'left-out')} {_UNUSED[details['why']]}."
    if action == "present":
        return f"{whose}: the script is to be marked."
    if action == "lost":
        lost = [str(page) for each in details["pages"].values() for page in each]
        return f"{whose}: to be marked without page{'s' * (len(lost) > 1)} {listing(lost)}."
    return f"Turned {'on' if details['on'] else 'off'} accepting right answers unseen."

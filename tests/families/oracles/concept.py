"""No program knows whether a statement about learning is true, so this is a weaker oracle than the others.

It finds each answer by its text in the bank's files, as they were before any shuffle: the key's letters must
follow the options wherever they move. test_concept_facts.py computes those of the facts that can be computed.
"""

from pathlib import Path
from string import ascii_uppercase

import tomllib

WRITTEN = {
    question["id"]: question
    for file in sorted((Path(__file__).parents[3] / "problem_bank").glob("concept*.toml"))
    for question in tomllib.loads(file.read_text(encoding="utf-8"))["data"].get("questions", ())
}
# A long sheet. test_concept.py holds every question to this oracle, and marks each wrong option.
SETTINGS = [{"draw": {"questions": 20}, "data": {"questions": list(WRITTEN.values())}}]


def expected(data, conventions):
    return {question["id"]: _answer(question, WRITTEN[question["id"]]) for question in data["questions"]}


def _answer(shown, written):
    if "pairs" in written:
        match = {pair["item"]: pair["match"] for pair in written["pairs"]}
        return ", ".join(ascii_uppercase[shown["matches"].index(match[pair["item"]])] for pair in shown["pairs"])
    right = {option["text"] for option in written["options"] if option.get("right")}
    letters = [ascii_uppercase[index] for index, option in enumerate(shown["options"]) if option["text"] in right]
    return (lambda got: got == letters) if written.get("kind") == "multiple" else letters[0]

"""The bank, grouped and named as a student revises it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from autograder.bank.source import Entry

# A topic is a family, or one bank entry where the family's entries span subjects.
_SUBJECTS = {
    "Decision trees": {
        "split-table": "Entropy and information gain",
        "id3-tree": "Growing a tree with ID3",
        "threshold-split": "Splitting on a number",
        "tree-regions": "Trees and their regions",
        "concept-trees": "Tree concepts",
    },
    "Nearest neighbours": {
        "knn-classify": "k-NN classification",
        "knn-regress": "k-NN regression",
        "knn-cv": "Cross-validation",
        "concept-neighbours": "k-NN concepts",
    },
    "The perceptron": {
        "perceptron-trace": "Tracing the perceptron",
        "mistake-bound": "Margins and the mistake bound",
        "proof-steps": "Proving the mistake bound",
        "concept-perceptron": "Perceptron concepts",
    },
    "Regression": {
        "least-squares": "Least squares",
        "gradient-step": "Gradient descent",
        "logistic": "Logistic regression",
        "custom-neuron": "A sigmoid neuron",
        "concept-regression": "Regression concepts",
    },
    "SVMs and kernels": {
        "svm-solve": "Finding the widest margin",
        "svm-alphas": "An SVM from its multipliers",
        "kernel-values": "Kernels and the Gram matrix",
        "feature-map": "Feature maps",
        "concept-svm": "SVM and kernel concepts",
    },
    "The whole course": {"concept-models": "Choosing a model", "concept": "A mixed quiz"},
}
_NAMED = {key: (subject, title) for subject, topics in _SUBJECTS.items() for key, title in topics.items()}

# A topic is mastered after this many different problems, each all right before any working was shown.
TO_MASTER = 2


@dataclass(frozen=True)
class Topic:
    id: str
    title: str
    subject: str
    entries: tuple[Entry, ...]  # the usual one first; those with fixed data last

    def after(self, entry: Entry) -> Entry:
        """Where another problem like this one comes from."""
        return entry if entry.random else self.entries[0]


def topics_of(entries: Iterable[Entry]) -> list[Topic]:
    """Every entry is in one topic. A family with no name here comes last, under its entry's title."""
    members: dict[str, list[Entry]] = {key: [] for key in _NAMED}
    for entry in entries:
        members.setdefault(entry.name if entry.name in _NAMED else entry.family, []).append(entry)
    topics = []
    for key, found in members.items():
        if found:
            found.sort(key=lambda entry: (not entry.random, entry.name != key))
            subject, title = _NAMED.get(key, ("More", found[0].title))
            topics.append(Topic(key, title, subject, tuple(found)))
    return topics

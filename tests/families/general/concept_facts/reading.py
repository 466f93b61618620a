"""Read a question's own options, figure and table, so that a computation uses what the student sees."""

import re

import numpy as np
from scipy.optimize import linprog, minimize_scalar

from tests.families.oracles.concept import WRITTEN


def options(name):
    return [option["text"] for option in WRITTEN[name]["options"]]


def numbers(text):
    return [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", text.replace("−", "-"))]


def rows(name):
    return WRITTEN[name]["table"]["rows"]


def plots(name):
    return WRITTEN[name]["figure"]["plots"]


def curves(plot):
    return [np.array(path["through"], float) for path in plot["paths"]]


def groups(plot):
    return [np.array(each["at"], float) for each in plot["points"]]


def labelled(plot):
    """The points of a plot's first two groups, their signs, and their names."""
    first, second = plot["points"][:2]
    names = [*first.get("labels", ()), *second.get("labels", ())]
    return np.array(first["at"] + second["at"]), np.repeat([1, -1], [len(first["at"]), len(second["at"])]), names


def edges(name):
    (diagram,) = WRITTEN[name]["figure"]["diagrams"]
    return [(edge["start"], edge["end"], *numbers(edge.get("text", ""))) for edge in diagram["edges"]]


def separable(points, positive, *, bias=True):
    x = np.array(points, float).reshape(len(points), -1)
    signed = np.c_[x, np.full(len(x), float(bias))] * np.where(positive, -1, 1)[:, None]
    return linprog(np.zeros(signed.shape[1]), A_ub=signed, b_ub=-np.ones(len(x)), bounds=(None, None)).success


def lowest(function, low, high):
    return minimize_scalar(function, bounds=(low, high), method="bounded", options={"xatol": 1e-10}).x


def gradient(function, at):
    at = np.atleast_1d(np.array(at, float))
    return np.array([(function(at + step) - function(at - step)) / 2e-6 for step in np.eye(len(at)) * 1e-6]).ravel()


def always(trial, count=40):
    """For each claim that a trial returns, whether it held in every one of some seeded trials."""
    return list(np.all([trial(np.random.default_rng(seed)) for seed in range(count)], axis=0))


def same(first, second):
    return np.allclose(first, second, atol=1e-7)

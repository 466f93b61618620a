"""Whether an equation or inequality, written in TeX, holds in a world.

A world maps each piece of notation to its value, or to a function of the indices in force. Under "at" it has the free
indices, and under an operator such as `\\sum_i` the values that the index runs over.
"""

import math
import re

import numpy as np

CLOSE = 1e-7
RELATIONS = {
    "=": lambda gap: np.all(np.abs(gap) < CLOSE),
    r"\leq": lambda gap: gap < CLOSE,
    r"\geq": lambda gap: gap > -CLOSE,
    "<": lambda gap: gap < -CLOSE,
    ">": lambda gap: gap > CLOSE,
}
OPERATORS = {r"\sum": sum, r"\prod": math.prod, r"\max": max}
POWERS = {"^2": np.square, r"^\top": np.transpose, "^{-1}": np.linalg.inv}
SIGNS = [*RELATIONS, *POWERS, *"+-/(){}|", r"\|", r"\frac", r"\sqrt", r"\ln"]
CONSTANT = r" + \text{const}"


def tokens(tex, world):
    known = "|".join(map(re.escape, sorted([*SIGNS, *world], key=len, reverse=True)))
    found = re.findall(rf"{known}|\d|\\,|\\cdot|\S", tex)
    return [each for each in found if each not in (r"\,", r"\cdot")]


class Reader:
    """Turns tokens into functions of the indices, by recursive descent."""

    def __init__(self, tex, world):
        self.world, self.rest, self.closers = world, [*tokens(tex, world), "end"], ["end"]

    def total(self):
        terms = [] if self.rest[0] == "-" else [(1, self.product())]
        while self.rest[0] in ("+", "-"):
            terms.append((-1 if self.rest.pop(0) == "-" else 1, self.product()))
        return lambda at: sum(sign * term(at) for sign, term in terms)

    def product(self):
        value = self.factor()
        while self.rest[0] not in ("+", "-", self.closers[-1], *RELATIONS):
            join = np.divide if self.rest[0] == "/" and self.rest.pop(0) else np.dot
            value = applied(join, value, self.factor())
        return value

    def factor(self):
        value = self.atom()
        while self.rest[0] in POWERS:
            value = applied(POWERS[self.rest.pop(0)], value)
        return value

    def enclosed(self, closer):
        self.closers.append(closer)
        value = self.total()
        assert self.rest.pop(0) == self.closers.pop()
        return value

    def atom(self):
        token = self.rest.pop(0)
        if token in ("(", "{"):
            return self.enclosed(")" if token == "(" else "}")
        if token in ("|", r"\|"):
            return applied(np.linalg.norm, self.enclosed(token))
        if token == r"\frac":
            return applied(np.divide, self.atom(), self.atom())
        if token in (r"\sqrt", r"\ln"):
            return applied(np.sqrt if token == r"\sqrt" else np.log, self.atom())
        meaning = float(token) if token.isdigit() else self.world[token]

        def value(at):
            return meaning(at) if callable(meaning) else meaning

        if operator := OPERATORS.get(token.split("_")[0]):
            index, body = token.split("_")[1].lstrip("{").split()[0].rstrip("}"), self.product()
            return lambda at: operator(body({**at, index: each}) for each in value(at))
        return value


def applied(function, *arguments):
    return lambda at: function(*(each(at) for each in arguments))


def holds(tex, world):
    """With "+ const", the two sides must differ by as much in the world under "twin" as in this one."""

    def gap(world):
        reader = Reader(tex.removesuffix(CONSTANT), world)
        left, relation, right = reader.total(), reader.rest.pop(0), reader.total()
        assert reader.rest == ["end"]
        return relation, left(world.get("at", {})) - right(world.get("at", {}))

    relation, difference = gap(world)
    return bool(RELATIONS[relation](difference - (gap(world["twin"])[1] if tex.endswith(CONSTANT) else 0)))

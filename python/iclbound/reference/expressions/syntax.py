"""Parse the text of a formula into a tree."""

from __future__ import annotations

import difflib
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NoReturn

from iclbound.formulas import FORMULAS, Argument, Formula
from iclbound.reference.arguments import check_names, exact

MAX_LENGTH = 2000
MAX_DEPTH = 60
MAX_SEARCHES = 4

BOUNDS = {f.short_name: f for f in FORMULAS if f.name.startswith("bounds.")}

_FUNCTIONS = ("ln", "log", "log2", "log10", "exp", "sqrt", "abs", "min", "max", *BOUNDS)
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"|(?P<name>(?:bounds\.)?[^\W\d]\w*)|\*\*|\S"
)
_TYPESET = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u00d7": "*", "\u00b7": "*", "\u03c0": "pi"}
)


@dataclass(frozen=True)
class Node:
    """An operation on its operands.

    The operations are ``number``, ``name`` and ``pi``; ``+ - * / ^``; ``negative``, ``ln``,
    ``exp``, ``sqrt``, ``abs``, ``min`` and ``max``; each name in `BOUNDS`; and ``least``, whose
    operands are an expression and the ends of the range of the parameter `name`. An end may be
    ``inf`` or ``-inf``.
    """

    operation: str
    operands: tuple[Node, ...] = ()
    name: str = ""
    number: Fraction = Fraction(0)
    names: tuple[str, ...] = field(init=False, compare=False)
    """The arguments that its value depends on, in the order of the text."""
    depth: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        below = dict.fromkeys(name for operand in self.operands for name in operand.names)
        below.pop(self.name, None)
        object.__setattr__(self, "names", (self.name,) if self.operation == "name" else (*below,))
        object.__setattr__(self, "depth", 1 + max((x.depth for x in self.operands), default=0))
        if self.depth > MAX_DEPTH:
            raise ValueError(f"the formula is more than {MAX_DEPTH} operations deep")

    def walk(self) -> Iterator[Node]:
        """Yield this node and all below it."""
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def passed(self) -> Iterator[tuple[Argument, Node]]:
        """Pair each operand of a function of `BOUNDS` with the argument that it is passed as."""
        if self.operation in BOUNDS:
            yield from zip(BOUNDS[self.operation].arguments, self.operands, strict=True)


@functools.lru_cache
def parse(text: str) -> Node:
    """Give the tree of a formula, or raise a `ValueError` that says what is wrong and where."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the formula is longer than {MAX_LENGTH:,} characters")
    parser = _Parser(text.translate(_TYPESET))
    tree = parser.sum()
    parser.expect("", "an operator, such as *,")
    if sum(node.operation == "least" for node in tree.walk()) > MAX_SEARCHES:
        raise ValueError(f"the formula has more than {MAX_SEARCHES} parameters with ranges")
    return tree


def _number(value: int) -> Node:
    return Node("number", number=Fraction(value))


class _Parser:
    """Recursive descent. Python's parser would round the numbers, and refuse ``lambda``."""

    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, list(_TOKEN.finditer(text))
        self.position = self.nesting = 0

    def peek(self, ahead: int = 0) -> str:
        index = self.position + ahead
        return self.tokens[index][0] if index < len(self.tokens) else ""

    def take(self, *choices: str) -> str:
        """Move past the next token and return it if it is one of these; else return nothing."""
        token = self.peek()
        self.position += token in choices
        return token if token in choices else ""

    def take_kind(self, kind: str) -> str:
        is_kind = self.peek() and self.tokens[self.position].lastgroup == kind
        return self.take(self.peek()) if is_kind else ""

    def expect(self, token: str, description: str = "") -> None:
        if self.peek() != token:
            self.fail(description or repr(token))
        self.position += 1

    def fail(self, wanted: str) -> NoReturn:
        if not self.peek():
            raise ValueError(f"the formula ends where {wanted} should follow")
        start = self.tokens[self.position].start()
        rest = self.text[start : start + 20]
        raise ValueError(f"the formula needs {wanted} at character {start + 1}, before {rest!r}")

    def sum(self) -> Node:
        tree = self.product()
        while operation := self.take("+", "-"):
            if self.peek() in ("+", "-"):  # "0.3 +- 0.1" is a number with its error.
                self.fail("brackets around the second sign")
            tree = Node(operation, (tree, self.product()))
        return tree

    def product(self) -> Node:
        tree = self.power()
        while operation := self.take("*", "/"):
            tree = Node(operation, (tree, self.power()))
        return tree

    def power(self) -> Node:
        self.nesting += 1
        if self.nesting > MAX_DEPTH:
            raise ValueError(f"the formula is more than {MAX_DEPTH} operations deep")
        if sign := self.take("-", "+"):
            tree = Node("negative", (self.power(),)) if sign == "-" else self.power()
        else:
            tree = self.atom()
            if self.take("^", "**"):
                tree = Node("^", (tree, self.power()))
        self.nesting -= 1
        return tree

    def atom(self) -> Node:
        if self.take("("):
            tree = self.sum()
            self.expect(")", "an operator or ')'")
            return tree
        if digits := self.take_kind("number"):
            return Node("number", number=Fraction(exact(digits)))
        if self.peek() == "inf":
            self.fail("a finite number")
        if not (name := self.take_kind("name")):
            self.fail("a number, a name or '('")
        if self.take("(") or "." in name:
            return self.call(name.removeprefix("bounds."))
        return Node("pi") if name == "pi" else Node("name", name=name)

    def call(self, function: str) -> Node:
        if function not in _FUNCTIONS:
            (nearest,) = difflib.get_close_matches(function[:80], _FUNCTIONS, n=1, cutoff=0)
            raise ValueError(
                f"{function[:80]!r} is not a function; the nearest is {nearest!r}, "
                "and a product needs a *"
            )
        if function in BOUNDS:
            return self.bound(BOUNDS[function])
        tree = self.sum()
        if function in ("min", "max") and self.take("for"):
            tree = self.extreme(function, tree)
        elif function in ("min", "max"):
            self.expect(",", "a comma or 'for'")
            tree = Node(function, (tree, self.sum()))
            while self.take(","):
                tree = Node(function, (tree, self.sum()))
        elif function in ("log2", "log10"):
            tree = Node("/", (Node("ln", (tree,)), Node("ln", (_number(int(function[3:])),))))
        else:
            tree = Node("ln" if function == "log" else function, (tree,))
        self.expect(")", "an operator or ')'")
        return tree

    def bound(self, formula: Formula) -> Node:
        given: dict[str, Node] = {}
        while not given or self.take(","):
            if self.peek(1) == "=":
                name = self.take_kind("name")
                self.expect("=", "an argument's name")
            else:
                name = next((other for other in formula.names if other not in given), "")
            if not name or name in given:
                raise ValueError(
                    f"{formula.short_name} takes {', '.join(formula.names)}, once each"
                )
            given[name] = self.sum()
        self.expect(")", "an operator, a comma or ')'")
        check_names(formula, given)
        # A delta that is left out is the formula's own, or the caller's delta would be ignored.
        operands = (given.get(name, Node("name", name=name)) for name in formula.names)
        return Node(formula.short_name, tuple(operands))

    def extreme(self, function: str, body: Node) -> Node:
        if not (parameter := self.take_kind("name")):
            self.fail("a parameter's name")
        self.expect("in")
        if not self.take("[", "("):
            self.fail("a range such as [0, 2]")
        low = self.end("-inf")
        self.expect(",")
        high = self.end("inf")
        if not self.take("]", ")"):
            self.fail("']' after the two ends of its range,")
        _check_search(parameter, body, low, high)
        if function == "min":
            return Node("least", (body, low, high), parameter)
        return Node("negative", (Node("least", (Node("negative", (body,)), low, high), parameter),))

    def end(self, infinity: str) -> Node:
        for length in (1, 2):
            if "".join(map(self.peek, range(length))) == infinity:
                self.position += length
                return Node(infinity)
        return self.sum()


def _check_search(parameter: str, body: Node, low: Node, high: Node) -> None:
    if parameter not in body.names or parameter in low.names + high.names:
        raise ValueError(f"{parameter} must appear before 'for', and not in its own range")
    for node in body.walk():
        if node.operation == "least" and parameter in node.names:
            raise ValueError("a range cannot lie inside another whose parameter it depends on")
        is_smooth = not any(a.axes or a.name == "errors" for a, _ in node.passed())
        for argument, operand in node.passed():
            if parameter in operand.names and (argument.domain.whole or not is_smooth):
                raise ValueError(
                    f"{argument.name} in {node.operation} cannot depend on the parameter "
                    f"{parameter}; list the choices instead, as in min(a, b, c)"
                )

"""A user's own formula, and what accepts it alongside the listed ones."""

from __future__ import annotations

import functools
import re
from dataclasses import replace
from typing import Any

from iclbound import formulas
from iclbound.formulas import FINITE, NON_NEGATIVE, Argument, Formula, Order, Side
from iclbound.reference import arguments, precision
from iclbound.reference.exact_value import ExactValue
from iclbound.reference.expressions.evaluation import computation, constant
from iclbound.reference.expressions.syntax import Node, parse
from iclbound.reference.functions import by_name

_NAME = re.compile(r"\s*(?:[^\W\d][\w.\s]*)?")
_OPERATOR = re.compile(r"[(^*\u00d7\u00b7]|[^\seE]\s*[-+\u2212]|/.*/|pi|\u03c0")
_FLATTENED_POWER = re.compile(r"[*\u00d7\u00b7]\s*10[-\u2212\u2013][0-9]")
"""A negative power of ten, as it is copied from a PDF."""
_FAMILIAR = {
    argument.name: argument
    for name in ("maurer", "binomial_upper")
    for argument in formulas.get(name).arguments
}


class UserFormula(Formula):
    """What `formula` returns. Call it for a float on its safe side."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> float:
        """Evaluate at these arguments, which are in the order of the text unless named."""
        values = arguments.read(self, by_name(self, args, kwargs), number)
        return ExactValue(self, values, 17).to_float(self.side)

    @property
    def short_name(self) -> str:
        """The text."""
        return self.name

    def __repr__(self) -> str:
        return f"formula({self.name!r}, side={self.side!r})"


def formula(text: str, *, side: Side) -> UserFormula:
    """Read a formula of your own, for `audit`, `reference.enclose` and `testing`.

    Parameters
    ----------
    text
        Named arguments and exact decimals, with ``+ - * / ^``, ``ln``, ``log2``, ``log10``,
        ``exp``, ``sqrt``, ``abs``, ``min``, ``max``, ``pi`` and every function of `bounds`.
        ``min(... for t in [0, 2])`` is the least value over a range, and ``max`` the greatest.
        It is parsed, and never run as Python.
    side
        ``"upper"`` or ``"lower"`` for a bound, and None for anything else.

    Raises
    ------
    ValueError
        If the text cannot be parsed, has over 2,000 characters, or is over 60 operations deep.

    Examples
    --------
    >>> occam = formula("risk + sqrt((bits*ln(2) + ln(1/delta))/(2*n))", side="upper")
    >>> round(occam(risk=0.1, bits=200, n=10_000), 6)
    0.18415
    """
    if not isinstance(text, str):
        raise TypeError(f"a formula must be text, not {type(text).__name__}")
    return _parsed(text, check_side(side))


@functools.lru_cache
def _parsed(text: str, side: Side) -> UserFormula:
    tree = parse(text)
    folded = [name.lower() for name in tree.names]
    if clashes := [name for name in tree.names if folded.count(name.lower()) > 1]:
        raise ValueError(f"{' and '.join(clashes)} differ only in case: rename one")
    if reserved := {"digits", "claimed", "formula", "label", "side"}.intersection(folded):
        raise ValueError(f"{min(reserved)!r} names an option or a column: rename that argument")
    listed = tuple(_argument(name, tree) for name in tree.names)
    return described(" ".join(text.split()), side, listed, tree)


def described(
    name: str, side: Side, listed: tuple[Argument, ...], tree: Node | None = None
) -> UserFormula:
    """Describe a user's formula or function with these arguments."""
    is_count = {"errors", "n"} <= {argument.name for argument in listed}
    requires = (Order("errors", "n"),) if is_count else ()
    return UserFormula(name, check_side(side), listed, 1e-12, requires=requires, tree=tree)


def check_side(side: Side) -> Side:
    """Return a side, refusing anything else."""
    if side not in ("upper", "lower", None):
        raise ValueError(f"side is {side!r}, but must be 'upper' or 'lower'")
    return side


def familiar(name: str) -> Argument:
    """Describe an argument by its name: risk, kl, n, errors and delta mean what they always do."""
    known = _FAMILIAR.get(name, Argument(name, FINITE))
    return _finite(replace(known, trend="monotone"))


def _finite(argument: Argument) -> Argument:
    is_extended = argument.domain == formulas.EXTENDED
    return replace(argument, domain=NON_NEGATIVE) if is_extended else argument


def _argument(name: str, tree: Node) -> Argument:
    """Describe an argument by its name, or else by the first function that it is passed to."""
    bare = Node("name", name=name)
    uses = [argument for node in tree.walk() for argument, x in node.passed() if x == bare]
    if not uses or name in _FAMILIAR:
        return familiar(name)
    is_vector = sum(bool(a.axes) for a in uses) == sum(node == bare for node in tree.walk())
    domain, chosen = uses[0].domain, uses[0].chosen
    return _finite(Argument(name, domain, axes=int(is_vector), chosen=chosen))


def resolve(given: str | Formula, side: Side = None) -> Formula:
    """Give the formula that a name or a text means. `side` is for a text."""
    if isinstance(given, Formula):
        found = given
    elif isinstance(given, str) and not _NAME.fullmatch(given):
        return formula(given, side=side)
    else:
        found = formulas.get(given)
    if side not in (None, found.side):
        raise ValueError(f"side is {side!r}, but that of {found.short_name} is {found.side!r}")
    return found


def is_expression(given: Any) -> bool:
    """Tell whether an argument is text with more to it than a decimal or a fraction."""
    return isinstance(given, str) and _OPERATOR.search(given.strip()) is not None


def number(given: Any, name: str) -> arguments.Exact:
    """Read a number, or a formula without arguments such as ``8488*ln(2)``."""
    if not is_expression(given):
        return arguments.exact(given, name)
    try:
        if _FLATTENED_POWER.search(given):
            raise ValueError("it may have lost a raised exponent: write 1.2e-3, or add spaces")
        tree = parse(given)
        if tree.names:
            raise ValueError(f"{tree.names[0][:40]!r} is not a number")
        return constant(tree)
    except ValueError as error:
        raise type(error)(f"{name} is {given[:40]!r}, but {error}") from None


def enclose(name: str | Formula, /, *args: Any, digits: int = 50, **kwargs: Any) -> tuple[Any, Any]:
    """Give two mpfs between which a formula's exact value lies, agreeing to `digits` digits.

    `name` is a listed formula's name, a formula's text, or what `iclbound.formula` returns. An
    argument may be the text of a formula without arguments.

    Raises
    ------
    ValueError
        If the name or an argument is unknown, or an argument is missing or outside its range.
        `digits` is at most 10,000, and a vector has at most a million entries.

    Examples
    --------
    >>> low, high = enclose("bounds.kl_inv_upper", q="0.3", c="ln(20)/60", digits=30)
    >>> 0.4544 < low <= high < 0.4545
    True
    """
    found = resolve(name)
    values = arguments.read(found, by_name(found, args, kwargs), number)
    return precision.enclosure(computation(found, values), digits)

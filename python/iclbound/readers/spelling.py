"""The ways in which people and programs spell a cell."""

import json
import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

_NUMBER = re.compile(r"([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d{1,4})?)\s*(%?)", re.ASCII)
_TWO_LETTERS = re.compile("[a-z]{2}")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_EMPTY = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "\u2013", "\u2014"]
# Spreadsheets save booleans in their user's language.
_TRUE = ["true", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"]
_FALSE = ["false", "no", "falsch", "faux", "falso", "onwaar"]
_WORDS = dict.fromkeys(_EMPTY, math.nan) | dict.fromkeys(_TRUE, 1.0) | dict.fromkeys(_FALSE, 0.0)
_PAST_ANY_WORD = 20

VERDICTS = {
    **dict.fromkeys(["pass", "passed", "correct", "success", "\u2713", "\u2714", "\u2705"], 1.0),
    **dict.fromkeys(["fail", "failed", "incorrect", "wrong", "failure", "\u2717", "\u274c"], 0.0),
}
"""Words that, unlike 1 and TRUE, also say which outcome is the good one."""
LETTERS = {"y": 1.0, "n": 0.0}
"""Results only in a column that is made of them."""


def plain_number(text: str) -> str | None:
    """Respell a number so that `float` and `Decimal` read it, or return None if it is not one.

    The printed digits are kept. A comma is a decimal mark, never a thousands separator.

    Examples
    --------
    >>> [plain_number(text) for text in ["0,850", "85 %", "1e-3", "many"]]
    ['0.850', '0.85', '1e-3', None]
    """
    if not text.isascii():
        # Words are ruled out first, as normalising is slow. It would make a footnote a last digit.
        if _TWO_LETTERS.search(text) or any(x.isdigit() and not x.isdecimal() for x in text):
            return None
        text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    match = _NUMBER.fullmatch(text.strip())
    if match is None:
        return None
    digits = match[1].replace(",", ".")
    if not match[2]:
        return digits
    # Moving the exponent is exact, where dividing by 100 would round twice.
    sign, figures, exponent = Decimal(digits).as_tuple()
    return str(Decimal((sign, figures, int(exponent) - 2)))


def cell_value(text: str) -> float | None:
    """Return a cell's number, NaN if it is empty, or None if it is other text."""
    if (number := plain_number(text)) is not None:
        return float(number)
    return _WORDS.get(text.strip()[:_PAST_ANY_WORD].lower())


def doubtful_thousands(texts: Sequence[str]) -> str | None:
    """Return a cell such as "1,055", if the others leave open what its mark means.

    Examples
    --------
    >>> [doubtful_thousands(texts) for texts in (["845", "1,055"], ["0,845", "1,055"])]
    ['1,055', None]
    """
    for mark in ",.":
        marked = [text for text in texts if mark in text]
        if marked and all(map(_THOUSANDS.fullmatch, marked)):
            # A point in every number is how programs print three decimals.
            others = (cell_value(text) or 0 for text in texts if mark not in text)
            if mark == "," or any(abs(value) > 0 for value in others):
                return marked[0]
    return None


def common_spelling(text: str) -> str:
    """Spell "7.0" as "7" and "Why?" as "why?"."""
    return text.casefold().removesuffix(".0")


def is_result(text: str) -> bool:
    """Say whether a cell holds a number in [0, 1]."""
    value = cell_value(text)
    return value is not None and 0 <= value <= 1


def cell_text(value: object) -> str:
    """Spell a typed cell, so that 7, 7.0 and "7" name the same example."""
    if isinstance(value, str):
        return value.strip()
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)

"""The one question that a reading may ask, with the options that answer it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from iclbound.readers.doubt import Doubt
from iclbound.readers.options import Options
from iclbound.readers.wording import counted, listed
from iclbound.table import Table

_MOST_SUGGESTIONS = 3
_MOST_ANSWERS = 8
_BEYOND_CHANCE = 1e-3


class Suggestion(NamedTuple):
    """Options that are known to give a table, and that table."""

    options: Options
    table: Table

    def __str__(self) -> str:
        table, options = self.table, self.options
        noun = "column" if options.columns else "candidate"
        parts = [table.size(), f"{counted(len(table.names), noun)} ({listed(table.names, 3)})"]
        if table.scale:
            parts.append("if the scale is {:g} to {:g}".format(*table.scale))
        if options.missing == "fail" and table.failures_filled:
            parts.append(f"{counted(table.failures_filled, 'missing result')} counted as failed")
        return ", ".join(parts)


class Question(ValueError):
    """Input that could be misread. The message ends in calls that read it.

    Attributes
    ----------
    doubts
        What is in doubt.
    suggestions
        Up to three readings, the likeliest first.
    """

    doubts = ""
    suggestions: Sequence[Suggestion] = ()

    def worded(self, ways: Sequence[tuple[str, str]]) -> str:
        """Return the doubts, and then each reading's description and the line that gives it."""
        lines = [f"\n\nTo read {reading}:\n{line}" for reading, line in ways]
        return self.doubts + "".join(lines)


def _refuse_retries(table: Table) -> None:
    """Offer no reading in which examples were run again only after one and the same result."""
    if table.ids is None:
        return
    last = list({id: row for row, id in enumerate(table.ids)}.values())
    earlier = np.delete(table.cells, last, axis=0)
    is_uniform = len(earlier) > 0 and (earlier == earlier[0]).all()
    if is_uniform and np.mean(table.cells[last] == earlier[0]) ** len(earlier) < _BEYOND_CHANCE:
        raise ValueError(
            "Only failures seem to have been run again, so an example's mean would flatter: "
            "save each example's first row alone."
        )


def asked(
    doubt: Doubt, options: Options, read: Callable[[Options], Table], call: Callable[[Options], str]
) -> Question:
    """Try the answers to a doubt, and to those that follow it, so as to ask only once."""
    messages = [str(doubt)]

    def readings(options: Options, is_likeliest: bool) -> Iterator[Suggestion]:
        try:
            _refuse_retries(table := read(options))
            yield Suggestion(options, table)
        except ValueError as error:
            if is_likeliest and str(error) not in messages:
                messages.append(str(error))
            for at, answer in enumerate(islice(getattr(error, "answers", ()), _MOST_SUGGESTIONS)):
                if (amended := options.amended(answer)) != options:
                    yield from readings(amended, is_likeliest and at == 0)

    found: dict[object, Suggestion] = {}
    branches = []

    def take_one(branch: Iterator[Suggestion]) -> None:
        for suggestion in islice(branch, int(len(found) < _MOST_SUGGESTIONS)):
            table = suggestion.table
            found.setdefault((str(suggestion), table.names, table.cells.tobytes()), suggestion)

    for at, answer in enumerate(islice(doubt.answers, _MOST_ANSWERS)):
        branches.append(readings(options.amended(answer), at == 0))
        take_one(branches[-1])
    for branch in branches * (_MOST_SUGGESTIONS - 1):
        take_one(branch)

    question = Question()
    question.doubts, question.suggestions = "\n".join(messages), list(found.values())
    question.args = (question.worded([(str(s), call(s.options)) for s in found.values()]),)
    return question

"""The doubts about a layout, and the options that would settle them, the likeliest first.

Nothing here can let a table pass, so it is free to guess.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from iclbound._support.measures import is_measure
from iclbound.readers import names
from iclbound.readers.doubt import Answer, Doubt
from iclbound.readers.layout import (
    FEW_VALUES,
    Names,
    Roles,
    crosses,
    has_short_labels,
    is_counter,
    is_numbered,
    is_row_number,
    names_reruns,
)
from iclbound.readers.names import called, ends_in_result
from iclbound.readers.sheet import Column
from iclbound.readers.wording import counted, listed, quoted

_MOST_ALIKE = 6
_NO_GRADES = names.ANSWER | names.STRUCTURE | names.REMARK
_COUNTS = names.DETAIL | {"count", "calls", "retries", "length"}
_SCALES = [(0, 1), (1, 5), (0, 5), (1, 10), (0, 10), (0, 100), (-1, 1)]


def doubt_about(roles: Roles) -> Doubt:
    """List every doubt with some of the column's values."""
    sheet, alike = roles.sheet, defaultdict(list)
    for name, doubt in roles.doubts.items():
        alike[doubt].append(name)
    lines = []
    for doubt, columns in alike.items():
        shown, more = columns[:_MOST_ALIKE], len(columns) - _MOST_ALIKE
        lines += [f"{quoted(name)} ({_sample(sheet.by_name[name])}) {doubt}" for name in shown]
        lines[-1] += f", and likewise {counted(more, 'more column')}" if more > 0 else ""
    if not roles.results:
        low, high = roles.options.scale or (0, 1)
        lines.append(f"no column of results lies in [{low:g}, {high:g}]: {listed(sheet.by_name)}")
    if roles.may_be_turned:
        lines.append("each example has more results than there are examples")
    guesses = _Guesses(roles)
    found = "".join(f"\n  - {line}" for line in lines)
    advice = "".join(f"\n{line}" for line in guesses.advice())
    return Doubt(f"{sheet.source} could be misread:{found}{advice}", guesses.answers())


def _sample(column: Column) -> str:
    if column.is_empty:
        return "no values"
    texts = list(filter(None, column.texts.labels))
    shown = [repr(text if len(text) < 24 else text[:20] + "...") for text in texts[:3]]
    return ", ".join(shown) + (f" and {len(texts) - 3:,} more" if texts[3:] else "")


def _scale_of(columns: Sequence[Column]) -> tuple[int, int] | None:
    """Return the first of the usual scales that holds these columns."""
    low, high = min(c.extent[0] for c in columns), max(c.extent[1] for c in columns)
    return next((scale for scale in _SCALES if scale[0] <= low and high <= scale[1]), None)


class _Guesses:
    """What the doubtful columns probably are."""

    def __init__(self, roles: Roles) -> None:
        self.roles, self.options, self.rows = roles, roles.options, roles.rows
        self.column = roles.sheet.by_name
        sure = tuple(n for n in roles.results if n not in roles.doubts or ends_in_result(n))
        plausible = tuple(n for n in roles.results if not names.is_not_a_candidate(n))
        filled = tuple(n for n in roles.results if not self.column[n].is_empty)
        plausible = tuple(n for n in plausible if n in filled)
        likely = tuple(n for n in plausible if not called(n, names.STRUCTURE))
        self.results = sure or likely or plausible or filled or roles.results
        self.side = [self.column[name] for name in roles.doubts if name not in self.results]
        self.labels = [
            column
            for column in (*map(self.column.__getitem__, roles.id), *self.side)
            if has_short_labels(column) and column.never_repeats
        ]

    def advice(self) -> Iterator[str]:
        """Say what no option can mend."""
        is_named = any(not self.roles.is_id(column) for column in self.labels)
        if self._averaged() or (is_named and not self.roles.results):
            yield (
                "Averages cannot be certified: give a file with a row for each example, or pass "
                "--rows examples if this is one."
            )
        if any(map(names.is_not_a_candidate, self.results)) and not self.options.columns:
            yield "A result must say whether the answer was right, not what the answer was."
        for column in map(self.column.__getitem__, self.roles.doubts):
            is_unusable = column.is_empty or not _scale_of([column])
            is_grade = 1 < column.distinct <= FEW_VALUES and not called(column.name, _NO_GRADES)
            is_beside_flag = self._is_status(self.results) and not self.options.columns
            if is_unusable and (ends_in_result(column.name) or (is_grade and is_beside_flag)):
                yield f"If {quoted(column.name)} is the result, fill it with numbers first."
            if names_reruns(column):
                yield (
                    f"Cut the rerun's number from each {quoted(column.name)}, or pass it as --id "
                    "if each row is a different example."
                )
            if column.in_index and not column.named:
                yield "If pandas.concat repeated the index, call reset_index(drop=True) first."

    def _averaged(self) -> list[Column]:
        """Return the columns that suggest a table of averages."""
        return list(filter(self.roles.suggests_averages, self.roles.free))

    def answers(self) -> Iterator[Answer]:
        """Yield options that leave no doubt."""
        is_leaderboard = any(map(self._is_setting, self._averaged()))
        if any(names_reruns(self.column[name]) for name in self.roles.id if not self.options.id):
            return
        if not is_leaderboard or any(map(names.is_question_name, self.results)):
            # A method that takes named columns has neither candidates nor reruns.
            barred = {"candidate_column", "rerun_column"} if self.options.columns else set()
            drafts = (draft for draft in self._drafts() if barred.isdisjoint(draft[1]))
            yield from filter(None, (self._completed(*draft) for draft in drafts))

    def _drafts(self) -> Iterator[tuple[Names, dict[str, Any]]]:
        """Yield the results and the options that say what the rows are."""
        choices, turned = list(self._results()), self._turned()
        if turned and (self.labels or self.roles.may_be_turned) and self._looks_turned():
            yield turned
        for results, scale in choices[:1]:
            yield from ((results, scale | rows) for rows in list(self._rows(results))[:3])
        for results, scale in choices[1:]:
            yield results, scale | next(self._rows(results))
        if turned and (self.roles.may_be_turned or self._averaged()):
            yield turned

    def _turned(self) -> tuple[Names, dict[str, Any]] | None:
        """Take each row for a candidate, if that could be."""
        roles = self.roles
        if self.options.rows or self.options.columns or not roles.results[1:]:
            return None
        results = tuple(n for n in roles.results if not called(n, names.SUMMARY))
        id = {"id": self.labels[0].name} if self.labels and not self.options.id else {}
        return results, {"rows": "candidates", **id}

    def _looks_turned(self) -> bool:
        roles = self.roles
        if any(map(names.is_question_name, roles.results)):
            return True
        if any(called(column.name, names.SETTING) for column in self.labels):
            return True
        is_keyed = any(called(name, names.ID - names.ROW) for name in roles.id)
        return roles.may_be_turned and bool(self.labels) and not is_keyed

    def _results(self) -> Iterator[tuple[Names, dict[str, Any]]]:
        """Yield the columns that may be the results, with the scale that they need."""
        roles, results = self.roles, self.results
        if self.options.value_column or self.options.columns:
            yield results, {}
            return
        rated = [
            column
            for column in self.side
            if not (self.options.scale or roles.is_id(column))
            if not (column.is_empty or called(column.name, _NO_GRADES))
            if ends_in_result(column.name)
            or (column.distinct > 1 and not names.mentions(column.name, _COUNTS))
            if _scale_of([column]) not in (None, (0, 1)) and not names.ends_in_id(column.name)
            if not (is_counter(column) and column.distinct > FEW_VALUES + 1 and column.groups.even)
        ]
        rated.sort(key=lambda column: not ends_in_result(column.name))
        scaled: list[tuple[Names, dict[str, Any]]] = [
            (tuple(column.name for column in some), {"scale": _scale_of(some)})
            for some in ([rated] if rated and not results else []) + [[c] for c in rated[:2]]
        ]
        is_named = bool(rated) and ends_in_result(rated[0].name)
        if is_named and is_measure(rated[0].name) and not results:
            scaled.pop(0)
        if not results or (not roles.value and (is_named or self._is_status(results))):
            yield from scaled
        if results[1:] and self._has_one_answer():
            yield results[:1], {}
        if results:
            yield results, {}
        units = [c.name for c in self.side if roles.is_in_range(c) and not c.is_empty]
        every = tuple(name for name in self.column if name in {*results, *units})
        if every and (units or not roles.doubts.keys().isdisjoint(roles.results)):
            yield every, {}
            yield from (((name,), {}) for name in every[:3])
        yield from scaled

    def _is_status(self, results: Names) -> bool:
        """Say whether the only result is named like a flag, or is nearly always the same."""
        if len(results) != 1 or (column := self.column[results[0]]).is_empty:
            return False
        return called(column.name, names.FLAG) or not 0.1 < np.nanmean(column.numbers) < 0.9

    def _has_one_answer(self) -> bool:
        """Say whether a row has one answer, of which the results are then measures."""
        answers = {"response", "prediction", "output", "completion", "answer"}
        return any(c.kind == "text" and called(c.name, answers) for c in self.side)

    def _rows(self, results: Names) -> Iterator[dict[str, Any]]:
        """Yield options that say which rows are one example, and whose results they are."""
        roles, options = self.roles, self.options
        side = [column for column in self.side if column.name not in results]
        shared = [] if options.id or len(roles.key) < self.rows else self._shared(side)
        likely = [column for column in shared if self._names_examples(column)]
        id = {"id": likely[0].name} if likely else {}
        key = likely[0].groups if likely else roles.key
        few = [c for c in side if c not in likely[:1] and 1 < c.distinct <= self.rows / 2]
        if len(key) < self.rows:
            within = key & roles.sheet.groups(roles.candidate) if roles.candidate else key
            splitting = [c for c in few if len(within & c.groups) > len(within)]
            splitting.sort(
                key=lambda c: (not called(c.name, names.SETTING), not crosses(c, within))
            )
            owners = [c.name for c in splitting if crosses(c, within) or self._is_setting(c)]
            owners = [name for name in owners if not self._is_rerun(self.column[name])]
            if owners and called(owners[0], names.REMARK | {"task", "subtask", "dataset"}):
                yield id | {"id": ",".join((owners[0], *id.values(), *(() if id else roles.id)))}
            if owners and len(results) == 1:
                yield id | {"candidate_column": ",".join((*roles.candidate, *owners))}
            yield id
            if splitting and len(results) == 1:
                yield id | {"candidate_column": ",".join((*roles.candidate, splitting[0].name))}
        else:
            # With no id to go by, equal blocks or cycles of rows are matched by their order.
            for column in [c for c in few if self._is_in_turns(c) and not options.id][:1]:
                if called(column.name, names.REMARK | names.ANSWER) or ends_in_result(column.name):
                    continue
                if self._is_rerun(column) or len(results) > 1:
                    yield {"rerun_column": column.name}
                elif not roles.candidate:
                    yield {"candidate_column": column.name}
        yield {}
        ids = [c for c in shared if not called(c.name, names.ANSWER - names.GOLD)]
        yield from ({"id": column.name} for column in ids[:1])

    def _is_in_turns(self, column: Column) -> bool:
        """Say whether a column's values come in equal blocks or cycles, and are no outcome."""
        groups = column.groups
        is_named = called(column.name, names.SETTING | names.RERUN)
        is_regular = groups.changes in (len(groups) - 1, self.rows - 1) and self.rows > FEW_VALUES
        return groups.even and (is_named or is_regular)

    def _shared(self, side: Sequence[Column]) -> list[Column]:
        """Return the columns whose values may be what the reruns of an example share."""
        shared = [
            column
            for column in side
            if (column.kind == "text" or column.is_whole) and 1 < column.distinct < self.rows
            if column.distinct > min(FEW_VALUES, self.rows**0.5) or self._is_named_id(column)
        ]
        return sorted(shared, key=lambda c: (not self._is_named_id(c), -c.distinct))

    def _is_named_id(self, column: Column) -> bool:
        is_named = self.roles.is_id(column) or names.ends_in_id(column.name)
        counts_reruns = is_counter(column) and column.distinct <= FEW_VALUES
        return is_named and not (counts_reruns or (column.in_index and is_row_number(column)))

    def _names_examples(self, column: Column) -> bool:
        # Independent draws may repeat a text now and then.
        if 3 * column.distinct > 2 * self.rows:
            return False
        is_text = column.kind == "text" and not has_short_labels(column)
        is_text &= not names.mentions(column.name, {"detail", "notes", "reason", "response"})
        is_regular = column.groups.even and not called(column.name, names.REMARK | names.STRUCTURE)
        return self._is_named_id(column) or is_text or is_regular

    def _is_setting(self, column: Column) -> bool:
        return called(column.name, names.SETTING)

    def _is_rerun(self, column: Column) -> bool:
        is_counted = is_counter(column) and column.extent[0] in (0, 1)
        is_named = called(column.name, names.RERUN) and is_numbered(column)
        return is_named or (is_counted and not self._is_setting(column))

    def _completed(self, results: Names, draft: dict[str, Any]) -> Answer | None:
        """Declare these results, and leave out whatever else would still be in doubt."""
        answer: dict[str, Any] = {**draft, "keep": (), "ignore": ()}
        if (self._averaged() or self.roles.may_be_turned) and not draft.keys() & {"rows", "id"}:
            answer["rows"] = "examples"
        if len(results) == 1 and not (self.options.keep or self.options.columns):
            is_contested = any(
                is_measure(c.name) or names.mentions(c.name, names.FLAG) for c in self.side
            )
            if results != self.roles.results or is_contested:
                answer["value_column"] = results[0]
        for _ in range(4):
            try:
                roles = Roles(self.roles.sheet, self.options.amended(answer))
            except ValueError:
                return None
            found, wanted = set(roles.results), set(results)
            keep = [n for n in results if n in roles.doubts or n not in found]
            # One named as the result hides the other candidates until it is kept.
            keep = list(roles.value) if results[1:] and roles.value and keep else keep
            ignore = [
                n for n in self.column if n not in wanted and (n in roles.doubts or n in found)
            ]
            if keep:
                answer["keep"] += tuple(keep)
            elif ignore:
                answer["ignore"] += tuple(ignore)
            else:
                return answer | ({"rows": "examples"} if roles.may_be_turned else {})
        return None

"""Which column names the example, which hold results, and which may be left out.

An unknown name never lets a doubtful column pass. A doubt becomes a question, never a number.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iclbound._support.measures import is_measure
from iclbound.readers import names
from iclbound.readers.ids import Compound, compound, has_respellings
from iclbound.readers.names import called, ends_in_result, is_result_name
from iclbound.readers.options import Options
from iclbound.readers.sheet import Column, Sheet
from iclbound.readers.texts import Grouping, turns

Names = tuple[str, ...]

# A column with no more values than this is a category, and does not name examples.
FEW_VALUES = 10
_MOST_RERUNS = 20
_MOST_STRAYS = 2
_MAY_BE_EMPTY = names.REMARK | names.DETAIL | names.GOLD | {"answer", "error"}
_HASH = re.compile(r"[0-9a-f-]{8,}")


@dataclass(frozen=True)
class Layout:
    """All that was decided about one table. A certificate records it."""

    id: Names
    results: Names
    candidate: Names = ()
    header: bool | None = None
    sheet: str | None = None
    summary_rows: int = 0


class Roles:
    """The columns' roles: the options are believed, and the other columns are checked."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet, self.options, self.rows = sheet, options, len(sheet.lines)
        self.candidate = sheet.find("--candidate-column", options.candidate_column, several=True)
        self.rerun = sheet.find("--rerun-column", options.rerun_column)
        self.by = sheet.find("--by", options.by)
        given_id = sheet.find("--id", options.id, several=True)
        given_value = sheet.find("--value-column", options.value_column)
        for name in options.columns or ():
            given_value += sheet.find("", name)
        kept = set(options.keep) & sheet.by_name.keys()
        roles = [*given_id, *given_value, *self.candidate, *self.rerun, *kept, *set(options.ignore)]
        if len(set(roles)) < len(roles) or (kept and given_value):
            twice = next((name for name in roles if roles.count(name) > 1), None)
            raise ValueError(
                f"the options give {twice!r} two roles: keep one of them"
                if twice
                else "--keep does not apply: --value-column names the only column of results"
            )
        declared = {*roles, *self.by, *sheet.sources}
        self.free = [
            column
            for column in sheet.columns
            if column.name not in declared
            and not (column.is_empty and (not column.named or called(column.name, _MAY_BE_EMPTY)))
        ]
        self.id = given_id or self._key()
        units = [c.name for c in self.free if c.name not in self.id and self.is_in_range(c)]
        named = [
            name for name in units if is_result_name(name) and not sheet.by_name[name].is_empty
        ]
        if len(units) == 1 and sheet.by_name[units[0]].kind == "verdicts":
            named = units
        self.value = given_value or (() if kept else tuple(named[:1]))
        chosen = {*units, *kept}
        self.results = self.value or tuple(name for name in sheet.by_name if name in chosen)

    def _key(self) -> Names:
        """Choose the column named as an id, or else a first column that never repeats."""
        ids = [column for column in self.free if self.is_id(column)]
        # A row number must not hide that another column repeats examples.
        ids.sort(
            key=lambda c: (is_row_number(c), -c.distinct, called(c.name, names.QUESTION)),
        )
        ids = ids or [
            column
            for column in self.free[:1]
            if (column.kind == "text" or column.is_whole)
            and (not self.is_in_range(column) or (is_counter(column) and self.rows > FEW_VALUES))
            and not (called(column.name, names.ANSWER) or is_measure(column.name))
            and column.never_repeats
        ]
        if self.candidate or self.rerun:
            ids = [c for c in ids if not (is_row_number(c) and self._has_too_few_rows(c))]
        return tuple(column.name for column in ids[:1])

    def _has_too_few_rows(self, id: Column) -> bool:
        """Say whether an id never repeats, although each example has a row for each run."""
        runs = self.candidate + self.rerun
        return bool(runs) and id.never_repeats and len(self.sheet.groups(runs)) > 1

    def is_id(self, column: Column) -> bool:
        """Say whether a column is named as an id or is a frame's whole index, and could be one."""
        if column.in_index and not any(other.in_index for other in self.sheet.columns[1:2]):
            return not called(column.name, names.STRUCTURE | names.ANSWER | names.REMARK)
        is_named = called(column.name, names.ID) or is_row_number(column)
        is_named &= not names.counts_examples(column.name)
        low, high = column.extent
        could_be_results = not (low < 0 or high > 1) and (self.rows > 2 or not column.is_whole)
        return is_named and (column.in_index or not could_be_results)

    def is_in_range(self, column: Column) -> bool:
        """Say whether a column holds results, but for a few strays, which are refused by name."""
        if column.kind == "text" or column.in_index or self.is_id(column):
            return False
        (low, high), (least, most) = self.options.scale or (0, 1), column.extent
        if not (least < low or most > high):
            return True
        numbers = column.numbers
        strays = np.count_nonzero(np.isfinite(numbers) & ((numbers < low) | (numbers > high)))
        inside = np.count_nonzero((numbers >= low) & (numbers <= high))
        return bool(strays <= min(_MOST_STRAYS, inside / FEW_VALUES) and inside)

    @cached_property
    def key(self) -> Grouping:
        """The rows, grouped by example."""
        if self.id:
            return self.sheet.groups(self.by + self.id)
        if self.candidate or self.rerun:
            return Grouping(turns(self.sheet.groups(self.candidate + self.rerun).of_row))
        return self.sheet.groups(())

    @cached_property
    def _results_key(self) -> Grouping:
        """The rows, grouped by the example and candidate whose results would be averaged."""
        return self.key & self.sheet.groups(self.candidate) if self.candidate else self.key

    @cached_property
    def doubts(self) -> dict[str, str]:
        """Why each doubtful column cannot be given a role."""
        results = set(self.results)
        found = {
            c.name: self._as_result(c) if c.name in results else self._as_other(c)
            for c in self.free
        }
        return {name: doubt for name, doubt in found.items() if doubt}

    @property
    def may_be_transposed(self) -> bool:
        """Whether each example has more results than there are examples."""
        options = self.options
        is_settled = any([options.id, options.rows, options.columns, self.candidate, self.rerun])
        each = self.rows * len(self.results) / len(self.key)
        # A handful of results is no sign, unless the rows have labels that could name candidates.
        is_labelled = not all(self.is_id(self.sheet.by_name[name]) for name in self.id)
        return not is_settled and each > max(len(self.key), 0 if is_labelled else FEW_VALUES)

    @cached_property
    def _has_suffixed_results(self) -> bool:
        return any(ends_in_result(name) and not is_measure(name) for name in self.results)

    @cached_property
    def has_fractions(self) -> bool:
        """Whether any result is not a whole number."""
        columns = map(self.sheet.by_name.__getitem__, self.results)
        return not all(column.is_whole or column.kind == "text" for column in columns)

    def _as_result(self, column: Column) -> str | None:
        name, several = column.name, len(self.results) > 1
        if self.suggests_averages(column):
            return "holds fractions, so each row may be an average over examples"
        if names.mentions(name, {"status", "state"}) and "success" in map(str.lower, column.sample):
            return "may say only that the call ran, and not that its answer was right"
        if self.value:
            return "may be a prediction's confidence" if self._may_be_confidence(column) else None
        if column.is_empty:
            return "is empty"
        if not column.named:
            return "has no name"
        # A lone "y" is a label, where "x" and "y" are candidates.
        is_label = name == "y" and several and sum(len(each) == 1 for each in self.results) == 1
        if is_label or names.is_not_a_candidate(name):
            return "is named like labels, predictions, ids or details of the run"
        if called(name, names.REMARK | names.STRUCTURE):
            return "is named like a setting, a remark or a summary"
        if names.is_question_name(name) and not self.options.rows:
            return "is named like a question"
        if crosses(column, self._results_key):
            return "may name candidates or reruns"
        if self.options.all_must_pass:
            return None
        if called(name, names.FLAG if several else names.STATUS) or (several and is_measure(name)):
            return "is named like a flag or a measure, not a candidate"
        if self._has_suffixed_results and not ends_in_result(name):
            return "is not named as the other results are"
        if self.options.scale and self.options.scale[1] > 1 >= column.extent[1] and several:
            return "may be a flag"
        return None

    def _may_be_confidence(self, column: Column) -> bool:
        """Say whether a "score" of many values stands beside a classifier's few labels."""
        if not called(column.name, {"score"}) or column.is_whole:
            return False
        labels = (c for c in self.free if called(c.name, names.PREDICTION | {"label", "class"}))
        is_classifier = any(1 < c.distinct <= FEW_VALUES for c in labels)
        return is_classifier and column.distinct > FEW_VALUES

    @cached_property
    def compound(self) -> Compound | None:
        """How to cut an inferred key that also names reruns or candidates."""
        if (
            self.options.id
            or not self.id
            or not has_short_labels(key := self.sheet.by_name[self.id[0]])
        ):
            return None
        return compound(key, questions_differ=self._has_distinct_questions)

    def is_respelled(self, column: Column) -> bool:
        """Say whether a key or an id spells one example in two ways."""
        is_key = column.name in self.id
        return (is_key or self.is_id(column)) and has_respellings(column, is_key=is_key)

    def _as_other(self, column: Column) -> str | None:
        name, is_key = column.name, column.name in self.id
        if is_key and self.compound:
            runs = "candidates" if self.compound.candidate else "the reruns of examples"
            return f"seems to name {runs} too, so that one example would count several times"
        if self.is_respelled(column):
            return "has cells that differ only in case or by .0, and may be one example"
        is_split = called(name, {"split"})
        if is_split and any(text.lower().startswith("train") for text in column.texts.labels):
            return "marks training rows, which void the bound if the candidate was fitted to them"
        if self.suggests_averages(column):
            return "may name candidates, in a table of averages"
        if is_key and self._has_too_few_rows(column):
            return "never repeats, so it does not match the candidates' or the reruns' rows"
        if self.is_id(column):
            fits = is_key or self.follows_the_key(column) or column.distinct == 1
            return None if fits else "disagrees about which rows are one example"
        return self._as_left_out(column)

    def _as_left_out(self, column: Column) -> str | None:
        name, is_key = column.name, column.name in self.id
        in_range = self.is_in_range(column)
        is_flag = in_range and not column.is_empty and names.mentions(name, names.FLAG)
        is_flag |= column.kind == "verdicts" or self._is_another_outcome(column)
        if self.value and self._restates_the_result(column):
            return None
        if is_result_name(name) or ends_in_result(name) or is_flag:
            # Naming one of a candidate's measures settles which is the result.
            is_measured = is_measure(self.options.value_column or "")
            if not (self.options.columns or (is_measured and (is_measure(name) or is_flag))):
                return "may be the real result" + (", or another candidate's" if in_range else "")
            return "may name candidates or reruns" if self._sorts_rows(column) else None
        # A "run" that is named, and not numbered, is as likely a model's.
        if called(name, names.RERUN) and is_numbered(column) and crosses(column, self._results_key):
            return None
        if called(name, names.STRUCTURE):
            if column.distinct == 1 or (is_key and self.options.rows):
                return None
            return "may name candidates or reruns, or weigh the rows"
        excused = names.REMARK | names.DETAIL | (names.GOLD if self.results[1:] else set())
        excused |= names.ANSWER if self.value else set()
        if called(name, excused) or (in_range and self.options.columns):
            return (
                "sorts the rows as an id or a candidate would" if self._sorts_rows(column) else None
            )
        if in_range:
            is_picked = self.options.value_column and not self.options.columns
            hint = " (--pick reports one of several)" if is_picked else ""
            return f"may be the real result, or another candidate's{hint}"
        is_constant = column.distinct == 1
        if not (is_constant or self.follows_the_key(column)):
            if self.options.columns:
                return "repeats, so it may name examples, models or reruns"
            return "may name examples, candidates or reruns, or be the real result"
        if self.value or is_key or (is_counter(column) and not is_constant):
            return None
        if column.kind == "text" and (len(self.results) > 1 or not is_constant):
            if called(name, names.ANSWER) and not self.options.all_must_pass:
                return "is one candidate's answer, so the other columns may be its measures"
            return None
        return "may be the real result"

    def _restates_the_result(self, column: Column) -> bool:
        """Say whether a column of verdicts has "passed" just where the result is 1."""
        result = self.sheet.by_name[self.value[0]]
        is_alike = column.kind == "verdicts" and result.is_whole and result.extent[1] == 1
        return is_alike and np.array_equal(column.numbers == 1, result.numbers == 1)

    def _is_another_outcome(self, column: Column) -> bool:
        """Say whether a "result" has a few values, which do not explain the chosen result."""
        if not (
            self.value and called(column.name, {"result"}) and 1 < column.distinct <= FEW_VALUES
        ):
            return False
        chosen = self.sheet.by_name[self.value[0]]
        return chosen.distinct == 1 or len(column.groups & chosen.groups) > column.distinct

    def follows_the_key(self, column: Column) -> bool:
        """Say whether a column never repeats, or matches the examples one to one."""
        if column.never_repeats:
            return True
        return column.distinct == len(self.key) == len(self.key & column.groups)

    def _sorts_rows(self, column: Column) -> bool:
        """Say whether a column tells an example's rows apart, or may be what reruns share."""
        if crosses(column, self._results_key):
            # The answers of reruns may all differ.
            reruns = (c for c in self.sheet.columns if called(c.name, names.RERUN))
            is_rerun = any(crosses(rerun, self._results_key) for rerun in reruns)
            return not (is_rerun and called(column.name, names.ANSWER))
        if self._has_distinct_questions or column.distinct <= FEW_VALUES:
            return False
        examples = np.bincount(column.groups.of_row[(self.key & column.groups).first_rows])
        is_like_reruns = examples.min() == examples.max() or examples.mean() <= _MOST_RERUNS
        # Examples share a short answer by chance, but hardly a sentence, or only with neighbours.
        is_shared = called(column.name, names.GOLD) and examples.mean() > 1.5
        is_in_blocks = column.groups.changes < column.distinct
        is_shared &= has_sentences(column) or is_in_blocks
        return bool((examples.min() > 1 or is_shared) and is_like_reruns)

    @cached_property
    def _questions(self) -> list[Column]:
        columns = self.sheet.columns
        return [c for c in columns if called(c.name, names.QUESTION) and c.kind == "text"]

    @cached_property
    def _has_distinct_questions(self) -> bool:
        return any(column.distinct == len(self.key) for column in self._questions)

    def refuse_shared_questions(self) -> None:
        """Refuse subtasks that ask the same questions, beyond a few that recur by chance."""
        for column in self._questions if self.by else ():
            asked = len(self.sheet.groups((*self.by, column.name)))
            is_shared = asked >= max(1.25 * column.distinct, len(self.key))
            if is_shared and column.name not in self.options.ignore:
                raise ValueError(
                    f"{self.sheet.source} has the same {column.name!r} in several subtasks, so one "
                    "example would count several times: leave out --by or, if those are different "
                    "examples, pass that column as --ignore"
                )

    def suggests_averages(self, column: Column) -> bool:
        """Say whether a column holds accuracies, or short labels beside fractions."""
        if self.options.rows or self.options.id or self.candidate:
            return False
        if not has_short_labels(column):
            is_mean = called(column.name, {"accuracy", "acc"})
            is_mean |= names.mentions(column.name, {"running", "cumulative", "rolling"})
            return is_mean and column.name in self.results and not column.is_whole
        if is_row_number(column) or column.in_index or self.sheet.header is False:
            is_excused = is_numbered(column) or called(column.name, names.ID - names.ROW)
        else:
            is_excused = called(column.name, names.ID) or names.ends_in_id(column.name)
            is_excused |= column.name not in self.id and called(
                column.name, names.ANSWER | names.REMARK
            )
        return not is_excused and self.has_fractions and column.never_repeats

    def still_tried(self) -> Names:
        """Name the columns that the caller left out although they look like candidates."""
        if self.candidate or self.options.columns or self.options.rows == "candidates":
            return ()
        if len(self.results) == 1 and is_measure(self.results[0]):
            return ()
        return tuple(
            column.name
            for column in self.sheet.columns
            if column.name in self.options.ignore and column.named and self.is_in_range(column)
            if not (column.is_empty or names.is_not_a_candidate(column.name))
            if not called(column.name, names.FLAG | names.REMARK | names.RERUN | names.SUMMARY)
            if ends_in_result(column.name) or not self._has_suffixed_results
        )


def crosses(column: Column, key: Grouping) -> bool:
    """Say whether a few values tell apart the rows of each example, as models or reruns do."""
    rows = len(column.cells)
    return len(key) < rows and 2 * column.distinct <= rows == len(key & column.groups)


def is_row_number(column: Column) -> bool:
    """Say whether a column is named as a row number, or unnamed as a saved index is."""
    is_index = column.in_index or column.name == "column_1" or bool(column.heading)
    return called(column.name, names.ROW) or (is_index and not column.named)


def is_counter(column: Column) -> bool:
    """Say whether a column holds whole numbers with none skipped."""
    return column.is_whole and column.extent[1] - column.extent[0] < column.distinct


def is_numbered(column: Column) -> bool:
    """Say whether cells are numbers, hashes or like "run2", where candidates would have names."""
    stems = {re.sub(r"\d+", "", text) for text in column.sample}
    return len(stems) <= 1 or all(map(_HASH.fullmatch, column.sample))


def has_sentences(column: Column) -> bool:
    """Say whether a column holds text that is longer than names."""
    return column.kind == "text" and not has_short_labels(column)


def has_short_labels(column: Column) -> bool:
    """Say whether a column holds names rather than sentences."""
    sample = column.sample if column.kind == "text" else []
    return 2 * sum(len(text.split(maxsplit=3)) < 4 for text in sample) > len(sample)

"""The doubts about a layout, and the options that would settle them, the likeliest first.

Nothing here can let a table pass, so it is free to guess.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import eq
from typing import Any

import numpy as np

from iclbound._support.measures import is_measure, names_a_harm, rewards_higher
from iclbound.readers import names
from iclbound.readers.derived import meaning, with_derived
from iclbound.readers.doubt import Answer, Doubt
from iclbound.readers.layout import (
    FEW_VALUES,
    Names,
    Roles,
    crosses,
    has_sentences,
    has_short_labels,
    is_counter,
    is_numbered,
    is_row_number,
)
from iclbound.readers.names import called, ends_in_result, mentions
from iclbound.readers.sheet import Column
from iclbound.readers.wording import counted, listed, quoted

_MOST_ALIKE = 6
_NO_GRADES = names.ANSWER | names.STRUCTURE | names.REMARK
_NO_PREDICTIONS = names.ID | names.GOLD | names.DETAIL | names.FLAG | names.STRUCTURE | {"score"}
_PROMPTS = names.QUESTION | {"prompt", "messages", "conversation"}
_OUTCOMES = {"succeeded", "successful", "success", "ok", "right", "win", "won"}
_SUBTASKS = names.REMARK | {"task", "subtask", "dataset"}
_OPTIONS_ON_ROWS = ("rows", "id", "candidate_column")
_GRADED_ROWS = 500
_MOST_GRADED = 50
_AVERAGES = (
    "Averages cannot be certified: give a file with a row for each example, or pass "
    "--rows examples if this is one."
)
_COUNTS = names.DETAIL | {"count", "calls", "retries", "attempts", "length"}
_SCALES = [(0, 1), (1, 5), (0, 5), (1, 10), (0, 10), (0, 100), (-1, 1)]


def doubt_about(roles: Roles) -> Doubt:
    """List every doubt with some of the column's values, or say why no reading would be right."""
    sheet, guesses, alike = roles.sheet, _Guesses(roles), defaultdict(list)
    if reason := guesses.why_no_results():
        return Doubt(f"{sheet.source} seems to hold no result for each example. {reason}")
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
    if roles.may_be_transposed:
        lines.append("each example has more results than there are examples")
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


def _unlikely_outcome(name: str) -> tuple[bool, bool]:
    """Sort the names of one answer's measures, the likeliest result first."""
    return not mentions(name, _OUTCOMES), rewards_higher(name) is None and not names_a_harm(name)


def _one_direction(results: Names) -> Names:
    """Leave out the likes of "both_wrong" beside "old_correct", as no --values suits both."""
    directions = [higher for higher in map(rewards_higher, results) if higher is not None]
    return tuple(name for name in results if rewards_higher(name) in (None, *directions[:1]))


def _is_setting(column: Column) -> bool:
    """Say whether a column's name or its cells are those of models or settings."""
    has_models = has_short_labels(column) and any(map(names.names_a_model, column.sample))
    return called(column.name, names.SETTING) or (has_models and not called(column.name, names.ID))


def _may_be_grades(column: Column) -> bool:
    return 1 < column.distinct <= FEW_VALUES and not called(column.name, _NO_GRADES)


def _holds_objects(column: Column, brackets: str = "[{") -> bool:
    return bool(column.sample) and all(text[0] in brackets for text in column.sample)


def _may_be_shared(column: Column) -> bool:
    """Say whether cells repeat too often for chance, or are sentences."""
    return has_sentences(column) or 3 * column.distinct <= 2 * len(column.cells)


def _agreement(answers: Column, gold: Column) -> tuple[float, float]:
    """Return how often the first rows of two columns agree, and how often they would by chance."""
    said, truths = ([*map(meaning, islice(c.texts, _GRADED_ROWS))] for c in (answers, gold))
    counts = Counter(truths)
    by_chance = sum(counts[answer] for answer in said) / len(said)
    return sum(map(eq, said, truths)) / len(said), by_chance / len(said)


class _Guesses:
    """What the doubtful columns probably are."""

    def __init__(self, roles: Roles) -> None:
        self.roles, self.options, self.rows = roles, roles.options, roles.rows
        self.column = roles.sheet.by_name
        filled = tuple(n for n in roles.results if not self.column[n].is_empty)
        plausible = tuple(n for n in filled if not names.is_not_a_candidate(n))
        likely = tuple(n for n in plausible if not called(n, names.STRUCTURE))
        sure = tuple(n for n in filled if n not in roles.doubts or ends_in_result(n))
        self.results = sure or likely or plausible or filled or roles.results
        self.others = [self.column[name] for name in roles.doubts if name not in self.results]
        self.labels = [
            column
            for column in (*map(self.column.__getitem__, roles.id), *self.others)
            if has_short_labels(column) and column.never_repeats
        ]
        # A "top_score" may be a retriever's, where a "gpt4_correct" is a grade.
        grades = (n for n in filled if is_measure(n) or rewards_higher(n) is not None)
        self.has_named_result = any(ends_in_result(n) and n not in roles.doubts for n in grades)

    def why_no_results(self) -> str | None:
        """Say what the table holds instead, where no option has claimed otherwise."""
        options, roles = self.options, self.roles
        if options.value_column or options.columns or options.keep or options.rows or self._graded:
            return None
        counts = [c for c in roles.free if names.counts_examples(c.name) and c.extent[1] > 1]
        has_verdicts = bool(roles.results) and not roles.has_fractions
        has_questions = any(called(c.name, names.QUESTION) for c in roles.free if c.kind == "text")
        signs = [f"{quoted(c.name)} names what was run" for c in self._averaged if _is_setting(c)]
        if not (has_verdicts or has_questions or options.id):
            signs += [f"{quoted(c.name)} counts examples" for c in counts if c.is_whole]
            steps = (name for name in roles.id if called(name, {"epoch", "step"}))
            signs += [f"{quoted(name)} counts steps of training" for name in steps]
        signs += ["it has one row"] if self.rows == 1 and self._averaged else []
        if signs and not any(map(names.is_question_name, self.results)):
            return f"Its rows look like averages, as {signs[0]}.\n{_AVERAGES}"
        columns = map(self.column.__getitem__, self.results)
        if self._rated or not all(c.is_empty or self._only_describes_the_run(c) for c in columns):
            return None
        if empty := [name for name in roles.results if self.column[name].is_empty]:
            return f"{quoted(empty[0])} is empty: fill it with numbers first."
        if packed := [column.name for column in roles.free if _holds_objects(column, "{")]:
            return f"If it lies inside {quoted(packed[0])}, give it a column of its own."
        is_graded = any(ends_in_result(column.name) for column in self.others)
        if not is_graded and (answers := self._answers):
            return (
                f"No column says whether {quoted(answers[0])} was right: grade the answers first, "
                "or name the column of results with --value-column."
            )
        return None

    def _only_describes_the_run(self, column: Column) -> bool:
        is_rare_error = column.name == "error" and np.nanmean(column.numbers) < 0.1
        is_detail = called(column.name, names.STATUS | names.DETAIL | names.CONFIDENCE)
        return bool(is_detail or is_rare_error)

    @cached_property
    def _answers(self) -> list[str]:
        """Name the columns that hold a model's answers."""
        words = names.PREDICTION | {"response", "output", "completion", "answer", "reply"}
        texts = (column.name for column in self.roles.free if column.kind == "text")
        return [name for name in texts if mentions(name, words) and not mentions(name, names.GOLD)]

    def _may_be_ungraded(self) -> bool:
        """Say whether answers or confidences stand beside flags, none named as a result."""
        has_answers = any(mentions(c.name, names.CONFIDENCE | {"answer"}) for c in self.others)
        has_fractions = not all(self.column[name].is_whole for name in self.results)
        return has_answers and not (has_fractions or any(map(ends_in_result, self.column)))

    def advice(self) -> Iterator[str]:
        """Yield the remedies that no command can carry out."""
        roles, options = self.roles, self.options
        is_named = any(not roles.is_id(column) for column in self.labels)
        if options.columns:
            if len(roles.key) < self.rows:
                yield "This method takes one row for each example: save one run's rows alone."
        elif self._graded:
            yield 'If a column holds predictions, "A equals B" grades it against the right answers.'
            return
        elif any(map(names.is_not_a_candidate, self.results)) or self._may_be_ungraded():
            yield "A result must say whether the answer was right: if no column does, add one."
        if self._averaged or (is_named and not roles.results):
            yield _AVERAGES
        is_beside_flag = self._is_status(self.results) and not options.columns
        unusable = [
            column.name
            for column in map(self.column.__getitem__, roles.doubts)
            if column.is_empty or not _scale_of([column])
            if ends_in_result(column.name) or (is_beside_flag and _may_be_grades(column))
        ]
        if unusable:
            either = " or ".join(map(quoted, unusable[:3]))
            yield f"If the result is {either}, fill it with numbers first."
        if any(self.column[name].in_index and not self.column[name].named for name in roles.doubts):
            yield "If pandas.concat repeated the index, call reset_index(drop=True) first."

    @cached_property
    def _graded(self) -> tuple[Names, bool] | None:
        """Return phrases that grade predictions, and whether those beat chance clearly."""
        if self.has_named_result or self.options.value_column or self.options.columns:
            return None
        free = [
            column for column in self.roles.free if not (column.is_empty or column.distinct < 2)
        ]
        golds = [c for c in free if mentions(c.name, names.GOLD) or c.name in ("y", "answer")]
        golds = [c for c in golds if not mentions(c.name, names.PREDICTION | {"model"})]
        if not golds:
            return None
        gold = min(golds, key=lambda column: not called(column.name, names.GOLD))
        others = [c for c in free if c is not gold and not called(c.name, _NO_PREDICTIONS)]
        rates = {column.name: _agreement(column, gold) for column in others[:_MOST_GRADED]}
        alike = [name for name, (agreed, _) in rates.items() if agreed > 0.1]
        named = [name for name in alike if mentions(name, names.PREDICTION)]
        is_clear = bool(named) or any(rates[n][0] > rates[n][1] + 0.15 for n in alike)
        phrases = tuple(f"{name} equals {gold.name}" for name in named or alike)
        return (phrases, is_clear) if phrases else None

    @cached_property
    def _averaged(self) -> list[Column]:
        """Return the columns that suggest a table of averages."""
        return list(filter(self.roles.suggests_averages, self.roles.free))

    def answers(self) -> Iterator[Answer]:
        """Yield options that leave no doubt."""
        # A method that takes named columns has neither candidates nor reruns.
        barred = {"candidate_column", "rerun_column"} if self.options.columns else set()
        drafts = (draft for draft in self._drafts() if barred.isdisjoint(draft[1]))
        yield from filter(None, (self._completed(*draft) for draft in drafts))

    def _drafts(self) -> Iterator[tuple[Names, dict[str, Any]]]:
        """Yield the results and the options that say what the rows are."""
        choices = [(_one_direction(results), scale) for results, scale in self._results()]
        transposed = self._transposed()
        if self._graded:
            phrases, is_clear = self._graded
            choices = [c for c in choices if not any(map(names.is_not_a_candidate, c[0]))]
            choices.insert(0 if is_clear else 1, (phrases, {}))
        if (
            transposed
            and (self.labels or self.roles.may_be_transposed)
            and self._looks_transposed()
        ):
            yield transposed
        for results, scale in choices[:1]:
            yield from ((results, scale | rows) for rows in list(self._rows(results))[:3])
        for results, scale in choices[1:]:
            yield results, scale | next(self._rows(results))
        if transposed and (self.roles.may_be_transposed or self._averaged):
            yield transposed

    def _transposed(self) -> tuple[Names, dict[str, Any]] | None:
        """Take each row for a candidate, if that could be."""
        roles = self.roles
        if self.options.rows or self.options.columns or not roles.results[1:]:
            return None
        results = tuple(n for n in roles.results if not called(n, names.SUMMARY))
        id = {"id": self.labels[0].name} if self.labels and not self.options.id else {}
        return results, {"rows": "candidates", **id}

    def _looks_transposed(self) -> bool:
        roles = self.roles
        if any(map(names.is_question_name, roles.results)):
            return True
        if any(called(column.name, names.SETTING) for column in self.labels):
            return True
        is_keyed = any(called(name, names.ID - names.ROW) for name in roles.id)
        return roles.may_be_transposed and bool(self.labels) and not is_keyed

    @cached_property
    def _rated(self) -> list[Column]:
        """The columns that may be results on another scale, the likeliest first."""
        rated = [
            column
            for column in self.others
            if not (self.options.scale or self.roles.is_id(column))
            if not (column.is_empty or called(column.name, _NO_GRADES))
            if ends_in_result(column.name)
            or (column.distinct > 1 and not mentions(column.name, _COUNTS))
            if _scale_of([column]) not in (None, (0, 1)) and not names.ends_in_id(column.name)
            if not (is_counter(column) and column.distinct > FEW_VALUES + 1 and column.groups.even)
        ]
        return sorted(rated, key=lambda column: not ends_in_result(column.name))

    def _results(self) -> Iterator[tuple[Names, dict[str, Any]]]:
        """Yield the columns that may be the results, with the scale that they need."""
        roles, results, rated = self.roles, self.results, self._rated
        if self.options.value_column or self.options.columns:
            yield results, {}
            return
        # Where a column names the candidates, the other columns are their measures.
        is_long = any(_is_setting(c) and crosses(c, roles.key) for c in self.others)
        together = [rated] if rated and not (results or is_long) else []
        scaled: list[tuple[Names, dict[str, Any]]] = [
            (tuple(column.name for column in some), {"scale": _scale_of(some)})
            for some in together + [[column] for column in rated[:2]]
        ]
        is_named = bool(rated) and ends_in_result(rated[0].name)
        if is_named and is_measure(rated[0].name) and together:
            scaled.pop(0)
        if not results or (not roles.value and (is_named or self._is_status(results))):
            yield from scaled
        # Several results beside one answer are its measures, not candidates.
        has_one_answer = not roles.doubts.keys().isdisjoint(self._answers)
        measures = sorted(results, key=_unlikely_outcome)[:3]
        measures = measures if results[1:] and (is_long or has_one_answer) else []
        if results:
            yield from (((name,), {}) for name in measures[:1])
            yield results, {}
            yield from (((name,), {}) for name in measures[1:])
        units = [c.name for c in self.others if roles.is_in_range(c) and not c.is_empty]
        units = [name for name in units if not mentions(name, _COUNTS)]
        every = tuple(name for name in self.column if name in {*results, *units})
        if every and (units or not roles.doubts.keys().isdisjoint(roles.results)):
            yield every, {}
            yield from (((name,), {}) for name in every[:3])
        yield from scaled

    def _is_status(self, results: Names) -> bool:
        """Say whether the only result is named like a flag, or is nearly always the same."""
        if len(results) != 1 or (column := self.column[results[0]]).is_empty:
            return False
        is_one_sided = not 0.1 < np.nanmean(column.numbers) < 0.9
        return called(column.name, names.FLAG) or (is_one_sided and not ends_in_result(column.name))

    def _rows(self, results: Names) -> Iterator[dict[str, Any]]:
        """Yield options that say which rows are one example, and whose results they are."""
        roles, options = self.roles, self.options
        if roles.compound:
            example, candidate = roles.compound
            yield {"id": example} | ({"candidate_column": candidate} if candidate else {})
        respelled = [name for name in roles.doubts if roles.is_respelled(self.column[name])]
        yield from ({"id": f"{name} in any spelling"} for name in respelled[:1] if not options.id)
        if roles.compound or set(respelled) & set(roles.id):
            yield {"id": roles.id[0]}
            return
        others = [column for column in self.others if column.name not in results]
        shared = [] if options.id or len(roles.key) < self.rows else self._shared(others)
        likely = [column for column in shared if self._names_examples(column)]
        id = {"id": likely[0].name} if likely else {}
        key = likely[0].groups if likely else roles.key
        few = [c for c in others if c not in likely[:1] and 1 < c.distinct <= self.rows / 2]
        if len(key) < self.rows:
            within = key & roles.sheet.groups(roles.candidate) if roles.candidate else key
            splitting = [c for c in few if len(within & c.groups) > len(within)]
            splitting = [column for column in splitting if all(column.texts.labels)]
            splitting.sort(
                key=lambda c: (not called(c.name, names.SETTING), not crosses(c, within))
            )
            owners = [c.name for c in splitting if crosses(c, within) or _is_setting(c)]
            owners = [name for name in owners if not self._is_rerun(self.column[name])]
            is_subtask = bool(owners) and called(owners[0], _SUBTASKS)
            if is_subtask and not _is_setting(self.column[owners[0]]):
                yield id | {"id": ",".join((owners[0], *id.values(), *(() if id else roles.id)))}
            if owners and len(results) == 1:
                yield id | {"candidate_column": ",".join((*roles.candidate, *owners))}
            yield id
            if splitting and len(results) == 1:
                yield id | {"candidate_column": ",".join((*roles.candidate, splitting[0].name))}
        else:
            # With no id to go by, equal blocks or cycles of rows are matched by their order.
            regular = [c for c in few if self._is_in_blocks_or_cycles(c) and not options.id]
            for column in regular[:1]:
                if called(column.name, names.REMARK | names.ANSWER) or ends_in_result(column.name):
                    continue
                if self._is_rerun(column) or len(results) > 1:
                    yield {"rerun_column": column.name}
                elif not roles.candidate:
                    yield {"candidate_column": column.name}
        yield {}
        ids = [c for c in shared if not called(c.name, names.ANSWER - names.GOLD)]
        ids = [c for c in ids if self._is_named_id(c) or _may_be_shared(c)]
        yield from ({"id": column.name} for column in ids[:1])

    def _is_in_blocks_or_cycles(self, column: Column) -> bool:
        """Say whether a column's values come in equal blocks or cycles, and are no outcome."""
        groups = column.groups
        is_named = called(column.name, names.SETTING | names.RERUN)
        is_regular = groups.changes in (len(groups) - 1, self.rows - 1) and self.rows > FEW_VALUES
        return groups.even and (is_named or is_regular)

    def _shared(self, others: Sequence[Column]) -> list[Column]:
        """Return the columns whose values may be what the reruns of an example share."""
        shared = [
            column
            for column in others
            if (column.kind == "text" or column.is_whole) and 1 < column.distinct < self.rows
            if column.distinct > min(FEW_VALUES, self.rows**0.5) or self._is_named_id(column)
            if all(column.texts.labels)
            if column.groups.even or mentions(column.name, _PROMPTS) or not _holds_objects(column)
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
        is_text = has_sentences(column)
        is_text &= not mentions(column.name, {"detail", "notes", "reason"})
        is_text &= column.name not in self._answers
        is_regular = column.groups.even and not called(column.name, names.REMARK | names.STRUCTURE)
        is_in_blocks = called(column.name, names.GOLD) and column.groups.changes < column.distinct
        return self._is_named_id(column) or is_text or is_regular or is_in_blocks

    def _is_rerun(self, column: Column) -> bool:
        is_counted = is_counter(column) and column.extent[0] in (0, 1)
        is_named = called(column.name, names.RERUN) and is_numbered(column)
        return is_named or (is_counted and not _is_setting(column))

    def _completed(self, results: Names, draft: dict[str, Any]) -> Answer | None:
        """Declare these results, and leave out whatever else would still be in doubt."""
        answer: dict[str, Any] = {**draft, "keep": (), "ignore": ()}
        if (self._averaged or self.roles.may_be_transposed) and draft.keys().isdisjoint(
            _OPTIONS_ON_ROWS
        ):
            answer["rows"] = "examples"
        if len(results) == 1 and not (self.options.keep or self.options.columns):
            is_contested = any(
                is_measure(c.name) or mentions(c.name, names.FLAG) for c in self.others
            )
            if results != self.roles.results or is_contested:
                answer["value_column"] = results[0]
        for _ in range(4):
            try:
                options = self.options.amended(answer)
                roles = Roles(with_derived(self.roles.sheet, options), options)
            except ValueError:
                return None
            found, wanted = set(roles.results), set(results)
            keep = [n for n in results if n in roles.doubts or n not in found]
            # One named as the result hides the other candidates until it is kept.
            is_hiding = results[1:] and roles.value and keep and roles.value[0] in wanted
            keep = list(roles.value) if is_hiding else keep
            ignore = [
                n for n in self.column if n not in wanted and (n in roles.doubts or n in found)
            ]
            if keep:
                answer["keep"] += tuple(keep)
            elif ignore:
                answer["ignore"] += tuple(ignore)
            else:
                return answer | ({"rows": "examples"} if roles.may_be_transposed else {})
        return None

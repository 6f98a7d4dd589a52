"""From columns and their layout to a results table. Nothing is inferred here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from iclbound._support.measures import is_measure, rewards_higher
from iclbound.readers import names
from iclbound.readers.doubt import Doubt
from iclbound.readers.joining import pivot
from iclbound.readers.layout import Layout, Names, is_row_number
from iclbound.readers.options import Options
from iclbound.readers.sheet import Column, Numbers, Sheet
from iclbound.readers.spelling import cell_value, doubtful_thousands
from iclbound.readers.summaries import refuse_other_summaries
from iclbound.readers.texts import Texts, turns
from iclbound.readers.wording import counted, listed, quoted
from iclbound.table import Table


def table_of(sheet: Sheet, layout: Layout, options: Options) -> Table:
    """Return the table, refusing any cell or row that cannot be counted."""
    for name in (*layout.id, *layout.results, *layout.candidate):
        sheet.find("the layout", name)
    results = [sheet.by_name[name] for name in layout.results]
    verdicts = [column.name for column in results if column.kind == "verdicts"]
    kinds = {name.strip(): kind for name, kind in (options.columns or {}).items()}
    verdicts = [name for name in verdicts if kinds.get(name) != "labels"]
    if verdicts and ((len(verdicts) < len(results) and not kinds) or options.scale):
        raise ValueError(
            f"{sheet.source} has words in {listed(verdicts)}, where other columns or --scale call "
            "for numbers; write all results one way, or leave some columns out with --ignore"
        )
    by = sheet.find("--by", options.by)
    runs = layout.candidate + sheet.find("--rerun-column", options.rerun_column)
    ids = _ids(sheet, layout.id, by, runs)
    results, labels = _numbered_labels(results, kinds)
    cells = _cells(sheet, results, kinds, options)
    refuse_other_summaries(sheet, ids or Texts.of([]), results)
    subtasks = _labels(sheet, by, "subtask").as_tuple() if by else None

    notes, assumptions = list(sheet.notes), []
    if runs and not layout.id:
        assumptions.append(f"Each {listed(runs)} has the same examples in the same order.")
    if sheet.blank_lines and not layout.id and _blank_rows_fail(sheet, options, by + runs):
        places = np.searchsorted(sheet.lines, sheet.blank_lines)
        cells = np.insert(cells.astype(float), places, np.nan, axis=0)
    elif sheet.blank_lines:
        notes.append(f"Skipped {counted(len(sheet.blank_lines), 'blank row')} in {sheet.source}.")
        if not layout.id:
            assumptions.append(
                f"No blank row in {sheet.source} is an example whose results were lost."
            )

    if layout.candidate and ids:
        owners = _labels(sheet, layout.candidate, "candidate")
        table = pivot(owners, ids, cells[:, 0], sheet.source, options.missing)
        if subtasks:
            subtask_of = dict(zip(ids, subtasks, strict=True))
            subtasks = tuple(subtask_of[id] for id in table.ids or ())
    elif options.rows == "candidates":
        if ids and len(ids.groups) < len(ids):
            raise ValueError(f"{sheet.source} names a candidate in several rows: give each one row")
        numbered_rows = (f"row_{row + 1}" for row in range(len(cells)))
        table = Table(tuple(ids or numbered_rows), cells.T, layout.results)
    else:
        descriptions = (
            _descriptions(sheet, layout, options) if len(cells) == len(sheet.lines) else {}
        )
        row_ids = ids.as_tuple() if ids else None
        table = Table(layout.results, cells, row_ids, descriptions=descriptions)
    empty = np.count_nonzero(np.isnan(table.cells), axis=0) if options.missing == "fail" else ()
    gaps = {
        name: int(count)
        for name, count in zip(table.names, empty, strict=False)
        if count and kinds.get(name) != "results or blank"
    }
    measured = () if verdicts else layout.results
    return replace(
        table,
        values="correct" if verdicts else None,
        failures_filled=sum(gaps.values()),
        incomplete=tuple(gaps),
        notes=tuple(notes),
        assumptions=tuple(assumptions),
        measures=tuple(m for m in measured if is_measure(m) or rewards_higher(m) is not None),
        scale=options.scale,
        subtasks=subtasks,
        labels=labels,
    )


def _labels(sheet: Sheet, columns: Sequence[str], meaning: str) -> Texts:
    """Return each row's label, which several columns give as "a/b"."""
    parts = [sheet.by_name[name].texts for name in columns]
    for name, texts in zip(columns, parts, strict=True):
        if not all(texts.labels):
            raise ValueError(
                f"{sheet.place(list(texts).index(''))}, column {quoted(name)} is empty, so the row "
                f"names no {meaning}; fill it in, or delete the row if it is a summary or a note"
            )
    return reduce(_slashed, parts)


def _slashed(first: Texts, second: Texts) -> Texts:
    return first.joined(second, "{}/{}".format)


def _ids(sheet: Sheet, id: Names, by: Names, runs: Names) -> Texts | None:
    """Name each row's example: by its id, or else by its place among its run's rows."""
    if id:
        return _labels(sheet, list(dict.fromkeys(by + id)), "example")
    if not runs:
        return None
    if not sheet.groups(runs).even:
        raise ValueError(
            f"{sheet.source} has no id, and unequal numbers of rows for each {listed(runs)}; say "
            "which column names the example, with --id"
        )
    places = Texts.of_numbers(turns(sheet.groups(by + runs).of_row) + 1)
    return _slashed(_labels(sheet, by, "subtask"), places) if by else places


def _numbered_labels(
    columns: list[Column], kinds: Mapping[str, str]
) -> tuple[list[Column], tuple[str, ...]]:
    """Replace each label by its position among the labels of all the columns."""
    texts = {column: column.texts for column in columns if kinds.get(column.name) == "labels"}
    labels = tuple(sorted(set().union(*(each.labels for each in texts.values())) - {""}))
    position = {"": np.nan} | {label: at for at, label in enumerate(labels)}
    return [
        replace(c, cells=np.array([position[text] for text in texts[c]], float))
        if c in texts
        else c
        for c in columns
    ], labels


def _cells(
    sheet: Sheet, columns: list[Column], kinds: Mapping[str, str], options: Options
) -> Numbers:
    """Return the results side by side, with NaN for those that count as failures."""
    low, high = options.scale or (0, 1)
    for column in columns:
        if kinds.get(column.name) == "numbers" or max(-low, high) >= 1000:
            _refuse_thousands(sheet, column)
    are_booleans = all(column.numbers.dtype == np.uint8 for column in columns)
    cells = np.array([column.numbers for column in columns], np.uint8 if are_booleans else float).T
    if cells.min() >= low and cells.max() <= high:
        return cells
    for column in columns:
        bad = (column.numbers < low) | (column.numbers > high)
        bad = np.isinf(column.numbers) if kinds.get(column.name) in ("numbers", "labels") else bad
        if bad.any():
            raise _bad_cell(sheet, column, int(bad.argmax()), f"[{low:g}, {high:g}]")
    empty = np.isnan(cells) & [kinds.get(c.name) != "results or blank" for c in columns]
    if options.missing == "refuse" and empty.any():
        row, at = np.argwhere(empty)[0]
        raise Doubt(
            f"{sheet.place(row)}, column {quoted(columns[at].name)} is empty "
            f"({counted(int(empty.sum()), 'empty cell')} in all); leaving examples out would "
            "void the bound, so fill it in or count it as a failure with --missing fail",
            [{"missing": "fail"}],
        )
    return cells


def _refuse_thousands(sheet: Sheet, column: Column) -> None:
    """Where numbers may pass a thousand, "1,055" must not be taken for a little over 1."""
    if not column.is_typed and (text := doubtful_thousands(column.texts.labels)):
        row = list(column.texts).index(text)
        raise ValueError(
            f"{sheet.place(row)}, column {quoted(column.name)}: {quoted(text)} may be "
            f"{text[:-4]}{text[-3:]} or {text[:-4]}.{text[-3:]}; save the column without thousands "
            "separators or, if these are decimals, with a decimal point in every number"
        )


def _bad_cell(sheet: Sheet, column: Column, row: int, scale: str) -> ValueError:
    text, numbers = column.text(row), column.numbers
    problem, advice = f"is outside {scale}", "correct it, or give the range with --scale LOW HIGH"
    if cell_value(text) is None or column.kind != "numbers":
        problem = "is not a result"
        advice = "correct it, empty it and pass --missing fail, or leave its column out (--ignore)"
    if text == column.name:
        advice = "the header is repeated here, so delete the row"
    elif row == len(numbers) - 1 and numbers[row] == np.nansum(numbers[:row]):
        advice = "it is the total of the rows above, so delete the row"
    place = f"{sheet.place(row)}, column {quoted(column.name)}"
    return ValueError(f"{place}: {quoted(text)} {problem}; {advice}")


def _blank_rows_fail(sheet: Sheet, options: Options, needed: tuple[str, ...]) -> bool:
    """Say whether blank rows count as failed examples, in a table that has no ids to tell."""
    if options.skip_blank_rows:
        return False
    if options.missing == "fail" and not needed:
        return True
    raise Doubt(
        f"{sheet.source}, {sheet.unit} {sheet.blank_lines[0]} is blank "
        f"({counted(len(sheet.blank_lines), 'blank row')} in all), and no id shows whether it is "
        "an example whose results were lost; count such rows as failures with --missing fail, or "
        "pass --skip-blank-rows if they are only spacing",
        [{"missing": "fail"}, {"skip_blank_rows": True}],
    )


def _descriptions(sheet: Sheet, layout: Layout, options: Options) -> dict[str, Texts]:
    """Return the columns that another table of the same examples should agree with."""
    used = {*layout.id, *layout.results, *options.ignore}
    return {
        column.name: column.texts
        for column in sheet.columns
        if column.name not in used and not is_row_number(column)
        if names.describes_example(column.name)
        or (column.kind == "text" and len(set(column.sample)) == len(column.sample))
    }

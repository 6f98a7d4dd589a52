"""From files, logs or a table in memory to one results table."""

import gc
import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from iclbound.readers import logs
from iclbound.readers.building import table_of
from iclbound.readers.combining import check_same_examples, combined
from iclbound.readers.derived import with_derived
from iclbound.readers.doubt import Doubt
from iclbound.readers.files import File
from iclbound.readers.layout import Layout, Roles
from iclbound.readers.logs import Log
from iclbound.readers.objects import object_sheet
from iclbound.readers.options import Options
from iclbound.readers.question import asked
from iclbound.readers.reducing import reduced
from iclbound.readers.sheet import Sheet
from iclbound.readers.source import Source
from iclbound.readers.suggestions import doubt_about
from iclbound.readers.summaries import closing_rows
from iclbound.readers.wording import counted, listed, quoted
from iclbound.table import Table


class InMemory:
    """A table that the caller holds, with the methods of a `File`."""

    path, is_workbook = None, False

    def __init__(self, data: Any) -> None:
        self.data = data

    def is_judged_export(self, options: Options) -> bool:
        return False

    def sheet(self, header: bool | None, title: str | None, query: str | None = None) -> Sheet:
        return self._sheet

    @cached_property
    def _sheet(self) -> Sheet:
        return object_sheet(self.data)


Input = File | InMemory | Log


class Part(NamedTuple):
    """One input's table, with its layout and its sheet unless it is a log's."""

    table: Table
    layout: Layout | None = None
    sheet: Sheet | None = None


def opened(sources: Sequence[Any], options: Options) -> list[Input]:
    """Open each file, and each log in a folder."""
    inputs: list[Input] = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            inputs.append(logs.recognised(None, source) or InMemory(source))
        elif os.path.isdir(source):
            files = (_opened_file(path, options) for path in logs.files_in(Path(source)))
            found = [file for file in files if isinstance(file, Log)]
            if not found:
                raise ValueError(f"the folder {source} holds no logs: give each table as a file")
            inputs += found
        else:
            inputs.append(_opened_file(Path(source), options))
    return inputs


def _opened_file(path: Path, options: Options) -> File | Log:
    """A log does not keep its file's bytes, which for several runs come to gigabytes."""
    if archive := logs.recognised(path):
        return archive
    file = File(Source.at(path))
    return file.log(options) or file


def read(sources: Sequence[Any], options: Options) -> Table:
    """Read the sources as one table, or ask one question."""
    # Parsed JSON has no cycles, and searching it for them would take 40% of the time. A table in
    # memory may be an iterator that runs the caller's code, which needs the collector.
    if not (gc.isenabled() and all(isinstance(source, str | os.PathLike) for source in sources)):
        return _read(sources, options)
    gc.disable()
    try:
        return _read(sources, options)
    finally:
        gc.enable()


def _read(sources: Sequence[Any], options: Options) -> Table:
    inputs = opened(sources, options)

    def attempt(options: Options) -> Table:
        _refuse_unusable(inputs, options)
        if all(isinstance(each, Log) for each in inputs):
            return finished([log_part(inputs, options)], inputs, options)
        parts = [
            log_part([each], options) if isinstance(each, Log) else _inferred(each, options)
            for each in inputs
        ]
        _check_names(parts, options)
        check_same_examples([part.table for part in parts], [str(each.path) for each in inputs])
        return finished(parts, inputs, options)

    def call(options: Options) -> str:
        keywords = [f"{name}={value!r}" for name, value in options.given().items()]
        if isinstance(inputs[0], InMemory):
            return f"iclbound.readers.table_from_frame({', '.join(['data', *keywords])})"
        paths = [repr(os.fspath(s)) if isinstance(s, str | os.PathLike) else "log" for s in sources]
        return f"iclbound.read_table({', '.join(paths + keywords)})"

    try:
        return attempt(options)
    except Doubt as doubt:
        raise asked(doubt, options, attempt, call) from None


def _refuse_unusable(inputs: Sequence[Input], options: Options) -> None:
    tables = [each for each in inputs if not isinstance(each, Log)]
    formats = {each.source.format for each in tables if isinstance(each, File)}
    what = str(inputs[0].path or "the table")
    if not tables:
        options.refuse(options.for_tables(), f"{what} is a log, which has its own layout")
    if len(tables) == len(inputs):
        reason = f"it is for logs; choose a column of {what} with --value-column"
        options.refuse(["metric"], reason)
        if "csv" not in formats:
            options.refuse(["ignore_declarations"], f"{what} is not a log")
    if not any(each.is_workbook for each in tables):
        options.refuse(["sheet"], f"{what} is not a workbook")
    if not formats & {"csv", "zip"}:
        options.refuse(["header", "skip_blank_rows"], f"{what} is neither CSV nor a workbook")
    if "json" not in formats:
        options.refuse(["query"], f"{what} is not a JSON file")
    if options.rows == "candidates":
        others = ["candidate_column", "rerun_column", "value_column", "by"]
        options.refuse(others, "with --rows candidates, each column is an example")
    if options.columns and len(inputs) > 1:
        raise ValueError("named columns are read from one table: give one file")


def log_part(inputs: Sequence[Input], options: Options) -> Part:
    """Read logs, which declare their own layout."""
    return Part(logs.read_logs([each for each in inputs if isinstance(each, Log)], options))


def _inferred(source: File | InMemory, options: Options) -> Part:
    is_judged = source.is_judged_export(options)
    whole = source.sheet(options.header, options.sheet, options.query)
    if whole.fault or not whole.lines:
        raise whole.fault or ValueError(f"{whole.source} has no examples")
    whole = with_derived(whole, options)
    summary_rows = closing_rows(whole, options.scale or (0, 1))
    roles = Roles(whole.without_last(summary_rows), options)
    roles.refuse_shared_questions()
    if roles.doubts or roles.may_be_transposed or not roles.results:
        raise doubt_about(roles)
    if roles.candidate and len(roles.results) > 1:
        raise Doubt(
            f"{whole.source} has results in {listed(roles.results)}: choose with --value-column",
            [{"value_column": name} for name in roles.results],
        )
    layout = Layout(
        roles.id, roles.results, roles.candidate, whole.header, whole.title, summary_rows
    )
    table = table_of(roles.sheet, layout, options)
    return Part(replace(table, ignored=roles.still_tried(), judged=is_judged), layout, whole)


def _check_names(parts: Sequence[Part], options: Options) -> None:
    known = [name for part in parts if part.sheet for name in part.sheet.by_name]
    for option, given in (("--ignore", options.ignore), ("--keep", options.keep)):
        for name in set(given).difference(known, *(part.table.ignored for part in parts)):
            columns = listed(dict.fromkeys(known))
            raise ValueError(f"{option}: there is no column {quoted(name)}; there are {columns}")


def finished(parts: Sequence[Part], inputs: Sequence[Input], options: Options) -> Table:
    """Join the parts, say how they were read, and write out failures if the worst is known."""
    tables = [
        reduced(table, options.reduce, options.values) if options.reduce and layout else table
        for table, layout, _ in parts
    ]
    paths = [each.path or Path(f"log_{at}") for at, each in enumerate(inputs, start=1)]
    table = combined(tables, paths, options.missing)
    notes = [_first_line(table, parts, options), *table.notes]
    if table.failures_filled:
        results = counted(table.failures_filled, "missing, errored or unscored result")
        notes.append(f"Counted {results} as failed.")
    if table.ignored:
        notes.append(
            "Left out, but counted among those tried unless --tried says otherwise: "
            f"{listed(table.ignored)}."
        )
    layouts = [
        layout and {k: list(v) if type(v) is tuple else v for k, v in asdict(layout).items()}
        for _, layout, _ in parts
    ]
    return replace(
        table,
        cells=table.filled(table.values) if table.values and not options.columns else table.cells,
        notes=tuple(notes),
        reading={**table.reading, **options.given(), "layout": layouts},
    )


def _first_line(table: Table, parts: Sequence[Part], options: Options) -> str:
    """Say what an example is, where the results came from, and what was averaged or left out."""
    units: list[str] = []
    sources: list[str] = []
    left_out: list[str] = []
    summaries: list[str] = []
    for _, layout, sheet in parts:
        if layout is None or sheet is None:
            continue
        by = sheet.find("--by", options.by)
        rerun = sheet.find("--rerun-column", options.rerun_column)
        if options.rows == "candidates":
            units.append("column")
        elif layout.id:
            units.append(" and ".join(map(quoted, dict.fromkeys(by + layout.id))))
        else:
            runs = layout.candidate + rerun
            units.append(f"row of a {listed(runs)}" if runs else "row")
        sources += layout.results if len(layout.results) == 1 or options.columns else ()
        used = {*layout.id, *layout.results, *layout.candidate, *by, *rerun, *sheet.sources}
        left_out += [c.name for c in sheet.columns if c.name not in used and c.heading]
        closing = range(len(sheet.lines) - layout.summary_rows, len(sheet.lines))
        summaries += [f"the summary in {sheet.unit} {sheet.lines[row]}" for row in closing]
    size = table.size()
    line = f"Read {size}"
    if units:
        averaged = ", averaged" if size.endswith("rows") else ""
        line += f" (one for each {' or '.join(dict.fromkeys(units))}{averaged})"
    line += "" if options.columns else f" and {counted(len(table.names), 'candidate')}"
    line += f", from {listed(dict.fromkeys(sources))}" if sources else ""
    unused = " and ".join(filter(None, [listed(dict.fromkeys(left_out)), *summaries]))
    return f"{line}; left out {unused}." if unused else f"{line}."

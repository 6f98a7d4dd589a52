"""Reading data again as a certificate says, with nothing inferred."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, product
from typing import Any

from iclbound._support.measures import is_measure
from iclbound.readers import names
from iclbound.readers.building import table_of
from iclbound.readers.derived import with_derived
from iclbound.readers.layout import Layout
from iclbound.readers.logs import Log
from iclbound.readers.options import Options
from iclbound.readers.reading import Input, Part, finished, log_part, opened
from iclbound.readers.sheet import Sheet
from iclbound.readers.summaries import closing_rows
from iclbound.table import Table

_MOST_TRIES = 200
_LAYOUT_TYPES: Mapping[str, Any] = {
    **dict.fromkeys(["id", "results", "candidate"], list),
    **{"header": bool | None, "sheet": str | None, "summary_rows": int},
}


def readings(
    sources: Sequence[Any], reading: Mapping[str, Any], candidates: Sequence[str], n: int
) -> Iterator[Table]:
    """Yield the tables that a certificate could mean; its hash tells which is right.

    The first has the recorded layout. The others have the layouts that its candidates and its
    number of examples allow: version 0.2.0 recorded none, and data may be saved in another form.
    If there is no table at all, the first refusal is raised.
    """
    try:
        options = Options.of({name: reading[name] for name in reading if name != "layout"})
        layouts = [_layout(each) for each in reading.get("layout", ())]
    except TypeError as error:
        raise ValueError(f"the certificate has a bad reader option: {error}") from None
    if "layout" not in reading:
        options = replace(options, ignore_declarations=True)
    inputs = opened(sources, options)
    if all(isinstance(each, Log) for each in inputs):
        yield finished([log_part(inputs, options)], inputs, options)
        return

    refusals: list[ValueError] = []
    found = False
    for choice in chain(
        _recorded(inputs, layouts, options, refusals),
        _derived(inputs, options, candidates, n, refusals),
    ):
        try:
            table = finished(choice, inputs, options)
        except ValueError as error:
            refusals.append(error)
        else:
            found = True
            yield table if layouts else _respelt(table, candidates)
    if refusals and not found:
        raise refusals[0]


def _layout(fields: Any) -> Layout | None:
    if fields is None:
        return None
    is_sound = isinstance(fields, dict) and fields.keys() == _LAYOUT_TYPES.keys()
    if is_sound and all(isinstance(fields[name], kind) for name, kind in _LAYOUT_TYPES.items()):
        lists = {name: tuple(fields[name]) for name in fields if isinstance(fields[name], list)}
        if lists["results"] and all(isinstance(name, str) for name in chain(*lists.values())):
            return Layout(**fields | lists)
    raise TypeError(f"the layout {fields!r:.60}")


def _part(sheet: Sheet, layout: Layout, options: Options) -> Part:
    if not 0 <= layout.summary_rows < len(sheet.lines):
        raise ValueError(f"{sheet.source} has no examples")
    sheet = with_derived(sheet, options)
    return Part(table_of(sheet.without_last(layout.summary_rows), layout, options), layout, sheet)


def _recorded(
    inputs: Sequence[Input],
    layouts: Sequence[Layout | None],
    options: Options,
    refusals: list[ValueError],
) -> Iterator[Sequence[Part]]:
    if len(layouts) != len(inputs):
        return
    try:
        yield [
            _part(each.sheet(layout.header, layout.sheet, options.query), layout, options)
            if layout and not isinstance(each, Log)
            else log_part([each], options)
            for each, layout in zip(inputs, layouts, strict=True)
            if layout or isinstance(each, Log)
        ]
    except ValueError as error:
        refusals.append(error)


def _derived(
    inputs: Sequence[Input],
    options: Options,
    candidates: Sequence[str],
    n: int,
    refusals: list[ValueError],
) -> Iterator[Sequence[Part]]:
    ways = [
        list(islice(_parts(each, options, candidates, n, refusals), _MOST_TRIES)) for each in inputs
    ]
    # Files that were certified together mostly have one layout.
    alike = (
        [next((part for part in way if part.layout == first.layout), way[0]) for way in ways]
        for first in ways[0]
    )
    if all(ways):
        yield from chain(alike if ways[1:] else (), islice(product(*ways), _MOST_TRIES))


def _parts(
    source: Input, options: Options, candidates: Sequence[str], n: int, refusals: list[ValueError]
) -> Iterator[Part]:
    if isinstance(source, Log):
        yield log_part([source], options)
        return
    for header in dict.fromkeys([options.header, True, False]):
        try:
            whole = with_derived(source.sheet(header, options.sheet, options.query), options)
            layouts = list(_layouts(whole, options, candidates, n))
        except ValueError as error:
            refusals.append(error)
            continue
        # Version 0.2.0 passed over blank rows at the end, even where others counted as failures.
        inner = [line for line in whole.blank_lines if whole.lines and line < whole.lines[-1]]
        trimmed = [replace(whole, blank_lines=inner)] if inner != list(whole.blank_lines) else []
        for layout, sheet in product(layouts, [whole, *trimmed]):
            try:
                yield _part(sheet, layout, options)
            except ValueError as error:
                refusals.append(error)
        if whole.header is None:
            return


def _layouts(whole: Sheet, options: Options, candidates: Sequence[str], n: int) -> Iterator[Layout]:
    owners = whole.find("--candidate-column", options.candidate_column, several=True)
    id = whole.find("--id", options.id, several=True)
    columns = [c for c in whole.columns if c.name not in (*id, *owners, *options.ignore)]
    # With several files, a candidate is called "file/column", or after its file alone.
    known = {end for name in candidates for end in (name, *name.split("/", 1)[1:])}
    named = tuple(column.name for column in columns if column.name in known)
    single = sorted(
        (column.name for column in columns if column.kind != "text"),
        key=lambda name: not is_measure(name),
    )
    given = whole.find("--value-column", options.value_column)
    # Columns that were renamed are found too, so that the caller can say what differs.
    every = tuple(c.name for c in columns if c.extent[0] >= 0 and c.extent[1] <= 1)
    choices = [given] if given else [named] if named else [(name,) for name in single]
    choices += [every] if every and every not in choices and not given else []
    summary_rows = 0
    with suppress(ValueError):
        summary_rows = closing_rows(whole, (0, 1)) if whole.lines else 0
    sheet = whole.without_last(summary_rows)
    for results in choices:
        others = [sheet.by_name[c.name] for c in columns if c.name not in results]
        others.sort(key=lambda column: not names.called(column.name, names.ID))
        fits = [
            c for c in others if c.distinct == n or (options.missing == "fail" and c.distinct < n)
        ]
        for key in [id] if id else [*((column.name,) for column in fits), ()]:
            yield Layout(key, results, owners, whole.header, whole.title, summary_rows)


def _respelt(table: Table, candidates: Sequence[str]) -> Table:
    """Spell names as the certificate does, where version 0.2.0 guessed another code page."""
    own = [name for name in table.names if not (name.isascii() or name in candidates)]
    theirs = [name for name in candidates if not (name.isascii() or name in table.names)]
    spelt = dict(zip(own, theirs, strict=False))
    return replace(table, names=tuple(spelt.get(name, name) for name in table.names))

"""What a file holds: a log, or the columns of a table."""

from functools import cached_property
from typing import Any

from iclbound.readers import logs, queries
from iclbound.readers.doubt import Doubt
from iclbound.readers.grids import Csv, worksheet
from iclbound.readers.objects import json_sheet, parquet_sheet
from iclbound.readers.options import Options
from iclbound.readers.sheet import Sheet
from iclbound.readers.source import Source


class File:
    """A source that is parsed once, however many readings are tried."""

    def __init__(self, source: Source, *, as_text: bool = False) -> None:
        self.source, self.path, self._as_text = source, source.path, as_text
        self._sheets: dict[object, Sheet] = {}

    @cached_property
    def _json(self) -> tuple[Any, list[int] | None]:
        return self.source.json(keep_digits=self._as_text)

    @cached_property
    def _csv(self) -> Csv:
        return Csv(self.source, keeps_text=self._as_text)

    @property
    def is_workbook(self) -> bool:
        """Whether it has worksheets."""
        return self.source.format == "zip"

    def log(self, options: Options) -> logs.Log | None:
        """Return the file as a log, unless it is to be read as a table."""
        match self.source.format:
            case "json" if options.query is None:
                content, lines = self._json
                # A whole log may stand on the only line of a file named as JSON Lines.
                only = content[0] if len(lines or ()) == 1 else None
                return logs.recognised(self.path, content) or logs.recognised(self.path, only)
            case "csv" if not (options.ignore_declarations or options.for_tables()):
                if logs.is_promptfoo_csv(self._csv.rows(2)):
                    return logs.recognised(self.path, self._csv.rows())
        return None

    def is_judged_export(self, options: Options) -> bool:
        """Say whether a recipe reads a model's grades; if no layout is given, offer the recipes.

        Another tool's JSON may look like a plain table.
        """
        recipes = queries.recipes_for(self._json[0]) if self.source.format == "json" else []
        if recipes and not options.for_tables():
            raise Doubt(
                f"{self.source.name} looks like a file from {recipes[0].tool}, which needs --query",
                [{**recipe.options, "values": recipe.values} for recipe in recipes],
            )
        return any(r.judged and r.options.get("query") == options.query for r in recipes)

    def sheet(self, header: bool | None, title: str | None, query: str | None = None) -> Sheet:
        """Return the columns, whatever they mean."""
        key = header, title, query
        if key not in self._sheets:
            self._sheets[key] = self._parsed(header, title, query)
        return self._sheets[key]

    def _parsed(self, header: bool | None, title: str | None, query: str | None) -> Sheet:
        source, as_text = self.source, self._as_text
        match source.format:
            case "csv":
                return self._csv.sheet(header)
            case "parquet":
                return parquet_sheet(source, as_text=as_text)
            case "zip":
                return worksheet(source, title, header, any_text=as_text)
        content, lines = self._json
        if query is not None:
            content, lines = queries.selected(content, query, source.name), None
        return json_sheet(source.name, content, lines, as_text=as_text)

"""Records from any JSON, chosen by a JMESPath query, and the queries for other tools' files."""

import math
import reprlib
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from iclbound.readers.wording import quoted
from iclbound.table import Values

MAX_GROWTH = 10_000
_OPTIONAL = ("candidate_column", "scale")
_QUOTES = set("'\"\\`")


class Recipe(NamedTuple):
    """How to read one tool's file: keywords of `read_table`, and what the results mean."""

    tool: str
    options: dict[str, Any]
    values: Values
    judged: bool


def selected(document: Any, query: str, source: str) -> list[dict[str, Any]]:
    """Return the records that a query picks from a document; JSON Lines are a list of records.

    Beside JMESPath's own functions there are `unnest(object, 'outer', 'inner', ...)`, which makes
    a field of each level's keys, and `rows(columns, data)`, which names the cells of each row.
    JMESPath would drop an item for which a projection gives null; here that is refused.

    Examples
    --------
    >>> selected({"a": {"q1": {"ok": True}}}, "unnest(@, 'model', 'id')", "run.json")
    [{'ok': True, 'id': 'q1', 'model': 'a'}]
    """
    try:
        records = _search(query, document, keeps_all=True)
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"--query cannot be applied to {source}: {error!s:.300}") from error
    if not (records and isinstance(records, list) and all(isinstance(r, dict) for r in records)):
        raise ValueError(
            f"--query must give a list of objects, one for each result, but in {source} it gives "
            f"{quoted(reprlib.repr(records)) if records else 'nothing'}"
        )
    return records


def recipes_for(document: Any) -> list[Recipe]:
    """Return the ways to read a document, if it is a known tool's; one for each of its metrics."""
    found = []
    for recipe in _recipes():
        try:
            if not _search(recipe["recognise"], document):
                continue
            columns = _search(recipe["columns"], document) if "columns" in recipe else None
        except (ValueError, TypeError, RecursionError):
            continue  # A function met a value of another type than this tool writes.
        if not _search(recipe.get("finished", "@"), document):
            raise ValueError(
                f"this run of {recipe['tool']} broke off, and a bound needs the samples that were "
                "under way: run it to the end"
            )
        # A name from the file stays a name only if it cannot close the quotes around it.
        safe = [name for name in columns or () if isinstance(name, str) and not {*name} & _QUOTES]
        for column in [recipe["column"]] if "column" in recipe else dict.fromkeys(safe):
            query = recipe["query"].replace("COLUMN", column)
            options = {"query": query, "id": "id", "value_column": column}
            options |= {name: recipe[name] for name in _OPTIONAL if name in recipe}
            found.append(Recipe(recipe["tool"], options, recipe["values"], "judged" in recipe))
    return found


@cache
def _recipes() -> list[dict[str, Any]]:
    text = files("iclbound.readers").joinpath("recipes.toml").read_text("utf-8")
    return list(tomllib.loads(text)["recipe"])


def _search(query: str, document: Any, keeps_all: bool = False) -> Any:
    import jmespath.visitor

    tree = jmespath.compile(query).parsed
    if _growth(tree) > MAX_GROWTH:
        raise ValueError(f"it could copy the data more than {MAX_GROWTH:,} times, the limit")
    interpreter = jmespath.visitor.TreeInterpreter(jmespath.Options(custom_functions=_functions()))
    return interpreter.visit(_refusing_nulls(tree) if keeps_all else tree, document)


def _refusing_nulls(node: Any) -> Any:
    """Rewrite each projection `items[].part` of a parsed query as `items[].present(part)`."""
    parts = [_refusing_nulls(part) if isinstance(part, dict) else part for part in node["children"]]
    if node["type"].endswith("projection"):
        parts[1] = {"type": "function_expression", "value": "present", "children": [parts[1]]}
    return {**node, "children": parts}


def _growth(node: Any) -> int:
    """Count how often a parsed query may copy its input: `[@, @] | [@, @]` makes four copies."""
    parts = [_growth(child) for child in node["children"] if isinstance(child, dict)]
    is_fork = node["type"] in ("multi_select_list", "multi_select_dict", "function_expression")
    return max(1, sum(parts) if is_fork else math.prod(parts))


@cache
def _functions() -> Any:
    from jmespath.functions import Functions, signature

    class WithTables(Functions):  # type: ignore[misc]
        """JMESPath finds its functions by these names."""

        @signature({"types": ["object"]}, {"types": ["string"], "variadic": True})  # type: ignore[untyped-decorator]
        def _func_unnest(self, nested: dict[str, Any], *names: str) -> list[dict[str, Any]]:
            return _unnested(nested, names)

        @signature({"types": ["array-string"]}, {"types": ["array"]})  # type: ignore[untyped-decorator]
        def _func_rows(self, columns: list[str], data: list[list[Any]]) -> list[dict[str, Any]]:
            if any(not isinstance(row, list) or len(row) != len(columns) for row in data):
                raise ValueError(f"each row must be a list of {len(columns)} cells")
            return [dict(zip(columns, row, strict=True)) for row in data]

        @signature({"types": []})  # type: ignore[untyped-decorator]
        def _func_present(self, value: Any) -> Any:
            if value is None:
                raise ValueError(
                    "it gives null for an item, and dropping an example would void the bound. Keep "
                    "it as an empty cell: write items[].{correct: a.b} in place of items[].a"
                )
            return value

    return WithTables()


def _unnested(nested: Any, names: tuple[str, ...]) -> list[dict[str, Any]]:
    if not names:
        return [nested if isinstance(nested, dict) else {"value": nested}]
    if not isinstance(nested, dict):
        raise ValueError(f"unnest needs an object at the level of {quoted(names[0])}")
    return [
        {**record, names[0]: key}
        for key, inner in nested.items()
        for record in _unnested(inner, names[1:])
    ]

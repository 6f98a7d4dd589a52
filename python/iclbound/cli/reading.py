"""How the commands read results, and ask when they could be misread."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

import click
from click.core import ParameterSource

from iclbound._support.measures import names_a_harm, rewards_higher
from iclbound.cli import output
from iclbound.readers.options import Options
from iclbound.readers.question import Question, Suggestion
from iclbound.readers.reading import read
from iclbound.table import FAILURE, Table

#: The keywords of `read_table`.
reader_options = output.together(
    click.option(
        "--id",
        metavar="COLUMN",
        help="The column that names each row's example. Rows with one id are one example.",
    ),
    click.option(
        "--rows",
        type=click.Choice(["examples", "candidates"]),
        help="Whether a row is an example or a candidate, where that is in doubt.",
    ),
    click.option(
        "--candidate-column",
        metavar="COLUMN",
        help="The column that names each row's prompt or model.",
    ),
    click.option(
        "--rerun-column",
        metavar="COLUMN",
        help="The column that numbers repeated runs. With no id, their rows are matched by order.",
    ),
    click.option(
        "--value-column",
        metavar="COLUMN",
        help="The one column of results, or 'PREDICTION equals GOLD' to grade one by another.",
    ),
    click.option("--by", metavar="COLUMN", help="The column that names each row's subtask."),
    click.option(
        "--scale",
        type=(float, float),
        metavar="LOW HIGH",
        help="The least and the greatest possible result, if not 0 and 1.",
    ),
    click.option(
        "--keep",
        multiple=True,
        metavar="COLUMN",
        help="Read this column as a candidate's results, whatever its name suggests.",
    ),
    click.option(
        "--ignore",
        multiple=True,
        metavar="COLUMN",
        help="Leave out a column. A candidate that is left out still counts as tried.",
    ),
    click.option(
        "--missing",
        type=click.Choice(["refuse", "fail"]),
        help="Refuse an empty cell (the default), or count it as a failure.",
    ),
    click.option(
        "--skip-blank-rows",
        is_flag=True,
        default=None,
        help="Blank rows in a table without ids are spacing, not lost examples.",
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "--query",
        metavar="JMESPATH",
        help="Turn any JSON into a list of records, by a JMESPath expression.",
    ),
    click.option(
        "--metric", metavar="NAME", help="Which of a log's metrics, filters or scorers to read."
    ),
    click.option(
        "--reduce",
        metavar="HOW",
        help="Make one result of an example's samples: pass@K, pass^K, max, majority and others.",
    ),
    click.option(
        "--ignore-declarations",
        is_flag=True,
        default=None,
        help="Read logs as plain rows, ignoring what they say of clusters, epochs and subtasks.",
    ),
)

_GATES = ("max_risk", "min_score", "max_regression")
_RERUN = "This bound would be unsafe with --missing fail, so rerun those examples."


def read_files(files: Sequence[str], columns: Mapping[str, str] | None = None) -> Table:
    """Read files by the command's options. A question ends in the commands that answer it."""
    context = click.get_current_context()
    given = context.params
    keywords = {field.name: given.get(field.name) for field in fields(Options)}
    keywords |= {"columns": columns, "all_must_pass": given.get("require") == "all"}
    try:
        return read(files, Options.of(keywords))
    except Question as question:
        safe = [each for each in question.suggestions if not _needs_reruns(context, each, files)]
        if question.suggestions and not safe:
            raise ValueError(f"{question.doubts}\n{_RERUN}") from None
        usable = [each for each in safe if _suits(each, given, files)]
        ways = [_way(context, each) for each in usable or safe[:1]]
        raise ValueError(question.worded(ways)) from None


def _needs_reruns(context: click.Context, suggestion: Suggestion, files: Sequence[str]) -> bool:
    """Say whether a reading counts gaps as failures where the command could not."""
    table, given = suggestion.table, context.params
    if "baseline" not in given:
        is_two_sided = given.get("two_sided") or context.info_name == "rank"
        return bool(table.failures_filled and is_two_sided)
    baseline = dict(zip(files, table.names, strict=False)).get(given["baseline"], given["baseline"])
    is_unsafe = given["max_regression"] is None or baseline in table.incomplete
    return bool(table.failures_filled and is_unsafe)


def _suits(suggestion: Suggestion, given: Mapping[str, Any], files: Sequence[str]) -> bool:
    """Say whether a reading has the candidates that the command needs, in the right direction."""
    table, names = suggestion.table, {given.get("pick"), given.get("baseline")} - {None}
    values = given.get("values")
    if values and (FAILURE[values] == 1) in map(rewards_higher, table.measures):
        return False
    return names <= {*table.names, *files} and len(table.names) > ("baseline" in given)


def _way(context: click.Context, suggestion: Suggestion) -> tuple[str, str]:
    """Describe a reading, and write the user's command with all that it needs."""
    table, given = suggestion.table, context.params
    changes, remarks = suggestion.options.given(), [str(suggestion)]
    if "values" in given and (values := _values(suggestion, given["values"])) != given["values"]:
        changes["values"] = values
        if FAILURE[values] != FAILURE.get(given["values"]):
            remarks.append(f"where {'lower' if FAILURE[values] else 'higher'} is better")
    if len(set(Counter(table.ids or ()).values())) > 1 and not table.clusters:
        changes["clusters"] = True
        remarks.append("if no row is there because of a result, as a retry would be")
    is_gate = any(given.get(name) is not None for name in _GATES)
    is_settled = any(given.get(name) for name in ("pick", "require", "mixture"))
    if is_gate and not is_settled and len(table.names) > 1 + ("baseline" in given):
        changes["require"] = "all"

    words = [
        "iclbound",
        *context.command_path.removeprefix(context.find_root().command_path).split(),
    ]
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in changes or context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            words += _words(parameter, changes.get(name, given[name]))
    return ", ".join(remarks), shlex.join(words)


def _values(suggestion: Suggestion, given: str | None) -> str:
    """Choose --values: the direction of the names, or else the user's or the source's."""
    table, said = suggestion.table, suggestion.options.values or suggestion.table.values
    named = set(map(rewards_higher, table.measures)) - {None}
    columns = [name for layout in table.reading["layout"] if layout for name in layout["results"]]
    is_lower = FAILURE[said] == 1 if said else set(map(names_a_harm, columns)) == {True}
    is_lower = False in named if named else is_lower
    said = given if FAILURE.get(given or "") == is_lower else said
    if table.scale or said in ("losses", "scores") or (table.cells % 1 > 0).any():
        return "losses" if is_lower else "scores"
    return "errors" if is_lower else "correct"


def _words(parameter: click.Parameter, value: Any) -> Iterator[str]:
    is_repeated = parameter.multiple or parameter.nargs == -1
    for each in value if is_repeated else [value]:
        if isinstance(parameter, click.Argument):
            yield f"./{each}" if str(each).startswith("-") else str(each)
        elif isinstance(each, bool):
            yield from (parameter.opts if each else parameter.secondary_opts)[:1]
        else:
            yield parameter.opts[0]
            yield from map(_word, each if isinstance(each, list | tuple) else [each])


def _word(value: object) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_flags(reading: Mapping[str, Any]) -> list[str]:
    """Return a certificate's reader options, and the ids that its layouts go by, as options."""
    ids = {",".join(layout["id"]) for layout in reading.get("layout", ()) if layout}
    options = ({"id": ids.pop()} if len(ids) == 1 and all(ids) else {}) | dict(reading)
    parameters = reader_options(click.Command(None)).params[::-1]
    return [word for p in parameters if p.name in options for word in _words(p, options[p.name])]

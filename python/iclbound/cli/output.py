"""What all commands share: printing, and the making of options.

Results go to stdout, progress to stderr, and users' text stays text.
"""

import json
import math
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from iclbound._support.printing import escape_controls

Command = TypeVar("Command", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")


def say(text: str = "") -> None:
    """Print a result. Lines are not wrapped, so a sentence can be searched for."""
    click.echo(escape_controls(text, keep="\n"))


def note(text: str) -> None:
    """Print a remark that is not part of the result."""
    click.echo(escape_controls(text, keep="\n"), err=True)


def print_json(value: object) -> None:
    """Print strict JSON, in which an infinity is the text ``"inf"`` and NaN is null."""
    click.echo(json.dumps(_strict(value), indent=2, allow_nan=False))


def _strict(value: object) -> object:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, left: Collection[int] = (0,)
) -> None:
    """Print aligned columns, never cut or wrapped. Those numbered in `left` align left."""
    lines = [[escape_controls(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def aligned(line: list[str]) -> str:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        return "  ".join(
            cell + gap if column in left else gap + cell
            for column, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        ).rstrip()

    click.secho(aligned(lines[0]), bold=True)
    click.echo("".join(f"{aligned(line)}\n" for line in lines[1:]), nl=False)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal's stderr; call what this yields with the work done and the total."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(escape_controls(description)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def list_option(
    *names: str, kind: Callable[[str], float] = float, **settings: Any
) -> Callable[[Command], Command]:
    """Return an option that takes numbers, separated by commas or spaces, and may be repeated."""

    def parse(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> tuple[float, ...]:
        text = ",".join(texts)
        try:
            return tuple(map(kind, text.replace(",", " ").split() or [""])) if texts else ()
        except ValueError:
            raise click.BadParameter(f"{text!r} is not a list of numbers, such as 1,2,4") from None

    return click.option(*names, multiple=True, callback=parse, metavar="X,Y,...", **settings)


def refuse_option(name: str, reason: str) -> None:
    """Refuse an option that would have no effect, if the user gave it."""
    source = click.get_current_context().get_parameter_source(name)
    if source is click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError(f"--{name.replace('_', '-')} {reason}")


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Return one decorator that adds all these options to a command."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate

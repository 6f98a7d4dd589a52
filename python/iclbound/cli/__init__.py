"""The command line: each command parses, calls and prints, and has a file of its own."""

import io
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from iclbound import __version__
from iclbound._core import override_exit
from iclbound._support.extras import MissingExtraError
from iclbound._support.printing import escape_controls

# Status 1 is kept for a check that failed. A signal's status is 128 plus its number, as in a shell.
_BAD_INPUT, _UNEXPECTED, _INTERRUPTED, _CLOSED_PIPE = 2, 3, 130, 141

_COMMANDS = {
    "Certify results that you have": (
        ("certify", "compare", "rank", "quantile", "tail", "classifier", "plan", "verify")
    ),
    "Run prompts on a model": ("choose", "measure"),
    "Check formulas and published numbers": ("bound", "audit", "coverage", "falsify"),
    "The two papers that iclbound implements": ("claims", "simulate", "reproduce"),
}


class LazyGroup(click.Group):
    """Commands that are imported only when run.

    `modules` maps a command's name to the module of this package that defines its `command`.
    """

    def __init__(self, *arguments: Any, modules: Mapping[str, str], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self.modules]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.modules:
            return self.commands.get(cmd_name)
        command: click.Command = import_module(f"{__name__}.{self.modules[cmd_name]}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # Click's own suggestions leave out the commands that are not imported yet.
        nearest = get_close_matches(args[0], self.list_commands(ctx), n=1)
        if nearest and nearest != args[:1] and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. Did you mean {nearest[0]!r}?")
        return super().resolve_command(ctx, args)


class _Program(LazyGroup):
    """The outermost group, which chooses the exit status of whatever stops a command."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A name that the terminal's encoding lacks is then spelled out.
            sys.stdout.reconfigure(errors="backslashreplace")
        with _exit_statuses():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _exit_statuses():
            return super().invoke(ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in _COMMANDS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(heading):
                formatter.write_dl([(f"{c.name:10}", c.get_short_help_str(80)) for c in commands])


@contextmanager
def _exit_statuses() -> Iterator[None]:
    """Click and Python would end with status 1 after most of these."""
    override_exit(_BAD_INPUT)  # OpenBLAS ends the process itself when it cannot get memory.
    try:
        yield
    except (click.exceptions.Exit, SystemExit):
        raise
    except BaseException as error:
        status = _status(error)
        with suppress(OSError):
            _explain(error, status)
        _discard_unwritable_output()
        raise click.exceptions.Exit(status) from error
    finally:
        override_exit(0)


def _status(error: BaseException) -> int:
    if isinstance(error, KeyboardInterrupt | click.Abort):
        return _INTERRUPTED
    if isinstance(error, BrokenPipeError):
        return _CLOSED_PIPE
    refusals = click.ClickException | OSError | ValueError | MemoryError | MissingExtraError
    return _BAD_INPUT if isinstance(error, refusals) else _UNEXPECTED


def _explain(error: BaseException, status: int) -> None:
    if isinstance(error, click.ClickException):
        error.show()
    elif status == _BAD_INPUT:
        cause = str(error) or "out of memory"
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        click.echo("Error: " + escape_controls(cause, keep="\n"), err=True)
    elif status == _UNEXPECTED:
        click.echo(escape_controls("".join(traceback.format_exception(error)), keep="\n"), err=True)
        click.echo("Error: iclbound stopped unexpectedly, and gave no verdict.", err=True)
    elif status == _INTERRUPTED:
        click.echo("\nInterrupted.", err=True)


def _discard_unwritable_output() -> None:
    """Python would try it again as it exits, complain, and change the status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group(
    "iclbound",
    cls=_Program,
    modules={name: name for names in _COMMANDS.values() for name in names},
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def main() -> None:
    """Guarantees on the true error of prompted models.

    Give it results on some examples, and it bounds the error on new ones. For a table in which 1
    means a right answer:

    \b
      iclbound certify results.csv --values correct

    The exit status is 0 on success, and 1 only when a check fails. It is 2 for bad input or too
    little memory, 3 for an unexpected error, 130 after Ctrl-C and 141 for a closed pipe.
    """

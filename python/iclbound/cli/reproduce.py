"""`iclbound reproduce`: a paper's tables and figures, printed beside recomputed."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import click

from iclbound._support.extras import require
from iclbound.cli import LazyGroup, output

reports_option = click.option(
    "--out",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    default="reports",
    show_default=True,
    help="The folder for the HTML report and its CSV files.",
)


@click.group("reproduce", cls=LazyGroup, modules={"gpt2": "reproduce_gpt2"})
def command() -> None:
    """Recompute a paper's tables and figures, as an HTML report."""


@command.command()
@reports_option
def icl(out: Path) -> None:
    """The in-context learning paper's synthetic experiments."""
    _reproduce("icl", out)


@command.command()
@reports_option
def teacher(out: Path) -> None:
    """The demonstration-conditioned teacher paper's experiments."""
    _reproduce("teacher", out)


def _reproduce(paper: str, out: Path) -> None:
    require("matplotlib", "plot")
    experiment = import_module(f"iclbound.experiments.{paper}")
    reproduce: Callable[[Path, Callable[[str], None]], Path] = experiment.reproduce
    output.say(f"Wrote {reproduce(out, output.note)} and its CSV files.")

"""`iclbound compare`: how much better or worse than a baseline each candidate is."""

import os
from typing import Any

import click

from iclbound.certificates import compare_to_baseline
from iclbound.cli import certificates
from iclbound.cli.reading import read_files, reader_options
from iclbound.cli.sections import SectionedCommand
from iclbound.readers.wording import listed
from iclbound.table import Table

_KEYWORDS = (
    *("values", "delta", "tried", "clusters", "baseline_picked", "average"),
    *("max_regression", "pick", "require"),
)


@click.command(
    "compare",
    short_help="Bound how much better or worse a change is than a baseline.",
    cls=SectionedCommand,
    headings={"max_regression": certificates.GATE_HEADING, **certificates.HEADINGS},
)
@click.option(
    "--baseline", required=True, metavar="NAME", help="The candidate to compare with, or its file."
)
@certificates.table_options
@click.option(
    "--baseline-picked", is_flag=True, help="The baseline was chosen after seeing these results."
)
@certificates.average_option
@click.option(
    "--max-regression",
    type=float,
    help="How much worse than the baseline a candidate may be: 0.02 is two points of accuracy.",
)
@certificates.choice_options
@certificates.report_options
@reader_options
def command(files: tuple[str, ...], baseline: str, **given: Any) -> None:
    """Bound how much better or worse than the baseline each candidate (a prompt or a model) is.

    All must have been run on the same examples. Files are read as by `certify`.

    \b
      iclbound compare results.csv --baseline old_prompt --values correct
      iclbound compare new.csv --baseline old.csv --values correct --max-regression 0.02
    """
    table = read_files(files)
    if baseline not in table.names:
        if not os.path.exists(baseline):
            raise ValueError(
                f"--baseline is {baseline!r}, but there is no such file, and the candidates are "
                + listed(table.names, most=30)
            )
        if _place(baseline, files) is None:
            files = (*files, baseline)
            table = read_files(files)
        baseline = _candidate_in(baseline, files, table)
    keywords = {name: given[name] for name in _KEYWORDS}
    certificates.report(compare_to_baseline(table, baseline, **keywords), files)


def _place(path: str, files: tuple[str, ...]) -> int | None:
    return next((place for place, file in enumerate(files) if os.path.samefile(file, path)), None)


def _candidate_in(path: str, files: tuple[str, ...], table: Table) -> str:
    """Name the candidate of this file, if each file is one; or else return the path."""
    place = _place(path, files)
    if place is None or len(files) != len(table.names):
        return path
    # A folder for each of two subtasks may hold both of two candidates.
    if table.subtasks and len(read_files([path]).names) > 1:
        return path
    return table.names[place]

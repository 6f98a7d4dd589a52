"""`iclbound rank`: each candidate's interval of true ranks."""

from typing import Any

import click

from iclbound.certificates import rank
from iclbound.cli import certificates
from iclbound.cli.reading import read_files, reader_options
from iclbound.cli.sections import SectionedCommand


@click.command(
    "rank",
    short_help="Bound each prompt's or model's true rank.",
    cls=SectionedCommand,
    headings=certificates.HEADINGS,
)
@certificates.table_options
@certificates.average_option
@certificates.report_options
@reader_options
def command(files: tuple[str, ...], **given: Any) -> None:
    """Give each candidate (a prompt or a model) the range in which its true rank lies.

    Rank 1 is the best, and all the ranges hold at once. Files are read as by `certify`.

    \b
      iclbound rank leaderboard.csv --values correct
    """
    own = {name: given[name] for name in ("values", "delta", "tried", "clusters", "average")}
    certificates.report(rank(read_files(files), **own), files)

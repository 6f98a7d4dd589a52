"""`iclbound tail`: a bound on the mean of the worst examples."""

from typing import Any

import click

from iclbound.certificates import certify_tail_mean
from iclbound.cli import certificates
from iclbound.cli.reading import read_files, reader_options
from iclbound.cli.sections import SectionedCommand


@click.command(
    "tail",
    short_help="Bound the mean result on the worst examples.",
    cls=SectionedCommand,
    headings={"max_risk": certificates.GATE_HEADING, **certificates.HEADINGS},
)
@click.option(
    "--share", default=0.1, show_default=True, help="The share of the examples that count as worst."
)
@certificates.table_options
@certificates.limit_options
@certificates.report_options
@reader_options
def command(files: tuple[str, ...], **given: Any) -> None:
    """Bound the mean result of one prompt or model on its worst examples.

    Files are read as by `certify`.

    \b
      iclbound tail toxicity.csv --values losses --share 0.05
    """
    own = ("share", "values", "delta", "tried", "clusters", "max_risk", "min_score")
    certificate = certify_tail_mean(read_files(files), **{name: given[name] for name in own})
    certificates.report(certificate, files)

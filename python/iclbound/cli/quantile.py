"""`iclbound quantile`: a bound on a percentile of any quantity."""

from typing import Any

import click

from iclbound.certificates import certify_quantile
from iclbound.cli import certificates
from iclbound.cli.reading import read_files, reader_options
from iclbound.cli.sections import SectionedCommand


@click.command(
    "quantile",
    short_help="Bound a percentile, such as of latency.",
    cls=SectionedCommand,
    headings={"max_value": certificates.GATE_HEADING, **certificates.HEADINGS},
    omitted=certificates.RESULT_OPTIONS,
)
@click.option("--column", required=True, metavar="COLUMN", help="The values, in any units.")
@click.option(
    "--q", default=0.95, show_default=True, help="The quantile: 0.99 is the 99th percentile."
)
@certificates.column_options
@click.option("--max-value", type=float, help="The highest percentile to accept, in those units.")
@certificates.report_options
@reader_options
def command(files: tuple[str, ...], column: str, **given: Any) -> None:
    """Bound a percentile of one column from above. Each row is one example.

    \b
      iclbound quantile requests.csv --column latency_ms --q 0.99 --max-value 2000
    """
    table = read_files(files, columns={column: "numbers"})
    own = {name: given[name] for name in ("q", "delta", "tried", "max_value")}
    certificates.report(certify_quantile(table, **own), files)

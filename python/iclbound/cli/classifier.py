"""`iclbound classifier`: bounds on precision, recall and F1."""

from typing import Any

import click

from iclbound.certificates import certify_classifier
from iclbound.cli import certificates
from iclbound.cli.reading import read_files, reader_options
from iclbound.cli.sections import SectionedCommand


@click.command(
    "classifier",
    short_help="Bound precision, recall and F1.",
    cls=SectionedCommand,
    headings={"min_precision": certificates.GATE_HEADING, **certificates.HEADINGS},
    omitted=certificates.RESULT_OPTIONS,
)
@click.option("--truth", required=True, metavar="COLUMN", help="The true labels.")
@click.option("--predicted", required=True, metavar="COLUMN", help="The classifier's labels.")
@click.option("--positive", required=True, metavar="LABEL", help="The label to be found.")
@certificates.column_options
@click.option("--min-precision", type=float, help="The lowest precision to accept.")
@click.option("--min-recall", type=float, help="The lowest recall to accept.")
@click.option("--min-f1", type=float, help="The lowest F1 to accept.")
@certificates.report_options
@reader_options
def command(files: tuple[str, ...], truth: str, predicted: str, **given: Any) -> None:
    """Bound precision, recall and F1 from below, all at once. Each row is one example.

    \b
      iclbound classifier mail.csv --truth label --predicted guess --positive spam
    """
    if truth == predicted:
        raise ValueError("--truth and --predicted must name different columns")
    table = read_files(files, columns={truth: "labels", predicted: "labels"})
    own = ("positive", "delta", "tried", "min_precision", "min_recall", "min_f1")
    certificates.report(certify_classifier(table, **{name: given[name] for name in own}), files)

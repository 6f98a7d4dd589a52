"""What the commands that make certificates share: their options, and their output."""

from collections.abc import Callable, Sequence

import click

from iclbound._support.plots import plot_format, save_figure
from iclbound.certificates import Certificate, plot_certificate
from iclbound.certificates.reports import report_format, write_report
from iclbound.cli import output
from iclbound.table import FAILURE

GATE_HEADING = "As a check in CI, which exits with 1 unless the limit is shown to hold"
#: Those of `report_options` and of `reader_options`.
HEADINGS = {
    "as_json": "Output",
    "id": "Reading the files (a message tells you when you need these)",
}
#: The reader's options that do not apply to a certificate that is made from named columns.
RESULT_OPTIONS = (
    *("scale", "reduce", "metric", "keep", "value_column", "candidate_column"),
    "ignore_declarations",
)


def _not_a_confidence(context: click.Context, option: click.Parameter, delta: float) -> float:
    if 0.5 < delta < 100:
        raise ValueError(
            f"--delta is the probability that the bound is wrong, so at most 0.5, not {delta}: "
            "for 95% confidence write 0.05"
        )
    return delta


delta_option = click.option(
    "--delta",
    default=0.05,
    show_default=True,
    callback=_not_a_confidence,
    help="The probability that the bound is wrong: 0.05 is 95% confidence.",
)

_files_argument = click.argument("files", nargs=-1, required=True, metavar="FILE...")

#: The arguments of a certificate that is made from candidates' results.
table_options = output.together(
    _files_argument,
    click.option(
        "--values",
        type=click.Choice(list(FAILURE)),
        metavar="KIND",
        help="What the results are: correct (1 is right, 0 is wrong), errors (the reverse), scores "
        "(higher is better) or losses (lower is). The last two lie in [0, 1], or on a --scale. "
        "Required unless the file states it.",
    ),
    delta_option,
    click.option(
        "--tried",
        type=int,
        help="How many candidates were tried, if more than the files hold. A count does not cover "
        "prompts that were written after seeing these results.",
    ),
    click.option(
        "--clusters",
        is_flag=True,
        help="Let examples have different numbers of rows (with one --id). Those numbers must not "
        "depend on the results.",
    ),
)

#: The same, for one that is made from named columns.
column_options = output.together(
    _files_argument,
    delta_option,
    click.option(
        "--tried", default=1, help="How many models or settings were tried before picking this one."
    ),
)

limit_options = output.together(
    click.option("--max-risk", type=float, help="The highest error rate or mean loss to accept."),
    click.option("--min-score", type=float, help="The lowest accuracy or mean score to accept."),
)

average_option = click.option(
    "--average",
    type=click.Choice(["micro", "macro"]),
    help="Weigh a benchmark's subtasks by their sizes (micro), or equally (macro).  "
    "[default: what the logs declare, or micro]",
)

#: Which candidate is reported, and which must pass a gate.
choice_options = output.together(
    click.option(
        "--pick",
        metavar="NAME",
        help="Report this candidate instead of the best, and hold it to any limit.",
    ),
    click.option(
        "--require",
        type=click.Choice(["any", "all"]),
        help="Whether any one of several candidates must meet the limit, or all of them.",
    ),
)


def _checked_by(check: Callable[[str], object]) -> Callable[..., str | None]:
    """Return a callback that refuses a file's name before the work is done."""

    def callback(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
        if path is not None:
            check(path)
        return path

    return callback


report_options = output.together(
    click.option(
        "--json",
        "as_json",
        is_flag=True,
        help="Print the whole certificate as JSON. Save it to check it with `iclbound verify`.",
    ),
    click.option(
        "--plot",
        metavar="FILE",
        callback=_checked_by(plot_format),
        help="Draw the bounds in a .png, .svg or .pdf file.",
    ),
    click.option(
        "--report",
        metavar="FILE",
        callback=_checked_by(report_format),
        help="Write a page to hand over (.html), or text for a pull request (.md).",
    ),
)


def report(certificate: Certificate, files: Sequence[str] = ()) -> None:
    """Give a certificate as the command's options ask, and exit with 1 if it is a failed gate."""
    context = click.get_current_context()
    if plot := context.params.get("plot"):
        save_figure(plot_certificate(certificate), plot)
    if page := context.params.get("report"):
        write_report(certificate, page, data=files)
    if context.params["as_json"]:
        click.echo(certificate.to_json())
    else:
        _print(certificate)
    if certificate.gate is not None:
        output.note(certificate.gate.verdict)
        if not certificate.gate.passed:
            context.exit(1)


def _print(certificate: Certificate) -> None:
    output.say("\n".join([str(certificate), *certificate.notes[:1], ""]))
    findings = certificate.findings()
    rows = findings.table()
    output.print_table(list(rows[0]), [list(row.values()) for row in rows])
    if len(rows) < len(findings.lines):
        output.say(f"... and {len(findings.lines) - len(rows):,} more, which --json lists.")
    output.say("\n".join(["", certificate.summary(), *certificate.notes[1:], "", "Assumptions:"]))
    for assumption in certificate.assumptions:
        output.say(f"- {assumption}")

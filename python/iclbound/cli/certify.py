"""`iclbound certify`: a guarantee from a table of results."""

from collections.abc import Callable
from typing import Any

import click

from iclbound.certificates import Certificate, certify, certify_mixture, certify_sequence
from iclbound.certificates.gate import requested_gate
from iclbound.certificates.judged_rows import named_columns
from iclbound.certificates.judging import certify_columns
from iclbound.cli import certificates, output
from iclbound.cli.reading import read_files, reader_options
from iclbound.cli.sections import SectionedCommand
from iclbound.readers import plain_number, read_records

_KEYWORDS = ("values", "delta", "tried", "clusters", "max_risk", "min_score", "require")
_NOT_WITH_A_MIXTURE_OR_SEQUENCE = ("two_sided", "log_prior", "average", "slices", "every_slice")
_NOT_WITH_A_JUDGE = (
    *_NOT_WITH_A_MIXTURE_OR_SEQUENCE,
    *("tried", "clusters", "holdout", "mixture", "sequence", "pick", "require"),
    *("candidate_column", "rerun_column", "value_column", "by", "reduce"),
)


@click.command(
    "certify",
    short_help="Bound the true error or score of the best prompt or model.",
    cls=SectionedCommand,
    headings={
        "max_risk": certificates.GATE_HEADING,
        "average": "Benchmarks of subtasks, from logs or --by",
        "judge": "Grades from a model, with a few trusted labels",
        "log_prior": "Other methods, to be chosen before seeing the results",
        **certificates.HEADINGS,
    },
)
@certificates.table_options
@click.option("--two-sided", is_flag=True, help="Also bound how good each candidate could be.")
@certificates.limit_options
@certificates.choice_options
@certificates.average_option
@click.option(
    "--slices", is_flag=True, help="Also bound each subtask. All the bounds hold at once."
)
@click.option("--every-slice", is_flag=True, help="Hold each subtask to the limit too.")
@click.option("--judge", metavar="COLUMN", help="The model's grade, on every row. Needs --gold.")
@click.option(
    "--gold",
    metavar="COLUMN",
    help="Trusted labels on a random part of the rows, and blank elsewhere. The bound is on these, "
    "and the judge tightens it.",
)
@click.option(
    "--log-prior",
    metavar="FILE",
    help="Cover prompts that an optimiser wrote from these results. FILE has the columns candidate "
    "and log_prior: ln P, for a probability over all prompts that was fixed in advance.",
)
@click.option(
    "--holdout",
    is_flag=True,
    help="Also pick the winner on some rows and bound it on the rest. This is tighter with "
    "hundreds of similar candidates.",
)
@click.option(
    "--mixture",
    is_flag=True,
    help="Bound the risk of drawing a candidate at random for each query.",
)
@click.option(
    "--sequence",
    is_flag=True,
    help="Give a bound that holds even if you chose when to stop. Rows must be in the order run.",
)
@click.option(
    "--seed", default=0, show_default=True, help="Shuffles rows for --holdout, --judge or subtasks."
)
@certificates.report_options
@reader_options
def command(files: tuple[str, ...], **given: Any) -> None:
    """Bound how well the best candidate does on new examples, allowing for having picked it.

    A candidate is a prompt or a model. Its risk is its error rate, its mean loss, or 1 minus its
    mean score.

    A FILE is a table (CSV, JSON, JSON Lines, Parquet or xlsx) with a row for each example and a
    column for each candidate, or a log of lm-evaluation-harness, Inspect or promptfoo. Several
    files are several candidates, joined by example. Logs of different tasks, or a folder of them,
    are the subtasks of one benchmark.

    \b
      iclbound certify results.csv --values correct --min-score 0.9
      iclbound certify logs/ --json > certificate.json
    """
    is_judged = given["judge"] is not None or given["gold"] is not None
    certificates.report((_judged if is_judged else _unjudged)(files, given), files)


def _judged(files: tuple[str, ...], given: dict[str, Any]) -> Certificate:
    if given["judge"] is None or given["gold"] is None:
        raise ValueError("--judge and --gold go together: name both columns")
    for name in _NOT_WITH_A_JUDGE:
        output.refuse_option(name, "cannot be used with --judge")
    limits = {name: given[name] for name in ("max_risk", "min_score")}
    gate = requested_gate(given["delta"], None, **limits)
    table = read_files(files, named_columns(given["judge"], given["gold"]))
    own = {name: given[name] for name in ("values", "delta", "seed")}
    return certify_columns(table, gate=gate, **own)


def _unjudged(files: tuple[str, ...], given: dict[str, Any]) -> Certificate:
    if given["holdout"] + given["mixture"] + given["sequence"] > 1:
        raise ValueError("choose one of --holdout, --mixture and --sequence, before seeing results")
    if given["mixture"] or given["sequence"]:
        for name in _NOT_WITH_A_MIXTURE_OR_SEQUENCE:
            output.refuse_option(name, "cannot be used with --mixture or --sequence")

    method: Callable[..., Certificate]
    own: tuple[str, ...]
    if given["mixture"]:
        output.refuse_option("pick", "cannot be used with --mixture, which reports the mixture")
        method, own = certify_mixture, ()
    elif given["sequence"]:
        method, own = certify_sequence, ("pick",)
    else:
        method, own = certify, ("pick", "holdout", "seed", *_NOT_WITH_A_MIXTURE_OR_SEQUENCE)
    keywords = {name: given[name] for name in (*_KEYWORDS, *own)}
    if given["log_prior"] is not None:
        keywords["log_prior"] = _log_prior(given["log_prior"])
    certificate = method(read_files(files), **keywords)
    if not (given["holdout"] or hasattr(certificate, "subtasks")):
        output.refuse_option("seed", "is used only by --holdout, --judge and subtasks")
    return certificate


def _log_prior(path: str) -> dict[str, str]:
    records = read_records(path)
    if not {"candidate", "log_prior"} <= set(records.header):
        raise ValueError(f"{path} needs the columns candidate and log_prior")
    name, log = map(records.header.index, ("candidate", "log_prior"))
    logs: dict[str, str] = {}
    for line, row in zip(records.lines, records.rows, strict=True):
        # In "-1,250" the comma could mark decimals or thousands.
        value = None if row[log][-4:-3] == "," else plain_number(row[log])
        if value is None:
            raise ValueError(f"{path}, line {line}: write {row[log]!r} as a number such as -1250.5")
        if row[name] in logs:
            raise ValueError(f"{path}, line {line}: {row[name]!r} is named twice")
        logs[row[name]] = value
    return logs

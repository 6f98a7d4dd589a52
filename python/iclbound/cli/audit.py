"""`iclbound audit`: check a table of claimed numbers."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from iclbound.cli import output

if TYPE_CHECKING:
    from iclbound.auditing import Finding, Findings

_MOST_SHOWN = 24
"""The most digits of an exact value in the table."""
_MEANINGS = {
    "agrees": "right to the last printed digit",
    "rounding": "right only if the printed inputs were rounded (--allow-rounding passes these)",
    "loose": "wrong, but on the safe side",
    "unsafe": "wrong, on the unsafe side",
    "differs": "wrong, from a formula that has no safe side",
    "invalid": "with inputs that the formula does not allow",
}


@click.command("audit", short_help="Check claimed numbers against their formulas.")
@click.argument("file", type=click.Path())
@click.option("--digits", default=50, show_default=True, help="Digits of each exact value in JSON.")
@click.option(
    "--allow-rounding",
    is_flag=True,
    help="Pass a number if inputs that round to the printed ones give it.",
)
@click.option("--strict", is_flag=True, help="Also fail a bound that is wrong on its safe side.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.0,
    metavar="SHARE",
    help="Pass a number whose error is under this share of the exact value, such as 1e-9.",
)
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@output.json_option
def command(file: str, digits: int, sheet: str | None, as_json: bool, **rules: Any) -> None:
    """Check claimed numbers against the exact values of their formulas.

    FILE has the columns formula, claimed, an optional label, and one for each argument. A decimal
    stands for every number that rounds to it; write a fraction for an exact one. `iclbound bound`
    lists the formulas. A formula may also be your own text, with upper or lower in a column side.

    The exit status is 1 if a number is wrong, unless on a bound's safe side, or if its inputs are
    not allowed or its formula is refuted.
    """
    from iclbound.auditing import audit

    with output.progress("Auditing") as progress:
        findings = audit(
            file, digits=digits if as_json else _MOST_SHOWN, sheet=sheet, progress=progress
        )
    failures = sum(not finding.passes(**rules) for finding in findings)
    if as_json:
        rows = [_as_json(finding, digits, rules) for finding in findings]
        output.print_json({"passes": not failures, "counts": findings.counts(), "findings": rows})
    else:
        _print(findings, failures, rules)
    if failures:
        raise click.exceptions.Exit(1)


def _exact_text(finding: Finding, digits: int) -> str | None:
    from iclbound.reference.exact_value import nearest_text

    return None if finding.exact is None else nearest_text(finding.exact, digits)


def _as_json(finding: Finding, digits: int, rules: dict[str, Any]) -> dict[str, Any]:
    row = {field.name: getattr(finding, field.name) for field in fields(finding)}
    passes = finding.passes(**rules)
    return row | {"exact": _exact_text(finding, digits), "passes": passes}


def _print(findings: Findings, failures: int, rules: dict[str, Any]) -> None:
    outcome = f"Failed: {failures:,}" if failures else f"Passed: {len(findings):,}"
    output.say(f"{outcome} of {len(findings):,} claimed numbers.")
    counts = [(count, _MEANINGS[status]) for status, count in findings.counts().items()]
    counts.append((sum(f.verdict == "refuted" for f in findings), "from a refuted formula"))
    output.say("".join(f"  {count:,} {meaning}\n" for count, meaning in counts if count))
    output.print_table(
        ["row", "label", "formula", "claimed", "exact", "difference", "status", "passes"],
        ([*_line(finding), "yes" if finding.passes(**rules) else "no"] for finding in findings),
        left=(1, 2, 6, 7),
    )
    notes = [f"Row {f.row} is invalid: {f.reason}." for f in findings if f.reason]
    notes += dict.fromkeys(
        f"{f.formula} is {f.verdict} ({f.claim})" + (f"; use iclbound.{f.use}." if f.use else ".")
        for f in findings
        if f.verdict not in (None, "proved")
    )
    if notes:
        output.say("\n" + "\n".join(notes))


def _line(finding: Finding) -> list[object]:
    shown = min(max(len(finding.claimed) + 2, 7), _MOST_SHOWN)
    return [
        finding.row,
        finding.label,
        finding.formula if len(finding.formula) <= 42 else finding.formula[:39] + "...",
        finding.claimed,
        _exact_text(finding, shown) or "",
        "" if finding.difference is None else f"{finding.difference:+.2g}",
        finding.status,
    ]

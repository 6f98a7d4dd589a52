"""`iclbound plan`: how many test examples a certificate will need."""

from typing import Any

import click

from iclbound.certificates import examples_needed, examples_needed_to_compare
from iclbound.certificates.units import confidence
from iclbound.cli import certificates, output
from iclbound.cli.sections import SectionedCommand

_FOR_ONE = ("target", "expected_risk", "candidates")
_FOR_TWO = ("disagreement", "gain", "margin")


@click.command(
    "plan",
    short_help="Say how many test examples you will need.",
    cls=SectionedCommand,
    headings={"target": "To certify an error rate", "compare": "To compare two prompts or models"},
)
@certificates.delta_option
@click.option("--power", default=0.8, show_default=True, help="The chance of success to plan for.")
@output.json_option
@click.option("--target", type=float, help="The error rate to certify: 0.1 for 90% accuracy.")
@click.option("--expected-risk", type=float, help="The true error rate, as you expect it.")
@click.option(
    "--candidates", default=1, show_default=True, help="How many prompts or models you will try."
)
@click.option("--compare", is_flag=True, help="Plan for `iclbound compare --max-regression`.")
@click.option(
    "--disagreement", type=float, help="The share of examples that just one of the two gets right."
)
@click.option("--gain", default=0.0, help="How much more accurate you expect the new one to be.")
@click.option("--margin", default=0.0, help="How much worse it may be: the --max-regression.")
def command(compare: bool, as_json: bool, **given: Any) -> None:
    """Say how many test examples with 0/1 results are needed.

    \b
      iclbound plan --target 0.1 --expected-risk 0.05
      iclbound plan --compare --disagreement 0.1 --margin 0.02
    """
    own, others = (_FOR_TWO, _FOR_ONE) if compare else (_FOR_ONE, _FOR_TWO)
    for name in others:
        output.refuse_option(name, f"applies only {'without' if compare else 'with'} --compare")
    settings = {name: given[name] for name in (*own, "delta", "power")}
    for name, value in settings.items():
        if value is None:
            raise click.UsageError(f"Missing option '--{name.replace('_', '-')}'.")
    needed = (examples_needed_to_compare if compare else examples_needed)(**settings)
    if as_json:
        output.print_json({"examples": needed, **settings})
        return
    outcome = _passing(**settings) if compare else _certifying(**settings)
    level = confidence(given["delta"])
    output.say(f"Use {needed} test examples. {outcome}, with {level} confidence.")


def _certifying(
    target: float, expected_risk: float, candidates: int, power: float, **_: Any
) -> str:
    among = f" among {candidates:,}" if candidates > 1 else ""
    return (
        f"With that many or more, a candidate{among} whose true error rate is {expected_risk} has "
        f"a chance of at least {power} to be certified at an error rate of {target} or below"
    )


def _passing(disagreement: float, gain: float, margin: float, power: float, **_: Any) -> str:
    return (
        f"A candidate that gains {gain} in accuracy, and disagrees with the baseline on "
        f"{disagreement} of the examples, then has a chance of at least {power} to pass "
        f"`compare --max-regression {margin}`"
    )

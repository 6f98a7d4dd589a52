"""`iclbound measure`: score few-shot prompts with a language model, and certify them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iclbound._support.printing import decimal
from iclbound.cli import models, output
from iclbound.cli.certificates import delta_option

if TYPE_CHECKING:
    from iclbound.lm import Measurement


@click.command("measure", context_settings={"show_default": True})
@models.single_option(
    "--model", required=True, help="A causal model: a Hugging Face name or a folder."
)
@models.single_option("--task", required=True, help="sst2, agnews, snli, or a TOML file.")
@models.out_option
@models.single_option("--pool", metavar="FILE", help="Demonstrations, in place of the task's.")
@models.single_option("--test", metavar="FILE", help="Test examples, in place of the task's.")
@output.list_option("--k", kind=int, default=["0,1,2,4,8"], help="Numbers of demonstrations.")
@click.option("--draws", default=20, help="Random prompts for each k.")
@click.option("--examples", type=int, help="Test on a random sample of this size.  [default: all]")
@models.repeats_option
@click.option("--pool-size", default=10_000, help="Sample a larger pool down to this size.")
@click.option("--target-risk", type=float, help="Find the smallest k certified at this error rate.")
@delta_option
@click.option(
    "--fresh",
    is_flag=True,
    help="Also give each example its own random prompt, for a tighter bound on those.",
)
@click.option("--permutations", default=0, help="Score this many orders of each k's first prompt.")
@click.option("--leave-one-out", is_flag=True, help="Score each demonstration given the others.")
@output.list_option(
    "--beta", "betas", default=["0.1,1,10"], help="The KL's weights, for the teacher paper's table."
)
@models.chat_option
@click.option("--max-tokens", type=int, help="Cut every text to this many tokens.")
@click.option("--seed", default=0, help="Seeds the samples and the draws.")
@models.device_option
@models.dtype_option
@output.json_option
def command(as_json: bool, out: Path, **options: Any) -> None:
    """Measure and certify a language model's few-shot prompts.

    Scores, tables, prompts and plots go to the folder --out. Repeat a command to resume it.

    \b
      iclbound measure --model openai-community/gpt2 --task sst2 --examples 200 --out run
    """
    from iclbound import lm

    if max(options["k"]) == 0:
        output.refuse_option("draws", "applies only with a --k above 0")
    with models.scoring_progress(out) as progress:
        measurement = lm.measure(out=out, progress=progress, **options)
    if as_json:
        output.print_json(measurement.to_dict())
        return
    _print_certificates(measurement)
    _print_estimates(measurement)
    _print_papers(measurement)
    output.say()
    for note in measurement.notes:
        output.say(f"Note: {note}")
    output.say(f"The best prompt is {out / 'best_prompt.txt'}; tables and plots are beside it.")


def _upper(bound: float) -> str:
    return decimal(bound, "upper", 4)


def _print_certificates(measurement: Measurement) -> None:
    output.say(str(measurement.certificate))
    together = "The bounds in one column hold together"
    if measurement.target_risk is not None:
        together = f"Both columns of bounds hold together, at delta = {measurement.delta}"
        best, random = measurement.k_needed, measurement.k_needed_random
        output.say(
            f"The smallest k certified at a risk of {measurement.target_risk}: "
            f"{'none' if best is None else f'{best} ({measurement.at(best).best})'} "
            f"for the best prompt, {'none' if random is None else random} for random prompts."
        )
    output.say(f"\nValid certificates. {together}:")
    rows = [
        [s.k, s.best, f"{s.best_risk:.3f}", _upper(s.best_upper), s.risk, _upper(s.random_upper)]
        for s in measurement.shots
    ]
    header = ["k", "best prompt", "test error", "risk at most", "random prompts", "risk at most"]
    output.print_table(header, rows, left=(1,))


def _print_estimates(measurement: Measurement) -> None:
    output.say(f"\nEstimates ± standard error. Ambiguity A = {measurement.ambiguity} nats.")
    if measurement.saliency is not None:
        output.say(f"Saliency S = {measurement.saliency}; k* = {measurement.saturation_point}.")
    columns = {
        "predictive KL": "predictive_kl",
        "error on own demonstrations": "own_risk",
        "leave-one-out error": "leave_one_out_risk",
        "variance over orders": "order_variance",
        "Theorem 6: S/k": "printed_order_variance",
    }
    _print_columns(measurement, columns)


def _print_papers(measurement: Measurement) -> None:
    if len(measurement.shots) > 1:
        output.say("\nThe paper's bounds as printed. They are refuted, and guarantee nothing:")
        rows = []
        for s in measurement.shots[1:]:
            gaps = (s.printed_gap_kl, s.printed_gap_ambiguity, s.printed_gap_saliency)
            rows.append([s.k, *(f"{float(s.own_risk or 0) + (gap or 0):.3f}" for gap in gaps)])
        header = ["k", "Theorem 2, predictive KL", "Theorem 2, A", "Theorem 3"]
        output.print_table(header, rows, left=())
    output.say("\nThe k-shot model as the zero-shot model's teacher, rewarded for the right label:")
    output.print_table(
        ["k", "beta", "reward gap", "KL excess", "KL from optimal"],
        [
            [gap.k, f"{gap.beta:g}", gap.reward_gap, gap.kl_excess, gap.variational_gap]
            for gap in measurement.decomposition
        ],
        left=(),
    )


def _print_columns(measurement: Measurement, columns: dict[str, str]) -> None:
    """Print those fields of the few-shot results that were measured."""
    shots = measurement.shots[1:]
    cells = {title: [getattr(s, name) for s in shots] for title, name in columns.items()}
    shown = {
        title: ["-" if v is None else f"{v:.5f}" if isinstance(v, float) else v for v in values]
        for title, values in cells.items()
        if any(value is not None for value in values)
    }
    if shown:
        rows = zip([s.k for s in shots], *shown.values(), strict=True)
        output.print_table(["k", *shown], rows, left=())

"""`iclbound simulate`: the papers' models at any size."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np

from iclbound import blr
from iclbound._support.files import write_csv
from iclbound._support.plots import plot_format, save_figure
from iclbound._support.printing import percent
from iclbound.cli import LazyGroup, output
from iclbound.experiments import icl_figures

_MOST_ROWS = 20
_HEADINGS = {
    "empirical_risk": "empirical",
    "population_risk": "population",
    "kl": "KL",
    "violation_rate": "violated",
    "population_gibbs_risk": "Gibbs risk",
    "certificate": "certificate",
    "miss_rate": "missed",
    "split_certificate": "split cert.",
    "split_miss_rate": "split missed",
}


def _in_a_folder(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Refuse a mistyped folder before the run, not after it."""
    if path is not None and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {str(path.parent)!r}")
    return path


def file_option(name: str, description: str) -> Callable[[output.Command], output.Command]:
    """Return an option that names a file to write."""
    kind = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option(name, type=kind, callback=_in_a_folder, help=description)


def check_files(csv: Path | None, plot: Path | None) -> None:
    """Refuse, before the run, a plot that could not be written or would replace the table."""
    if plot is not None:
        plot_format(plot)
        if csv is not None and csv.resolve() == plot.resolve():
            raise ValueError("--csv and --plot name the same file")


@click.group("simulate", cls=LazyGroup, modules={"policy": "simulate_policy"})
def command() -> None:
    """Simulate the papers' regression and teacher models."""


@command.command("blr", context_settings={"show_default": True})
@click.option("--d", "-d", type=int, default=10, help="The dimension.")
@click.option("--k-max", type=int, default=200, help="The most demonstrations.")
@click.option("--prior-var", default=1.0, help="The variance of each true weight.")
@click.option("--noise-var", default=1.0, help="The variance of a label's noise.")
@click.option("--signal", type=float, help="The paper's s: count violations of its Theorem 8.")
@click.option("--trials", default=2000, help="The number of random tasks.")
@click.option("--delta", default=0.05, help="The bounds' probability of failure.")
@click.option("--certificates", is_flag=True, help="Add valid certificates and their miss rates.")
@click.option("--split", default=0.5, help="The share that trains the split certificate's prior.")
@click.option("--seed", default=0, help="One seed always gives one result.")
@file_option("--csv", "Write every k, with standard errors, to this file.")
@file_option("--plot", "Draw the curves in this .png, .svg or .pdf file.")
@output.json_option
def regression(csv: Path | None, plot: Path | None, as_json: bool, **settings: Any) -> None:
    """Bayesian linear regression from k demonstrations."""
    check_files(csv, plot)
    if not settings["certificates"]:
        output.refuse_option("split", "applies only with --certificates")
        if settings["signal"] is None:
            output.refuse_option("delta", "applies only with --certificates or --signal")
    with output.progress("Trials") as progress:
        run = blr.simulate(**settings, progress=progress)
    columns = run.columns()
    if csv is not None:
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        write_csv(csv, list(columns), rows)
    if plot is not None:
        save_figure(icl_figures.simulation(run), plot)
    if as_json:
        output.print_json(run.settings() | columns)
    else:
        _print(run)


def _print(run: blr.Simulation) -> None:
    columns, k_max, floor = run.columns(), len(run.k), blr.expected_loss(0.0, run.noise_var)
    output.say(
        f"At k = {k_max:,} the population risk is {run.population_risk[-1]:.4g} and the noise "
        f"floor {floor:.4g} (d = {run.d:,}, trials = {run.trials:,})."
    )
    if run.violation_rate is not None:
        worst = int(run.violation_rate.argmax())
        output.say(
            f"Theorem 8 allows violations in {percent(run.delta)} of the trials. The most seen is "
            f"{percent(run.violation_rate[worst])}, at k = {worst + 1:,}."
        )
    shown = run.k.tolist()
    if k_max > _MOST_ROWS:
        round_numbers = np.outer(10 ** np.arange(len(str(k_max))), [1, 2, 5]).ravel().tolist()
        shown = [k for k in round_numbers if k < k_max] + [k_max]
    names = [name for name in _HEADINGS if name in columns]
    output.say()
    output.print_table(
        ["k", *(_HEADINGS[name] for name in names)],
        [[k, *(_cell(name, columns[name][k - 1]) for name in names)] for k in shown],
        left=(),
    )
    if len(shown) < k_max:
        output.note("\n--csv and --json give every k, with standard errors.")


def _cell(name: str, value: float) -> str:
    return f"{value:.2%}" if name.endswith("_rate") else f"{value:#.4g}"

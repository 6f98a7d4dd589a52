"""`iclbound simulate policy`: the teacher paper's five experiments."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from iclbound import policy
from iclbound._support.files import write_csv
from iclbound._support.plots import save_figure
from iclbound.cli import output
from iclbound.cli.simulate import check_files, file_option
from iclbound.experiments import teacher_figures as figures
from iclbound.policy.results import Result

_SETTINGS = ("trials", "repaired", "delta")


@dataclass(frozen=True)
class Experiment:
    """A simulator, and how the command line reaches it."""

    simulate: Callable[..., Result]
    draw: Callable[[Any], Any]
    summary: str
    lists: dict[str, str]
    """The options that take several numbers, and the simulator's names for them."""
    singles: tuple[str, ...]
    """Its other options, beyond those that all have."""


def _noise(beta: float = 1.0, **settings: Any) -> policy.Sensitivity:
    return policy.sensitivity(beta, **settings)


EXPERIMENTS = {
    "noise": Experiment(
        _noise,
        figures.noise,
        "The gaps of noisy teachers, and how often Corollary 2.4's two claims hold",
        {"sigma": "sigmas"},
        ("beta",),
    ),
    "sensitivity": Experiment(
        policy.sensitivity,
        figures.sensitivity,
        "The gaps of noisy teachers, for each beta and sigma",
        {"beta": "betas", "sigma": "sigmas"},
        (),
    ),
    "convergence": Experiment(
        policy.simulate_convergence,
        figures.convergence,
        "The teacher's gaps after n demonstrations",
        {"n": "n", "theta": "theta"},
        ("precision", "repaired"),
    ),
    "pac-bayes": Experiment(
        policy.simulate_pac_bayes,
        figures.pac_bayes,
        "The PAC-Bayes bound against the teacher's gap",
        {"n": "n"},
        ("beta", "delta", "repaired"),
    ),
    "teachers": Experiment(
        policy.compare_teachers,
        figures.teachers,
        "Five teachers",
        {"beta": "betas"},
        ("sigma",),
    ),
}


@click.command("policy", short_help="The teacher paper's five experiments.")
@click.argument("experiment", type=click.Choice(list(EXPERIMENTS)), default="noise")
@click.option("--actions", type=int, help="The number of actions.  [default: 50]")
@output.list_option("--beta", help="The weight of the KL in the objective.")
@output.list_option("--sigma", help="The noise in the teacher's logits.")
@output.list_option("--n", help="Numbers of demonstrations (convergence, pac-bayes).")
@output.list_option("--theta", help="The true parameter (convergence).")
@click.option("--precision", type=float, help="The prior's precision (convergence).")
@click.option("--delta", type=float, help="The bound's probability of failure (pac-bayes).")
@click.option("--repaired", is_flag=True, default=None, help="Use the repaired teacher or bound.")
@click.option("--trials", type=int, help="The number of trials.")
@click.option("--seed", default=0, show_default=True, help="One seed always gives one result.")
@file_option("--csv", "Write the results, with standard errors, to this file.")
@file_option("--plot", "Draw them in this .png, .svg or .pdf file.")
@output.json_option
def command(
    experiment: str, csv: Path | None, plot: Path | None, as_json: bool, **options: Any
) -> None:
    """The teacher paper's experiments; by default noise, at the paper's sizes.

    \b
    noise        teachers whose logits are the optimal policy's plus noise
    sensitivity  the same, over a grid of beta and sigma
    convergence  a teacher that sees more and more demonstrations
    pac-bayes    how often Theorem 2.2, or its repair, is violated
    teachers     the optimal, noisy, greedy, mixed and uniform teachers
    """
    chosen, arguments = EXPERIMENTS[experiment], _arguments(experiment, options)
    check_files(csv, plot)
    with output.progress("Trials") as progress:
        found = chosen.simulate(**arguments, progress=progress)
    columns = {name: column.tolist() for name, column in found.columns().items()}
    if csv is not None:
        write_csv(csv, list(columns), zip(*columns.values(), strict=True))
    if plot is not None:
        save_figure(chosen.draw(found), plot)
    settings = {name: columns.pop(name)[0] for name in _SETTINGS if name in columns}
    if as_json:
        output.print_json({"experiment": experiment} | arguments | settings | columns)
    else:
        _print(chosen.summary, settings, columns)


def _arguments(experiment: str, options: dict[str, Any]) -> dict[str, Any]:
    chosen, arguments = EXPERIMENTS[experiment], {}
    for name, value in options.items():
        if value in (None, ()):
            continue
        if name in chosen.lists:
            arguments[chosen.lists[name]] = value
        elif name not in ("actions", "trials", "seed", *chosen.singles):
            raise ValueError(f"the {experiment} experiment has no --{name}")
        elif isinstance(value, tuple) and len(value) > 1:
            raise ValueError(f"the {experiment} experiment takes one --{name}, not {len(value)}")
        else:
            arguments[name] = value[0] if isinstance(value, tuple) else value
    return arguments


def _print(summary: str, settings: dict[str, Any], columns: dict[str, list[Any]]) -> None:
    reading = {True: ", as repaired", False: ", as printed"}.get(settings.get("repaired", ""), "")
    output.say(f"{summary}{reading} (trials = {settings['trials']:,}).\n")
    shown = {name: column for name, column in columns.items() if not name.endswith("_se")}
    cells = [[_cell(name, value) for value in column] for name, column in shown.items()]
    output.print_table(
        [name.replace("_", " ") for name in shown], zip(*cells, strict=True), left=()
    )
    output.note("\n--csv and --json add standard errors.")


def _cell(name: str, value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    is_share = name.endswith("_rate") and name != "claimed_rate"
    return f"{value:.2%}" if is_share else f"{value:.4g}"

"""`iclbound reproduce gpt2`: the ICL paper's experiments with a real model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iclbound.cli import models, output
from iclbound.cli.reproduce import reports_option

if TYPE_CHECKING:
    from iclbound.experiments.report import Table


@click.command("gpt2", context_settings={"show_default": True})
@reports_option
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with TASK_pool.csv and TASK_test.csv, in place of the Hugging Face data sets.",
)
@models.single_option("--model", default=["openai-community/gpt2"], help="The paper's, or another.")
@click.option("--draws", default=20, help="Random prompts for each k.")
@click.option("--examples", default=100, help="Test examples for each task.")
@models.device_option
def command(out: Path, **options: Any) -> None:
    """Rerun the ICL paper's Tables 6 and 7 and Figure 4 on GPT-2.

    At the paper's sizes this is a long run on a CPU. Repeat the command to resume it.
    """
    from iclbound.experiments import gpt2
    from iclbound.experiments.writer import write

    with models.scoring_progress(out) as progress:
        measurements = gpt2.measure_tasks(out, progress=progress, **options)
    report = gpt2.report(measurements)
    page = write(report, out, "gpt2")
    for table in report.tables():
        if table.shown:
            _print(table)
    output.say(f"The report, with its figures, is {page}")


def _print(table: Table) -> None:
    rows = [
        [
            column.text(row) + (f" ({column.printed[row]})" if column.printed else "")
            for column in table.columns
        ]
        for row in table.rows
    ]
    compared = any(column.printed for column in table.columns)
    output.say(table.title + (", measured (printed)" if compared else ""))
    output.print_table([column.name for column in table.columns], rows)
    output.say(f"{table.note}\n")

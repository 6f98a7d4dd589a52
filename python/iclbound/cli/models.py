"""What the commands that run a language model share."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import click

from iclbound.cli import output

out_option = click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results. A run resumes from it.",
)
repeats_option = click.option(
    "--repeats",
    type=click.Choice(["drop", "keep"]),
    help="If test examples repeat: drop the copies, or keep them as independent draws.",
)
chat_option = click.option("--chat", is_flag=True, help="Use the model's chat template.")
device_option = click.option(
    "--device", default="cpu", show_default=True, help="cpu, cuda, cuda:N, mps, or auto."
)
dtype_option = click.option(
    "--dtype",
    default="float32",
    show_default=True,
    type=click.Choice(["float32", "bfloat16", "float16"]),
    help="The precision in which the model runs.",
)


def single_option(name: str, **settings: Any) -> Callable[[Any], Any]:
    """Return an option that may be given only once. Click would keep the last, and say nothing."""

    def only(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> str | None:
        if len(set(values)) > 1:
            raise click.UsageError(
                f"a measurement has one {name}, not {len(set(values))}: "
                "run the command for each, with its own --out"
            )
        return values[0] if values else None

    return click.option(name, multiple=True, callback=only, **settings)


def hide_loading_bar() -> None:
    """Switch off the bar that a model shows as it loads, which would fight with ours."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


@contextmanager
def progress(out: Path, steps: str, line: str) -> Iterator[Callable[[int, int], None]]:
    """Show the steps as a bar, or now and then as a `line` in a log, and say how to resume."""
    finished, next_line = 0, 10
    with output.progress(steps.capitalize()) as bar:

        def show(done: int, total: int) -> None:
            nonlocal finished, next_line
            finished = done
            bar(done, total)
            if done >= min(next_line, total) and not sys.stderr.isatty():
                output.note(line.format(done, total))
                next_line = done + max(min(done, total // 10), 10)

        try:
            yield show
        except BaseException:
            if finished:
                output.note(f"Finished {steps} are kept in {out}: the same command resumes.")
            raise


def scoring_progress(out: Path) -> AbstractContextManager[Callable[[int, int], None]]:
    """Return `progress` for the prompts of a measurement."""
    hide_loading_bar()
    return progress(out, "prompts", "Scored {:,} of {:,} prompts.")

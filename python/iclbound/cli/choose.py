"""`iclbound choose`: race a file of prompts on a model, and certify the winner."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from iclbound.cli import certificates, models, output
from iclbound.cli.sections import SectionedCommand


@click.command(
    "choose",
    short_help="Find a good prompt in few calls, and certify it.",
    cls=SectionedCommand,
    headings={"endpoint": "A served model", "chat": "A local model"},
    context_settings={"show_default": True},
)
@click.argument("prompts", metavar="PROMPTS.toml", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--data", metavar="FILE", help="Labelled examples, unless PROMPTS.toml names them.")
@click.option("--model", required=True, help="A Hugging Face name, a folder, or a served model.")
@models.out_option
@click.option(
    "--min-score", type=float, help="Exit 1 unless this accuracy is shown; give up early."
)
@click.option("--max-risk", type=float, help="The same limit, as an error rate.")
@click.option("--budget", type=int, help="The most calls to make.")
@click.option(
    "--dry-run", is_flag=True, help="Only check the files, and count the calls it may make."
)
@certificates.delta_option
@click.option("--tried", type=int, help="How many prompts were tried, if more than the file holds.")
@click.option("--seed", default=0, help="Shuffles the examples.")
@models.repeats_option
@output.json_option
@click.option(
    "--endpoint",
    metavar="URL",
    help="An OpenAI-compatible server, such as http://localhost:8000/v1. Its key, if it needs one, "
    "is read from ICLBOUND_API_KEY.",
)
@click.option("--concurrency", default=8, type=click.IntRange(1, 512), help="Requests at once.")
@click.option(
    "--timeout", default=120.0, type=click.FloatRange(0.001, 86_400), help="Seconds for a reply."
)
@click.option("--retries", default=5, type=click.IntRange(0), help="Further tries of a request.")
@click.option(
    "--count-failures",
    is_flag=True,
    help="Count a request that still times out, or that the server fails on, as a wrong answer.",
)
@models.chat_option
@models.device_option
@models.dtype_option
def command(
    prompts: Path,
    data: str | None,
    model: str,
    out: Path,
    dry_run: bool,
    repeats: str | None,
    endpoint: str | None,
    concurrency: int,
    timeout: float,
    retries: int,
    count_failures: bool,
    chat: bool,
    device: str,
    dtype: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Run named prompts on labelled examples, drop those that fall behind, and certify the winner.

    The winning prompt, its certificate and a report go to the folder --out. Repeat a command to
    resume it.

    PROMPTS.toml has a table for each prompt, whose template names columns of the data in braces.
    In place of labels, give a scoring of "exact", "contains", "pattern" or "number".

    \b
      labels = ["Negative", "Positive"]
      [prompts.terse]
      template = "Review: {text}\\nSentiment:"
    """
    from iclbound.choosing.race import most_calls
    from iclbound.lm import responders
    from iclbound.lm.choosing import REPLIES, REPORT, PromptRace
    from iclbound.lm.endpoint import Endpoint, FailedCallError
    from iclbound.lm.measuring import model_class
    from iclbound.lm.prompt_file import read_prompt_file

    _refuse_unused_options(is_served=endpoint is not None)
    file = read_prompt_file(prompts)
    if file.request and endpoint is None:
        raise ValueError(f"{prompts}: request applies only with --endpoint")
    items, notes = file.test_items(data, repeats)
    most = most_calls(len(file.prompts), len(items), options["budget"])
    output.note(
        f"At most {most:,} calls, for {len(file.prompts):,} prompts and {len(items):,} examples."
    )
    if dry_run:
        return
    with ExitStack() as stack:
        if endpoint is None:
            models.hide_loading_bar()
            loaded = model_class().load(model, device=device, dtype=dtype)
            responder = responders.local(file, loaded, chat)
        else:
            server = Endpoint(endpoint, model, timeout=timeout, retries=retries)
            options["executor"] = stack.enter_context(ThreadPoolExecutor(concurrency))
            # It closes first, so that a second Ctrl-C ends the retries.
            responder = responders.served(file, stack.enter_context(closing(server)))
            options["concurrency"] = concurrency
            options["failures"] = FailedCallError if count_failures else ()
        race = PromptRace(file, responder, out)
        progress = stack.enter_context(
            models.progress(out, "calls", "Finished {:,} of at most {:,} calls.")
        )
        try:
            winner = race.run(items, notes, progress=progress, **options)
        except FailedCallError as error:
            where = " ".join(error.__notes__)
            raise ValueError(f"{error}. {where} --count-failures would count it as wrong") from None
    for kind, count in race.odd_replies.items():
        output.note(f"Wrong replies that were {kind}: {count:,}. See {out / REPLIES}.")
    output.note(f"The winning prompt is {race.best_prompt}, and the report is {out / REPORT}.")
    certificates.report(winner)


def _refuse_unused_options(is_served: bool) -> None:
    if is_served:
        for name in ("chat", "device", "dtype"):
            output.refuse_option(name, "applies only to a local model, not with --endpoint")
    else:
        for name in ("concurrency", "timeout", "retries", "count_failures"):
            output.refuse_option(name, "applies only with --endpoint")

"""What the commands that run a language model share."""

import os
from pathlib import Path

import click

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


def hide_loading_bar() -> None:
    """Switch off the bar that a model shows as it loads, which would fight with ours."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

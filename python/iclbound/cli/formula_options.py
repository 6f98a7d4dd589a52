"""What the commands that take a formula share: each of its arguments is an option."""

from __future__ import annotations

import difflib
import re
from typing import Any

import click

from iclbound.formulas import Formula, Side

side_option = click.option(
    "--side",
    type=click.Choice(["upper", "lower"]),
    help="The kind of bound that your own formula is.",
)


class FormulaCommand(click.Command):
    """A command whose function gets the formula as `name`, and its arguments' texts as `given`."""

    ignore_unknown_options = True
    allow_extra_args = True

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["FORMULA", "[--ARGUMENT VALUE]...", "[OPTIONS]"]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Without the space, click would find the option -h in the formula "-ln(h)".
        return super().parse_args(ctx, [re.sub(r"^-(?!-|h$)", " -", word) for word in args])

    def invoke(self, ctx: click.Context) -> Any:
        names, given, words = [], {}, map(str.strip, ctx.args)
        for word in words:
            if not word.startswith("--"):
                names.append(word)
                continue
            option, equals, value = word.partition("=")
            value = value if equals else next(words, "--")
            if value.startswith("--"):
                own = [spelling for parameter in self.params for spelling in parameter.opts]
                near = difflib.get_close_matches(option[:80], own, n=1, cutoff=0.7)
                hint = f"; did you mean {near[0]}?" if near else ""
                raise ValueError(f"{option[:80]} needs a value{hint}")
            given[option[2:].replace("-", "_")] = value
        if len(names) > 1:
            raise ValueError(
                f"{names[1][:80]!r} is one word too many: name each argument, as in --risk 0.1, "
                "and put quotes around a formula or a vector"
            )
        ctx.params |= {"name": names[0] if names else None, "given": given}
        return super().invoke(ctx)


def flag(argument: str) -> str:
    """Give the option that sets an argument."""
    return "--" + argument.replace("_", "-")


def find_formula(name: str | None, side: Side) -> Formula:
    """Find a formula by its name, by the id of the claim that prints it, or by its text."""
    from iclbound import claims
    from iclbound.reference.user_formulas import resolve

    if name is None:
        raise ValueError("give a formula's name or text; `iclbound bound` lists the names")
    for claim in claims.entries():
        if claim.id == name.lower():
            if len(claim.functions) != 1:
                choice = " or ".join(claim.functions) or f"`iclbound claims {claim.id}`"
                raise ValueError(f"{claim.id} is not one formula: use {choice}")
            return resolve(claim.functions[0], side)
    return resolve(name, side)

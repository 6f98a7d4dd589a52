"""Help that lists a command's many options under headings."""

from collections.abc import Collection, Mapping
from typing import Any

import click


class SectionedCommand(click.Command):
    """A command whose help has sections.

    `headings` maps an option's name to the heading of the section that starts with it. `omitted`
    names the options of a shared set that this command does not take.
    """

    def __init__(
        self,
        *arguments: Any,
        headings: Mapping[str, str],
        omitted: Collection[str] = (),
        **settings: Any,
    ) -> None:
        super().__init__(*arguments, **settings)
        self.params = [parameter for parameter in self.params if parameter.name not in omitted]
        self.headings = headings

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        heading = "Options"
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                heading = self.headings.get(option.name or "", heading)
                sections.setdefault(heading if option in self.params else "Options", []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows, col_max=24)

"""What a newcomer sees first."""

import re
import shlex

import click
import pytest
from click.testing import CliRunner

from iclbound.cli import main


def commands(group, words=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*words, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))


COMMANDS = dict(commands(main))


def help_of(*words):
    result = CliRunner().invoke(main, [*words, "--help"])
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_help_explains_every_option_and_its_examples_parse(words):
    command, text = COMMANDS[words], help_of(*words)
    for option in command.params:
        if isinstance(option, click.Option):
            assert option.help and option.opts[0] in text
    for heading in getattr(command, "headings", {}).values():
        assert f"\n{heading}:\n" in text
    for example in re.findall(r"^ +iclbound (.*?)(?: > \S+)?$", text, re.MULTILINE):
        command.make_context(words[-1], shlex.split(example)[len(words) :])


def test_every_command_is_listed_with_a_whole_sentence():
    for words in COMMANDS:
        listing = help_of(*words[:-1])
        assert re.search(rf"^  {words[-1]} +[A-Z]", listing, re.MULTILINE)
        assert not re.search(r"[a-z]\.\.\.", listing)


def test_a_mistyped_command_gets_the_nearest():
    result = CliRunner().invoke(main, ["cerify", "results.csv"])
    assert result.exit_code == 2 and "Did you mean 'certify'?" in result.stderr

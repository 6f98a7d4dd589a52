"""A TOML file of named prompts for one task, and the examples to try them on."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from iclbound._support.checks import whole_number
from iclbound._support.repeats import copied_rows
from iclbound.lm.answers import RULES, Scoring
from iclbound.lm.data import label_reader, read_rows
from iclbound.lm.tasks import Source, Task, check_keys, named_source
from iclbound.lm.templates import Template, plain_words

MAX_BYTES = 16 << 20
_OWN_KEYS = ("template", "instruction", "separator", "demonstrations")
_TASK_KEYS = (
    *("test", "labels", "label_column", "label_values"),
    *("scoring", "pattern", "max_tokens", "request"),
)
_MAX_TOKENS = {"label": 16, "exact": 64}
_MAX_TOKENS_WITH_REASONING = 512


@dataclass(frozen=True)
class Item:
    """An example: its text in each column that a prompt uses, and the right answer."""

    texts: Mapping[str, str]
    answer: str

    def content(self, fields: Sequence[str]) -> tuple[str, ...]:
        """What makes two examples the same, to a prompt with these fields."""
        return tuple(plain_words(self.texts[name]) for name in fields)


@dataclass(frozen=True)
class Prompt:
    """A template with its demonstrations."""

    name: str
    template: Template
    demonstrations: tuple[Item, ...]

    def text(self, item: Item | None) -> str:
        """Write the prompt for an example or, given None, with its fields left open."""
        return self.template.as_text(self._shown(), self.texts_of(item))

    def messages(self, item: Item | None) -> list[dict[str, str]]:
        """Like `text`, as the turns of a chat."""
        return self.template.as_messages(self._shown(), self.texts_of(item))

    def texts_of(self, item: Item | None) -> tuple[str, ...]:
        """Return an example's text for each field of the template."""
        if item is None:
            return self.template.placeholders
        return tuple(item.texts[name] for name in self.template.fields)

    def _shown(self) -> list[tuple[tuple[str, ...], str]]:
        return [(self.texts_of(item), item.answer) for item in self.demonstrations]


@dataclass(frozen=True)
class PromptFile:
    """The prompts, and how their replies are asked for and scored."""

    prompts: Mapping[str, Prompt]
    scoring: Scoring
    max_tokens: int
    request: Mapping[str, Any]
    test: Source | None
    label_column: str
    #: Says how the data spell the labels, if there are any.
    task: Task | None

    def read_items(self, source: Source, fields: Sequence[str], part: str) -> list[Item]:
        """Read examples, with each label spelled as in the list of labels."""
        task = self.task
        spelled = () if task is None else task.label_values or task.labels
        rows = read_rows(source, fields, self.label_column, part, spelled)
        if task is None:
            answers = [self.scoring.check_answer(place, cell) for place, _, cell in rows]
        else:
            label_of = label_reader(task)
            answers = [task.labels[label_of(place, cell)] for place, _, cell in rows]
        texts = (dict(zip(fields, row[1], strict=True)) for row in rows)
        return list(map(Item, texts, answers))

    def test_items(self, data: Source | None, repeats: str | None) -> tuple[list[Item], list[str]]:
        """Return the test examples that count as evidence, and notes on the others."""
        source = self.test if data is None else data
        if source is None:
            raise ValueError("there are no examples: give --data FILE, or the key test")
        prompts = self.prompts.values()
        fields = list(dict.fromkeys(name for one in prompts for name in one.template.fields))
        items = self.read_items(source, fields, "data")
        copies = copied_rows([item.content(fields) for item in items], repeats)
        shown: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
        for prompt in prompts:
            for item in prompt.demonstrations:
                own = prompt.template.fields
                shown.setdefault(own, set()).add(item.content(own))
        kept = [
            item
            for row, item in enumerate(items)
            if row not in copies and not any(item.content(own) in shown[own] for own in shown)
        ]
        left_out = {
            "as copies of earlier ones": len(copies),
            "for being demonstrations": len(items) - len(copies) - len(kept),
        }
        return kept, [f"Left out {n:,} of the examples, {why}." for why, n in left_out.items() if n]


def read_prompt_file(path: Path) -> PromptFile:
    """Read the prompts and their demonstrations, or raise ValueError naming the fault."""
    with path.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(
            f"{path} holds more than {MAX_BYTES >> 20} MiB, the limit for a file of prompts: give "
            "long lists of demonstrations as files"
        )
    try:
        settings = tomllib.loads(content.decode("utf-8-sig"))
    except (RecursionError, ValueError) as error:
        raise ValueError(f"{path} is not UTF-8 TOML: {error}") from None
    where = ""
    try:
        check_keys(settings, (*_OWN_KEYS, *_TASK_KEYS, "prompts"), ["prompts"])
        tables = _prompt_tables(settings["prompts"])
        file, prompts = _without_prompts(settings, path.parent), {}
        shared = {key: settings[key] for key in _OWN_KEYS if key in settings}
        for name, own in tables.items():
            where = f", prompt {name!r}"
            prompts[name] = _prompt(file, name, shared | own, path.parent)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}{where}: {error}") from None
    return replace(file, prompts=prompts)


def _prompt_tables(given: object) -> dict[str, dict[str, Any]]:
    if not (isinstance(given, dict) and given):
        raise ValueError("write each prompt as a table, such as [prompts.terse]")
    tables = {name: x if isinstance(x, dict) else {"template": x} for name, x in given.items()}
    # In TOML, a key that is added at the end of a file falls into its last table.
    for key in _TASK_KEYS:
        if any(key in table for table in (tables, *tables.values())):
            raise ValueError(f"{key} is a key for all prompts: move it to the top of the file")
    return tables


def _without_prompts(settings: Mapping[str, Any], folder: Path) -> PromptFile:
    label_column, task = _text(settings, "label_column", "label"), None
    rule = _text(settings, "scoring", "label" if "labels" in settings else "")
    if rule not in RULES:
        raise ValueError(f"give labels, or scoring as one of {', '.join(map(repr, RULES))}")
    if (rule == "label" or "label_values" in settings) and "labels" not in settings:
        raise ValueError("the key 'labels' is missing")
    if "labels" in settings:
        task = Task("{text}", settings["labels"], label_values=settings.get("label_values"))
    scoring = Scoring(rule, () if task is None else task.labels, _pattern(settings, rule))
    max_tokens = settings.get("max_tokens", _MAX_TOKENS.get(rule, _MAX_TOKENS_WITH_REASONING))
    request = settings.get("request", {})
    if not isinstance(request, dict) or request.keys() & {"model", "messages", "stream", "n"}:
        raise ValueError("request must be a table, without model, messages, stream or n")
    json.dumps(request, allow_nan=False)
    test = named_source("test", settings["test"], folder) if "test" in settings else None
    max_tokens = whole_number("max_tokens", max_tokens)
    return PromptFile({}, scoring, max_tokens, request, test, label_column, task)


def _pattern(settings: Mapping[str, Any], rule: str) -> re.Pattern[str] | None:
    if ("pattern" in settings) != (rule == "pattern"):
        raise ValueError('scoring = "pattern" and the key pattern need each other')
    if rule != "pattern":
        return None
    try:
        pattern = re.compile(_text(settings, "pattern", ""), re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"pattern is not a regular expression: {error}") from None
    if pattern.groups > 1:
        raise ValueError("pattern may have one group, for the answer: write any other as (?:...)")
    return pattern


def _prompt(file: PromptFile, name: str, settings: Mapping[str, Any], folder: Path) -> Prompt:
    check_keys(settings, _OWN_KEYS, ["template"])
    template = Template(
        _text(settings, "template", ""),
        _text(settings, "instruction", ""),
        _text(settings, "separator", Task.separator),
    )
    template.check(file.label_column)
    source = settings.get("demonstrations", [])
    if not isinstance(source, list):
        source = named_source("demonstrations", source, folder)
    shown = file.read_items(source, template.fields, "demonstrations") if source else []
    return Prompt(name, template, tuple(shown))


def _text(settings: Mapping[str, Any], key: str, default: str) -> str:
    if not isinstance(value := settings.get(key, default), str):
        raise TypeError(f"{key} must be text in quotes, not {value!r:.60}")
    return value

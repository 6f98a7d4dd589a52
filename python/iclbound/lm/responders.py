"""The ways to get a prompt's reply to an example: from a server, or from a local model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from iclbound.lm.answers import RULES, Reply
from iclbound.lm.endpoint import Endpoint
from iclbound.lm.prompt_file import Item, Prompt, PromptFile
from iclbound.lm.tasks import Example, Task

if TYPE_CHECKING:
    from iclbound.lm.model import LanguageModel

Replies = Callable[[Prompt, Sequence[Item]], list[Reply]]

# Queries that are scored together share one pass over their demonstrations.
_QUERIES_AT_ONCE = 64
_REPLIES_AT_ONCE = 16


@dataclass(frozen=True)
class Responder:
    """A model as the race uses it.

    Attributes
    ----------
    settings
        What its replies depend on, besides the prompt and the example.
    description
        A sentence on the model, and on what counts as correct.
    """

    replies: Replies
    chat: bool
    settings: Mapping[str, object]
    description: str
    batch_size: int = 1


def served(file: PromptFile, endpoint: Endpoint) -> Responder:
    """Ask a server for each reply."""

    def replies(prompt: Prompt, items: Sequence[Item]) -> list[Reply]:
        return [endpoint.reply(prompt.messages(x), file.max_tokens, file.request) for x in items]

    settings = {"model": endpoint.model, "endpoint": endpoint.address, "request": file.request}
    return Responder(replies, True, settings, _describe_replies(file, endpoint.model))


def local(file: PromptFile, model: LanguageModel, chat: bool) -> Responder:
    """Take a local model's likeliest label or, under any other scoring, its greedy reply."""
    settings = {"model": model.fingerprint(), "dtype": str(model.network.dtype), "chat": chat}
    if file.scoring.rule == "label":
        description = f"Correct means that {model.name} finds the example's label the likeliest."
        picker = _label_picker(file, model, chat)
        return Responder(picker, chat, settings, description, _QUERIES_AT_ONCE)
    replies = partial(_generated, model, chat, file.max_tokens)
    return Responder(replies, chat, settings, _describe_replies(file, model.name), _REPLIES_AT_ONCE)


def _describe_replies(file: PromptFile, model: str) -> str:
    return f"Correct means that the reply of {model} {RULES[file.scoring.rule]}."


def _generated(
    model: LanguageModel, chat: bool, max_tokens: int, prompt: Prompt, items: Sequence[Item]
) -> list[Reply]:
    from iclbound.lm.generating import continue_texts, reply_to_chats

    if chat:
        return reply_to_chats(model, list(map(prompt.messages, items)), max_tokens)
    texts = list(map(prompt.text, items))
    return continue_texts(model, texts, max_tokens, prompt.template.separator)


def _label_picker(file: PromptFile, model: LanguageModel, chat: bool) -> Replies:
    from iclbound.lm.prompts import PromptWriter

    labels, writers = file.scoring.labels, {}
    for name, prompt in file.prompts.items():
        wording = prompt.template
        task = Task(
            wording.text, labels, instruction=wording.instruction, separator=wording.separator
        )
        writers[name] = PromptWriter(task, model.tokenizer, chat=chat)

    def pick(prompt: Prompt, items: Sequence[Item]) -> list[Reply]:
        def example(item: Item) -> Example:
            return Example(prompt.texts_of(item), labels.index(item.answer))

        shown = list(map(example, prompt.demonstrations))
        scores = model.answer(writers[prompt.name], [(shown, example(item)) for item in items])
        return [Reply(labels[label]) for label in scores.argmax(axis=1)]

    return pick

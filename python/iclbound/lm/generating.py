"""Greedy replies from a local model."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
import transformers

from iclbound.lm.answers import Reply
from iclbound.lm.model import LanguageModel
from iclbound.lm.prompts import chat_text, opening_tokens

# This limits the memory. It also leaves a text of over 4,096 tokens by itself: past that length,
# some models encode the positions of the whole batch in another way.
_TOKENS_AT_ONCE = 8192


def reply_to_chats(
    model: LanguageModel, chats: Sequence[list[dict[str, str]]], max_tokens: int
) -> list[Reply]:
    """Return the next turn of each chat."""
    texts = [chat_text(model.tokenizer, messages) for messages in chats]
    prompts = [model.tokenizer.encode(text, add_special_tokens=False) for text in texts]
    return _in_batches(model, prompts, max_tokens, "")


def continue_texts(
    model: LanguageModel, texts: Sequence[str], max_tokens: int, stop: str
) -> list[Reply]:
    """Return what follows each text, up to `stop`."""
    opening = opening_tokens(model.tokenizer)
    # A token carries the space before it, so a space at the end would mislead the model.
    prompts = [model.tokenizer.encode(text.rstrip(" "), add_special_tokens=False) for text in texts]
    return _in_batches(model, [[*opening, *prompt] for prompt in prompts], max_tokens, stop)


def _in_batches(
    model: LanguageModel, prompts: list[list[int]], max_tokens: int, stop: str
) -> list[Reply]:
    longest = max(map(len, prompts))
    if model.context is not None and longest + max_tokens > model.context:
        raise ValueError(
            f"a prompt of {longest} tokens and a reply of {max_tokens} (max_tokens) do not fit "
            f"in the {model.context} that {model.name} takes"
        )
    size = max(1, _TOKENS_AT_ONCE // (longest + max_tokens)) if _can_pad(model) else 1
    batches = (prompts[start : start + size] for start in range(0, len(prompts), size))
    return [reply for batch in batches for reply in _generate(model, batch, max_tokens, stop)]


def _can_pad(model: LanguageModel) -> bool:
    """A model that takes no positions may count the padding among them, or read it."""
    return "position_ids" in inspect.signature(model.network.forward).parameters


def _generate(
    model: LanguageModel, prompts: list[list[int]], max_tokens: int, stop: str
) -> list[Reply]:
    network, tokenizer, width = model.network, model.tokenizer, max(map(len, prompts))
    declared = network.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])}

    def reply(row: torch.Tensor) -> Reply:
        tokens = row[width:].tolist()
        own = list(takewhile(lambda token: token not in ends, tokens))
        text = str(tokenizer.decode(own, skip_special_tokens=True)).lstrip()
        text, stopped, _ = text.partition(stop) if stop else (text, "", "")
        return Reply(text.strip(), truncated=not stopped and len(own) == len(tokens))

    def are_finished(rows: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        return torch.tensor([not reply(row).truncated for row in rows], device=rows.device)

    # A repetition penalty sees the padding, so that is a token which the prompt holds anyway.
    padded = [prompt[:1] * (width - len(prompt)) + prompt for prompt in prompts]
    mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
    rows = network.generate(
        torch.tensor(padded, device=network.device),
        attention_mask=torch.tensor(mask, device=network.device),
        max_new_tokens=max_tokens,
        do_sample=False,
        num_beams=1,
        pad_token_id=tokenizer.eos_token_id,
        stopping_criteria=transformers.StoppingCriteriaList([are_finished]),
    )
    return list(map(reply, rows))

"""Greedy replies from a local model."""

from __future__ import annotations

from typing import Any

import torch
import transformers

from iclbound.lm.answers import Reply
from iclbound.lm.model import LanguageModel
from iclbound.lm.prompts import chat_text, opening_tokens


def reply_to_chat(model: LanguageModel, messages: list[dict[str, str]], max_tokens: int) -> Reply:
    """Return the next turn of a chat."""
    text = chat_text(model.tokenizer, messages)
    return _generate(model, model.tokenizer.encode(text, add_special_tokens=False), max_tokens, "")


def continue_text(model: LanguageModel, text: str, max_tokens: int, stop: str) -> Reply:
    """Return what follows a text, up to `stop`."""
    # A token carries the space before it, so a space at the end would mislead the model.
    tokens = model.tokenizer.encode(text.rstrip(" "), add_special_tokens=False)
    return _generate(model, [*opening_tokens(model.tokenizer), *tokens], max_tokens, stop)


def _generate(model: LanguageModel, prompt: list[int], max_tokens: int, stop: str) -> Reply:
    if model.context is not None and len(prompt) + max_tokens > model.context:
        raise ValueError(
            f"a prompt of {len(prompt)} tokens and a reply of {max_tokens} (max_tokens) do not fit "
            f"in the {model.context} that {model.name} takes"
        )
    network, tokenizer = model.network, model.tokenizer
    declared = network.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])}

    def written(tokens: torch.Tensor) -> str:
        return str(tokenizer.decode(tokens[0, len(prompt) :], skip_special_tokens=True)).lstrip()

    def is_finished(tokens: torch.Tensor, *_: Any, **__: Any) -> bool:
        return int(tokens[0, -1]) in ends or (bool(stop) and stop in written(tokens))

    inputs = torch.tensor([prompt], device=network.device)
    tokens = network.generate(
        inputs,
        attention_mask=torch.ones_like(inputs),
        max_new_tokens=max_tokens,
        do_sample=False,
        num_beams=1,
        pad_token_id=tokenizer.eos_token_id,
        stopping_criteria=transformers.StoppingCriteriaList([is_finished]),
    )
    text = written(tokens).partition(stop)[0] if stop else written(tokens)
    return Reply(text.strip(), truncated=not is_finished(tokens))

"""A causal language model that scores a task's labels."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from iclbound.lm.engine import Engine, Method
from iclbound.lm.prompts import PromptWriter, Question
from iclbound.lm.tasks import Example, Task

_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
_CONTEXT_SETTINGS = ("max_position_embeddings", "max_seq_len")
# Token lists are Python objects: this many continuations at a time keeps them in tens of megabytes.
_CONTINUATIONS_AT_ONCE = 2048


class LanguageModel:
    """A `transformers` causal model with its tokenizer.

    A model that is already loaded is used as it is, on its device and in its precision.

    Raises
    ------
    ValueError
        If the model is in training mode or is not causal, or the tokenizer has no vocabulary.
    """

    def __init__(self, network: Any, tokenizer: Any, *, name: str | None = None) -> None:
        if network.training:
            raise ValueError("the model is in training mode, where dropout is on: call .eval()")
        self.network, self.tokenizer = network, tokenizer
        self.name: str = name or network.name_or_path or type(network).__name__
        if not tokenizer("a", add_special_tokens=False)["input_ids"]:
            raise ValueError(f"{self.name} has no tokenizer: save its tokenizer beside it")
        config = network.config.get_text_config()
        sizes = [getattr(config, setting, None) for setting in _CONTEXT_SETTINGS]
        self.context: int | None = next((s for s in sizes if isinstance(s, int) and s > 0), None)
        self._vocabulary = network.get_input_embeddings().weight.shape[0]
        self.engine = Engine(network)
        if self.engine.looks_ahead():
            raise ValueError(f"{self.name} is not a causal language model: it reads later tokens")

    @classmethod
    def load(
        cls, name: str | os.PathLike[str], *, device: str = "cpu", dtype: str = "float32"
    ) -> LanguageModel:
        """Load a model by its Hugging Face name or from a folder. Its own code is never run.

        `device` is a torch device, or "auto" for a GPU where there is one.

        Raises
        ------
        ValueError
            If the device is missing, or the model cannot be loaded whole as a causal one.
        """
        if dtype not in _DTYPES:
            raise ValueError(f"dtype must be one of {', '.join(_DTYPES)}, not {dtype!r}")
        name, place = os.fspath(name), _device(device)
        try:
            loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(
                name, dtype=_DTYPES[dtype], trust_remote_code=False, output_loading_info=True
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except Exception as error:  # Each file format has errors of its own.
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            raise ValueError(f"cannot load {name} as a causal language model: {reason}") from error
        network, loading = loaded
        if missing := sorted(loading["missing_keys"]):
            # `transformers` would carry on with random numbers in their place.
            raise ValueError(
                f"cannot load {name} as a causal language model: it lacks the weight {missing[0]}"
            )
        _fuse_activations(network)
        return cls(network.to(place).eval(), tokenizer, name=name)

    def score(
        self,
        task: Task,
        demonstrations: Sequence[Example],
        queries: Sequence[Example],
        *,
        chat: bool = False,
        method: Method | None = None,
    ) -> NDArray[np.float64]:
        """Return each label's log-probability: a row for each query, a column for each label.

        Tokens that all labels begin with are not counted. `method` overrides the choice between
        "packed" and "batches"; "plain" is one forward pass for each prompt.

        Raises
        ------
        ValueError
            If a prompt does not fit the context, or the model returns NaN.
        """
        writer = PromptWriter(task, self.tokenizer, chat=chat)
        return self.answer(writer, [(demonstrations, query) for query in queries], method)

    def answer(
        self, writer: PromptWriter, questions: Sequence[Question], method: Method | None = None
    ) -> NDArray[np.float64]:
        """Like `score`, for questions that each bring their own demonstrations."""
        labels = len(writer.task.labels)
        scores = np.empty((len(questions), labels))
        step = max(1, _CONTINUATIONS_AT_ONCE // labels)
        for first in range(0, len(questions), step):
            continuations = writer.continuations(questions[first : first + step])
            longest = max(len(continuation.tokens) - 1 for continuation in continuations)
            if self.context is not None and longest > self.context:
                raise ValueError(f"a prompt has {longest} tokens; {self.name} takes {self.context}")
            if (token := max(max(c.tokens) for c in continuations)) >= self._vocabulary:
                raise ValueError(f"the tokenizer is not {self.name}'s, which has no token {token}")
            values = self.engine.log_probabilities(continuations, method)
            scores[first : first + step] = values.reshape(-1, labels)
        if not np.isfinite(scores).all():
            raise ValueError(f"{self.name} gave a label a score that is not finite: use float32")
        return scores

    def fingerprint(self) -> str:
        """Hash a sample of every weight, so that a retrained model is not taken for the old one."""
        digest = hashlib.sha256()
        for weight in self.network.parameters():
            sample = weight.detach().flatten()[:: weight.numel() // 1024 | 1]
            digest.update(sample.float().cpu().numpy().tobytes())
        return digest.hexdigest()[:16]


def _device(name: str) -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return accelerator or torch.device("cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise ValueError(f"device must be auto, cpu, cuda, cuda:N or mps, not {name!r}") from None
    if device.type != "cpu" and not (
        accelerator
        and accelerator.type == device.type
        and (device.index or 0) < torch.accelerator.device_count()
    ):
        raise ValueError(f"torch finds no device {name} here: use cpu or auto")
    return device


def _fuse_activations(network: Any) -> None:
    """Replace GPT-2's eight-pass GELU with torch's one-pass form of the same function."""
    for module in list(network.modules()):
        for name, child in module.named_children():
            if type(child).__name__ == "NewGELUActivation":
                module.add_module(name, torch.nn.GELU(approximate="tanh"))

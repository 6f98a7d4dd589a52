"""Column names that say what was measured, such as "correct", and so name no candidate."""

import re
from collections.abc import Iterable

_HIGHER = {
    *("correct", "correctness", "acc", "accuracy", "accnorm", "em", "exactmatch", "match"),
    *("pass", "passed", "success", "resolved", "solved", "reward", "f1", "bleu", "rouge"),
}
_LOWER = {"error", "errors", "loss", "losses", "wrong", "incorrect", "fail", "failed"}
# A score may be one of toxicity.
_EITHER = {"score", "scores", "result", "grade"}
_HARMS = ("hallucinat", "toxic", "harmful", "unsafe", "violat", "mistake")
_NEGATIONS = {"no", "not", "non", "without", "never", "zero", "free", "neg", "minus"}
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|[^\W_]+|#")


def words(name: str) -> list[str]:
    """Split a name such as "gpt4_isCorrect" into lower-case words."""
    return [word.lower() for word in _WORD.findall(name)]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower()).removeprefix("is")


def is_measure(name: str) -> bool:
    """Say whether a name is one such as "score" or "is_correct"."""
    plain = _plain(name)
    return plain in _HIGHER or plain in _LOWER or plain in _EITHER


def rewards_higher(name: str) -> bool | None:
    """Say whether higher is better under a name such as "gpt4_correct"; None if it is silent."""
    parts = words(name)
    if not _NEGATIONS.isdisjoint(parts):
        return None
    if parts[-1:] in (["rate"], ["score"]):
        parts.pop()
    for word in (_plain(name), *parts[-1:]):
        if word in _HIGHER or word in _LOWER:
            return word in _HIGHER
    return None


def names_a_harm(name: str) -> bool:
    """Say whether lower is probably better under a name; some tools score the harm's absence."""
    parts = words(name)
    return _NEGATIONS.isdisjoint(parts) and any(word.startswith(_HARMS) for word in parts)


def check_direction(names: Iterable[str], values: str) -> None:
    """Refuse `values` that contradict the name of a column of results."""
    lower_is_better = values in ("errors", "losses")
    for name in names:
        if rewards_higher(name) == lower_is_better:
            better = "higher" if lower_is_better else "lower"
            fitting = "correct or scores" if lower_is_better else "errors or losses"
            raise ValueError(
                f"values is {values!r}, but in a column named {name!r} {better} is better: "
                f"use {fitting}, or leave out or rename the column"
            )

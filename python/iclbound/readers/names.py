"""What a column's name says about its contents.

A name may excuse a column, raise a doubt or rank suggestions. One that is not listed does nothing.
"""

import re
from collections.abc import Set
from functools import lru_cache

from iclbound._support.measures import is_measure, words


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


# These excuse a column.
ROW = _set("index row # no nr row_id row_number level_0")
QUESTION = _set("question problem text input query sentence user_input question_stem")
ID = ROW | QUESTION | _set("id idx uid uuid qid example sample item instance doc case number")
ID |= _set("task_id test_id test_case unique_id")
GOLD = _set("gold golden label target truth true expected reference correct_answer correct_label")
DETAIL = _set(
    """latency time timestamp duration elapsed token cost input_tokens prompt_tokens total_tokens
    output_tokens completion_tokens total_latency response_time"""
)
ANSWER = DETAIL | GOLD
ANSWER |= _set(
    """answer pred prediction predicted response output completion generation result error actual
    extracted parsed final raw reasoning explanation solution choice option gt yhat class
    model_answer model_output model_response error_message finish_reason
    confidence logprob probability"""
)
REMARK = _set(
    """note remark comment detail reason rationale category subject topic difficulty level tier tag
    language domain split"""
)
RERUN = _set("epoch seed trial repeat run attempt rollout")

# These only raise a doubt.
SETTING = _set(
    """model system method metric variant config checkpoint temperature shot provider template llm
    strategy version"""
)
SUMMARY = _set(
    """mean average avg total sum subtotal overall median std stdev stderr count min max
    summe gesamt mittelwert moyenne"""
)
STRUCTURE = SETTING | RERUN | SUMMARY | _set("step iteration fold weight frequency occurrence")
STRUCTURE |= _set("threshold oracle any")
FLAG = _set(
    """success ok error errored result fail failed valid invalid timeout timed_out truncated
    finished completed done cached skipped status refused refusal"""
)

STATUS = FLAG - _set("success ok error result fail failed valid")
MODELS = _set(
    """gpt chatgpt claude opus sonnet haiku gemini gemma llama mistral mixtral qwen deepseek phi
    grok bert roberta baseline finetuned tuned"""
)
SELECTION = _set("correct incorrect wrong passed failed failures errors mistakes misses worst best")
CONFIDENCE = _set("confidence logprob probability")

_FILLERS = _set("is has was n num y s ms sec seconds usd ground name")
_SERIES = re.compile(r"(q|question|item|example|task|problem|pred|prediction)[ _]?\d+", re.I)
PREDICTION = _set("pred preds prediction predictions predicted")
_NO_CANDIDATES = PREDICTION | CONFIDENCE | _set("label labels gold")
_COUNT = re.compile(
    r"(n|count|total)|(n|num|total|number of) (question|example|sample|item|case|test|task)s"
)


@lru_cache(1 << 16)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if word not in _FILLERS)


def called(name: str, listed: Set[str]) -> bool:
    """Say whether the whole name is made of listed words: "low_cost" is not "cost"."""
    parts = _words(name)
    each = all(word in listed or word.removesuffix("s") in listed for word in parts)
    return bool(parts) and (each or "_".join(parts) in listed)


def mentions(name: str, listed: Set[str]) -> bool:
    """Say whether any word of the name is listed."""
    return not listed.isdisjoint(_words(name))


def is_result_name(name: str) -> bool:
    """Say whether a name is one such as "correct", which no status flag would have."""
    return is_measure(name) and not called(name, FLAG)


def ends_in_result(name: str) -> bool:
    """Say whether a name is one such as "gpt4_correct"."""
    return any(map(is_result_name, _words(name)[-1:])) and not mentions(name, CONFIDENCE)


def ends_in_id(name: str) -> bool:
    """Say whether a name is one such as "review_id"."""
    return _words(name)[-1:] in (("id",), ("idx",))


def counts_examples(name: str) -> bool:
    """Say whether a name is one such as "n" or "num_questions"."""
    return bool(_COUNT.fullmatch(" ".join(words(name))))


def names_a_model(text: str) -> bool:
    """Say whether a cell is one such as "gpt-4o" or "llama3"."""
    return any(word.rstrip("0123456789") in MODELS for word in words(text))


def is_question_name(name: str) -> bool:
    """Say whether a name is one of a series of examples, such as "q17"."""
    return bool(_SERIES.fullmatch(name))


def is_not_a_candidate(name: str) -> bool:
    """Say whether a name is plainly that of labels, predictions or ids.

    Examples
    --------
    >>> [is_not_a_candidate(name) for name in ["y_pred", "doc_id", "terse"]]
    [True, True, False]
    """
    if is_measure(name) or ends_in_result(name):
        return False
    parts = _words(name)
    is_prediction = not _NO_CANDIDATES.isdisjoint(parts[:1] + parts[-1:])
    return is_prediction or ends_in_id(name) or called(name, ID | ANSWER)


def describes_example(name: str) -> bool:
    """Say whether a column of this name would be the same for every candidate on an example."""
    return called(name, ID | GOLD) and not called(name, ROW)

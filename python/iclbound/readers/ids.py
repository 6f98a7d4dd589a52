"""Ids that would count one example several times: respelled, or with a model or a rerun inside."""

import math
import random
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from iclbound.readers import names
from iclbound.readers.derived import part
from iclbound.readers.sheet import Column
from iclbound.readers.spelling import common_spelling
from iclbound.readers.texts import Positions

_MOST_CANDIDATES = 20
_MARKS = "/|:#@_-."
_CUTS = [("after", "last"), ("before", "first"), ("before", "last"), ("after", "first")]
_OTHER_SIDE = {"before": "after", "after": "before"}
_RUN = rf"(?:{'|'.join(sorted(names.RERUN))})[\W_]?\d+"
_RERUN_ID = {
    "before": re.compile(rf"{_RUN}[\W_].+", re.I),
    "after": re.compile(rf".+[\W_]{_RUN}", re.I),
}
_RERUN_PART = re.compile(rf"{_RUN}|\d+", re.I)
_FILE_NUMBER = re.compile(r"\d+(\.\w+)?")


class Compound(NamedTuple):
    """The phrases that cut ids such as "gpt/q3" in two. A rerun's part names no candidate."""

    example: str
    candidate: str | None


@lru_cache(4)
def _drawn(rows: int) -> Positions:
    """Draw enough rows to hold about 50 pairs of one example, if each example has two rows."""
    count = min(rows, max(200, 10 * math.isqrt(rows)))
    return np.array(random.Random(0).sample(range(rows), count))


def has_respellings(column: Column, *, is_key: bool) -> bool:
    """Say whether "7" and "7.0", or "Why?" and "why?", would count as two examples."""
    if column.is_typed:
        return False
    if not is_key:
        # Beside a key a few alike matter little, so the ends of some passages are enough.
        texts = {text[:50] + text[50:][-50:] for text in column.texts.at(_drawn(len(column.cells)))}
        return len(set(map(common_spelling, texts))) < len(texts)
    everything = "".join(ids := column.texts.labels)
    has_variants = everything != everything.casefold() or ".0" in everything
    return has_variants and len(set(map(common_spelling, ids))) < len(ids)


def compound(column: Column, *, questions_differ: bool) -> Compound | None:
    """Find a cut that leaves each example under several reruns' or candidates' names."""
    for side, which, mark, is_rerun, is_named in _likely_cuts(column):
        other = _OTHER_SIDE[side]
        labels = column.texts.labels
        runs, examples = ({part(id, each, which, mark) for id in labels} for each in (side, other))
        if is_rerun or is_named:
            is_found = 1 < len(examples) < (1 if is_rerun else 0.75) * len(labels)
        else:
            # Subtasks also number their questions alike, so only a full crossing raises a doubt.
            is_full = len(runs) * len(examples) == len(labels)
            is_found = is_full and len(runs) < len(examples) and not questions_differ
        if is_found:
            example, run = (f"{column.name} {each} {which} {mark}" for each in (other, side))
            return Compound(example, None if is_rerun or all(map(str.isdigit, runs)) else run)
    return None


def _likely_cuts(column: Column) -> Iterator[tuple[str, str, str, bool, bool]]:
    """Yield each cut that a few ids allow, and whether it gives reruns or known models' names."""
    ids = column.texts.at(_drawn(len(column.cells))[:200]) if column.kind == "text" else []
    marks = [mark for mark in _MARKS if ids and all(mark in id for id in ids)]
    for (side, which), mark in product(_CUTS, marks):
        runs = {part(id, side, which, mark) for id in ids}
        rests = [part(id, _OTHER_SIDE[side], which, mark) for id in ids]
        is_rerun = all(map(_RERUN_PART.fullmatch, runs)) and all(
            map(_RERUN_ID[side].fullmatch, ids)
        )
        is_named = any(map(names.names_a_model, runs))
        are_ids = all(re.search(r"\d", rest) and not _FILE_NUMBER.fullmatch(rest) for rest in rests)
        are_ids |= all(map(str.isdigit, [*runs, *rests]))
        if len(runs) > 1 and (
            is_rerun or (len(runs) <= _MOST_CANDIDATES and (is_named or are_ids))
        ):
            yield side, which, mark, is_rerun, is_named

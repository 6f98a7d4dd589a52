"""Columns that an option makes from others, by a phrase such as "id after first /"."""

import re
from dataclasses import replace

from iclbound.readers.options import Options
from iclbound.readers.sheet import Column, Sheet
from iclbound.readers.spelling import cell_value, common_spelling
from iclbound.readers.texts import Texts

_PART = re.compile(r"(.+) (before|after) (first|last) ([\W_])")
_ANY_SPELLING = " in any spelling"
_EQUALS = " equals "


def with_derived(sheet: Sheet, options: Options) -> Sheet:
    """Add the columns that the options' phrases describe."""
    listing = (options.id or "", options.candidate_column or "")
    phrases = [*",".join(listing).split(","), options.value_column or "", *options.keep]
    new = [name for name in dict.fromkeys(map(str.strip, phrases)) if name not in sheet.by_name]
    columns = [column for name in new if (column := derived(sheet, name))]
    return replace(sheet, columns=sheet.columns + columns) if columns else sheet


def derived(sheet: Sheet, phrase: str) -> Column | None:
    """Return the column that a phrase describes, if it is one of the known phrases."""
    known = sheet.by_name

    def column(texts: Texts, *sources: str) -> Column:
        return Column(phrase, texts, phrase, sources=sources)

    if (match := _PART.fullmatch(phrase)) and match[1] in known:
        name, side, which, mark = match.groups()
        return column(known[name].texts.mapped(lambda text: part(text, side, which, mark)), name)
    if (name := phrase.removesuffix(_ANY_SPELLING)) in known:
        return column(known[name].texts.mapped(common_spelling), name)
    answer, _, gold = phrase.partition(_EQUALS)
    if answer in known and gold in known:
        return column(known[answer].texts.joined(known[gold].texts, _verdict), answer, gold)
    return None


def part(text: str, side: str, which: str, mark: str) -> str:
    """Return what stands "before" or "after" the "first" or the "last" mark."""
    before, _, after = text.partition(mark) if which == "first" else text.rpartition(mark)
    return (before if side == "before" else after).strip()


def meaning(answer: str) -> float | str:
    """Return what an answer says, whatever its case and however a number is spelled."""
    value = None if "," in answer else cell_value(answer)  # "1,000" must not equal 1.
    # Long numbers may be ids, which a float cannot tell apart.
    return value if value is not None and abs(value) < 2**53 else answer.casefold()


def _verdict(answer: str, gold: str) -> str:
    return "" if not gold else "correct" if meaning(answer) == meaning(gold) else "wrong"

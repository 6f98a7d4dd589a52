"""Valid inputs for any listed formula: random ones, the edges, and simpler forms of one."""

from __future__ import annotations

import itertools
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from random import Random
from typing import Any, TypeAlias

from iclbound import formulas
from iclbound.formulas import Argument, Domain, Formula
from iclbound.reference.arguments import check_names, holds

Case: TypeAlias = dict[str, Any]
Ranges: TypeAlias = Mapping[str, tuple[float, float]]
Sampler: TypeAlias = Callable[[Random], Any]

_LARGEST_BINOMIAL = 10**9  # Beyond this the reference can take seconds where delta is near 1/2.
_REAL_EDGES = (0.0, 5e-324, 1e-300, 1e-17, 1e-6, 0.5, 1 - 1e-6, 1 - 2**-53, 1.0, 40.0, 1e300)
_COUNT_EDGES = (0, 1, 2, 25, 10**6)
_ORDINARY = {"n": 1000, "k": 20, "draws": 1000, "epsilon": 0.25, "c": 0.05, "p": 0.3}


class Cases:
    """The inputs of one formula, with each argument kept within its entry in `ranges`."""

    def __init__(self, formula: Formula, ranges: Ranges | None) -> None:
        self._formula = formula
        self._arguments = {argument.name: argument for argument in _narrowed(formula, ranges)}
        self._samplers = {
            (name, extreme): sampler(argument.domain, extreme=extreme)
            for name, argument in self._arguments.items()
            for extreme in (False, True)
        }

    def is_valid(self, case: Case) -> bool:
        """Tell whether a case meets the formula's conditions between arguments."""
        return all(holds(order, case) for order in self._formula.requires)

    def draw(self, random: Random) -> Case:
        """Draw a case, in which no, one or every argument may be extreme. Few are not valid."""
        names = list(self._arguments)
        wild = random.choice([[], [random.choice(names)], names])
        length = random.randint(1, random.choice([6, 6, 6, 40]))
        case = {
            name: _drawn(argument, self._samplers[name, name in wild], length, random)
            for name, argument in self._arguments.items()
        }
        for order in self._formula.requires:
            small, large = order.smaller, case[str(order.larger)]
            domain = self._arguments[small].domain
            if not holds(order, case) or (domain.whole and random.randrange(2)):
                gap = random.choice([large * _fraction(random), case[small]])
                low, high = _limits(domain)
                case[small] = min(max(type(large)(large - gap), low), high)
        return case

    def edges(self) -> list[Case]:
        """List an everyday case with each argument in turn at each edge, and the corners."""
        listed = self._arguments.values()
        edges = [_edges(argument.domain) for argument in listed]
        usual = [_ordinary(argument) for argument in listed]
        rows = [tuple(usual)]
        for index, values in enumerate(edges):
            rows += [(*usual[:index], value, *usual[index + 1 :]) for value in values]
        rows += itertools.product(*(e if len(edges) == 2 else (e[0], e[-1]) for e in edges))
        cases = [
            {argument.name: _shaped(argument, x) for argument, x in zip(listed, row, strict=True)}
            for row in dict.fromkeys(rows)
        ]
        for case, order in itertools.product(cases, self._formula.requires):
            if not order.strict and not holds(order, case):
                floor = _limits(self._arguments[order.smaller].domain)[0]
                case[order.smaller] = max(case[str(order.larger)], floor)
        return list(filter(self.is_valid, cases))

    def simpler(self, case: Case, name: str) -> Iterator[Case]:
        """Yield the case with one argument written in fewer digits, the fewest first."""
        argument, value = self._arguments[name], case[name]
        if argument.axes:
            return
        low, high = _limits(argument.domain)
        shortened = (type(value)(float(f"{value:.{digits}e}")) for digits in range(16))
        for x in (_ordinary(argument), *shortened):
            changed = case | {name: x}
            if low <= x <= high and self.is_valid(changed):
                yield changed


def sampler(domain: Domain, *, extreme: bool) -> Sampler:
    """Draw numbers in a domain: everyday ones and, if `extreme`, its ends and every magnitude."""
    low, high = _limits(domain)

    def between(start: float, stop: float) -> list[Sampler]:
        start, stop = max(start, low, 5e-324), min(stop, high, sys.float_info.max)
        return [lambda random: _any_size(start, stop, random)] if start <= stop else []

    options: list[Sampler]
    if domain.whole:
        options = [lambda random: random.randint(int(low), int(min(high, low + 50)))]
        options += between(8, 1e5) + (between(1, high) if extreme else [])
        return lambda random: int(random.choice(options)(random))
    options = between(1e-3, 100) + between(1e-6, 1e4)
    if -1e3 <= low <= high <= 1e3:
        options += 2 * [lambda random: min(low + _fraction(random) * (high - low), high)]
    if low == 0:  # No errors, or no divergence, is an everyday case.
        options = [lambda _: 0.0, *(3 * options)]
    if extreme or len(options) < 2:
        edges = _edges(domain)
        rare: list[Sampler] = [lambda random: random.choice(edges)]
        rare += between(1e-20, 1e12) + between(0, high)
        if low < 0.5 and 1 - 2**-53 <= high <= 1:
            rare.append(lambda random: 1 - _any_size(2**-53, 0.5, random))
        options += max(len(options) // 2, 1) * rare

    def draw(random: Random) -> float:
        x: float = random.choice(options)(random)
        return min(max(x * random.choice([1, -1]), low), high) if low < 0 else x

    return draw


def _fraction(random: Random) -> float:
    """Draw from [0, 1). Hypothesis favours numbers with few bits, which hide rounding errors."""
    return (random.randrange(2**32) * 0x9E3779B97F4A7C15 % 2**64 >> 11) / 2**53


def _any_size(low: float, high: float, random: Random) -> float:
    """Draw from [low, high], where low > 0, with each power of two about as likely."""
    exponent = random.randint(math.frexp(low)[1], math.frexp(high)[1]) - 1
    return min(max(math.ldexp(min(1 + _fraction(random), 2 - 2**-52), exponent), low), high)


def _drawn(argument: Argument, number: Sampler, length: int, random: Random) -> Any:
    def vector() -> list[float]:
        entries = [number(random) for _ in range(length)]
        if not argument.sums_to_one:
            return entries
        total = math.fsum(entries)
        return [entry / total if total else 1 / length for entry in entries]

    if argument.axes == 2:
        return [vector() for _ in range(random.randint(1, 4))]
    return vector() if argument.axes else number(random)


def _limits(domain: Domain) -> tuple[float, float]:
    """Give the least and the greatest number to try."""
    if domain.whole:
        return math.ceil(domain.low), math.floor(min(domain.high, formulas.LARGEST_COUNT))
    return (
        math.nextafter(domain.low, math.inf) if domain.open_low else float(domain.low),
        math.nextafter(domain.high, -math.inf) if domain.open_high else float(domain.high),
    )


def _edges(domain: Domain) -> list[float]:
    low, high = _limits(domain)
    inner = _COUNT_EDGES if domain.whole else _REAL_EDGES
    return sorted({low, high, *(x for x in inner if low < x < high)})


def _narrowed(formula: Formula, ranges: Ranges | None) -> list[Argument]:
    ranges = dict(ranges or {})
    names = [argument.name for argument in formula.arguments]
    check_names(formula, [*names, *ranges])
    if "errors" in names:
        ranges.setdefault("n", (1, _LARGEST_BINOMIAL))
    narrowed = []
    for argument in formula.arguments:
        whole = argument.domain
        try:
            low, high = ranges.get(argument.name, (whole.low, whole.high))
        except (TypeError, ValueError):
            raise TypeError(f"the range for {argument.name} must be a pair (low, high)") from None
        part = Domain(
            max(low, whole.low),
            min(high, whole.high),
            whole.open_low and low <= whole.low,
            whole.open_high and high >= whole.high,
            whole.whole,
        )
        if not low <= high or part.low > part.high or _limits(part)[0] > _limits(part)[1]:
            raise ValueError(f"the range for {argument.name} is empty: it must be {whole}")
        narrowed.append(replace(argument, domain=part))
    return narrowed


def _ordinary(argument: Argument) -> float:
    low, high = _limits(argument.domain)
    usual = 10 if argument.domain.whole else 0.1 if argument.domain.high <= 1 else 1.5
    return min(max(_ORDINARY.get(argument.name, argument.default or usual), low), high)


def _shaped(argument: Argument, x: float) -> Any:
    vector = [x, 1 - x] if argument.sums_to_one else [x, _ordinary(argument)]
    return (x, vector, [vector])[argument.axes]

"""Hypothesis strategies and edge cases over the whole domain of any listed formula.

Examples
--------
>>> from hypothesis import given, settings
>>> from iclbound import bounds
>>> @settings(max_examples=10, database=None, deadline=None)
... @given(arguments("bounds.maurer", ranges={"n": (1, 10_000)}))
... def test_is_a_probability(case):
...     assert case["risk"] <= bounds.maurer(**case) <= 1
>>> test_is_a_probability()
"""

from __future__ import annotations

from hypothesis import strategies as st

from iclbound import formulas
from iclbound.formulas import Domain
from iclbound.testing.cases import Case, Cases, Ranges, sampler

__all__ = ["arguments", "edge_cases", "numbers"]


def numbers(domain: Domain, *, extreme: bool = True) -> st.SearchStrategy[float]:
    """Draw numbers in a domain: everyday ones and, if `extreme`, its ends and every magnitude."""
    return st.randoms(use_true_random=False).map(sampler(domain, extreme=extreme))


def arguments(name: str, *, ranges: Ranges | None = None) -> st.SearchStrategy[Case]:
    """Draw valid keyword arguments for a formula.

    A third of the cases are everyday ones, a third have one extreme argument, and in a third any
    may be extreme. Counts reach 1e15, and 1e9 in the binomial bounds. `ranges` maps an argument's
    name to the (low, high) to keep it within.
    """
    cases = Cases(formulas.get(name), ranges)
    return st.randoms(use_true_random=False).map(cases.draw).filter(cases.is_valid)


def edge_cases(name: str, *, ranges: Ranges | None = None) -> list[Case]:
    """List an everyday case with each argument in turn at each of its edges, and the corners.

    A formula of two numbers gets every pair of edges.
    """
    return Cases(formulas.get(name), ranges).edges()

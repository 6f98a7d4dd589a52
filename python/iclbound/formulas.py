"""The list of formulas, as data: each one's name, safe side, arguments and tolerance.

The command line, the audit, `iclbound.testing` and `iclbound.reference` read this list, and a test
holds the Python, Rust and mpmath forms of each formula to it.
"""

from __future__ import annotations

import difflib
import functools
import re
from dataclasses import dataclass, replace
from math import inf
from typing import Any, Literal, TypeAlias

__all__ = ["FORMULAS", "REFERENCES", "Argument", "Domain", "Formula", "Order", "Side", "get"]

Side: TypeAlias = Literal["upper", "lower"] | None


@dataclass(frozen=True)
class Domain:
    """A range of numbers. Infinity belongs to it only where that end is closed."""

    low: float
    high: float
    open_low: bool = False
    open_high: bool = False
    whole: bool = False

    def __str__(self) -> str:
        """Describe the range so that it follows "must be"."""
        left, right = "[("[self.open_low], "])"[self.open_high]
        kind = "a whole number " if self.whole else ""
        ends = f"{self.low:g}, {self.high:g}".replace("e+0", "e").replace("e+", "e")
        return f"{kind}in {left}{ends}{right}"


@dataclass(frozen=True)
class Argument:
    """One argument of a formula."""

    name: str
    domain: Domain
    default: float | None = None
    keyword_only: bool = False
    axes: int = 0
    """0 for a number, 1 for a vector, 2 for a list of vectors."""
    sums_to_one: bool = False
    chosen: bool = False
    """People choose it and do not measure it, so its printed value is never a rounded one."""
    trend: Literal["rises", "monotone", "turns"] = "monotone"
    """As it grows, the result rises, keeps to one direction, or may turn."""
    optional: bool = False
    """It has no default, but may be left out."""
    per_row: bool = False
    """It is a vector with one entry for each row of the formula's matrix."""

    @property
    def required(self) -> bool:
        """Whether it must be given."""
        return self.default is None and not self.optional


@dataclass(frozen=True)
class Order:
    """A condition that one argument is below another, or below a constant."""

    smaller: str
    larger: str | float
    strict: bool = False

    def __str__(self) -> str:
        """State the condition."""
        return f"{self.smaller} must be {'below' if self.strict else 'at most'} {self.larger}"


@dataclass(frozen=True)
class Formula:
    """What the tools know about a formula."""

    name: str
    """Its path below `iclbound`, and below `iclbound.reference`."""
    side: Side
    """The side of the exact value on which an error is safe; None if it is not a bound."""
    arguments: tuple[Argument, ...]
    tolerance: float = 1e-14
    """The largest error, relative to the larger of the result and the empirical risk."""
    result: Literal["real", "count", "array"] = "real"
    requires: tuple[Order, ...] = ()
    """Input that breaks one of these is refused."""
    assumes: tuple[Order, ...] = ()
    """Input that breaks one of these has a value, about which the statement says nothing."""
    fields: tuple[tuple[str, Side], ...] = ()
    """The name and the safe side of each of several results."""
    part: tuple[int, ...] = ()
    """The indices that pick one number from several results. The name ends in them."""
    tree: Any = None
    """The parsed text of a user's formula."""

    @functools.cached_property
    def names(self) -> dict[str, Argument]:
        """The arguments, by name."""
        return {argument.name: argument for argument in self.arguments}

    @property
    def short_name(self) -> str:
        """The name that people type: ``maurer``, ``icl.basic_bound``."""
        return self.name.removeprefix("bounds.").removeprefix("papers.")

    @property
    def sides(self) -> tuple[Side, ...]:
        """The safe side of each result."""
        return tuple(side for _, side in self.fields) or (self.side,)

    @property
    def rounds_safely(self) -> bool:
        """Whether a float for it must be on the safe side, as for any bound but a paper's."""
        return any(self.sides) and not self.name.startswith("papers.")


LARGEST_COUNT = 1e15
"""No count goes beyond this, as an argument or as a result of the core."""

UNIT = Domain(0, 1)
OPEN_UNIT = Domain(0, 1, open_low=True, open_high=True)
EXTENDED = Domain(0, inf)
NON_NEGATIVE = Domain(0, inf, open_high=True)
POSITIVE = Domain(0, inf, open_low=True, open_high=True)
FINITE = Domain(-inf, inf, open_low=True, open_high=True)
COUNT = Domain(0, LARGEST_COUNT, whole=True)
POSITIVE_COUNT = replace(COUNT, low=1)

_Q = Argument("q", UNIT, trend="rises")
_RISK = Argument("risk", UNIT, trend="rises")
_KL = Argument("kl", EXTENDED, trend="rises")
_BUDGET = Argument("budget", EXTENDED, trend="rises")
_N = Argument("n", POSITIVE_COUNT)
_DELTA = Argument("delta", OPEN_UNIT, default=0.05, chosen=True)
_VARIANCE = Argument("variance", NON_NEGATIVE, trend="rises")
_C = Argument("c", EXTENDED)
_PAC_BAYES = (_RISK, _KL, _N, _DELTA)
_BINOMIAL = (Argument("errors", COUNT), _N, _DELTA)
_LOSSES = Argument("losses", UNIT, axes=1, trend="rises")
_AT_MOST_N = (Order("errors", "n"),)
_TEMPERATURE = Argument("temperature", POSITIVE, keyword_only=True, trend="turns")
_SAMPLING = (
    Argument("draws", POSITIVE_COUNT, keyword_only=True),
    Argument("mc_delta", OPEN_UNIT, keyword_only=True, chosen=True),
)
_BERNOULLIS = (replace(_Q, trend="turns"), Argument("p", UNIT, trend="turns"))
_GAUSSIANS = (
    Argument("mean", FINITE, axes=1, trend="turns"),
    Argument("var", POSITIVE, axes=1, trend="turns"),
    Argument("prior_mean", FINITE, axes=1, trend="turns"),
    Argument("prior_var", POSITIVE, axes=1, trend="turns"),
)

_BOUNDS = (
    Formula("bounds.kl_inv_upper", "upper", (_Q, replace(_C, trend="rises"))),
    Formula("bounds.kl_inv_lower", "lower", (_Q, _C)),
    Formula("bounds.binomial_upper", "upper", _BINOMIAL, 1e-11, requires=_AT_MOST_N),
    Formula("bounds.binomial_lower", "lower", _BINOMIAL, 1e-11, requires=_AT_MOST_N),
    Formula("bounds.gaffke_upper", "upper", (_LOSSES, _DELTA), 1e-4),
    Formula("bounds.gaffke_lower", "lower", (_LOSSES, _DELTA), 1e-4),
    Formula("bounds.hoeffding", "upper", (_RISK, _N, _DELTA)),
    Formula("bounds.mcallester", "upper", _PAC_BAYES),
    Formula("bounds.maurer", "upper", _PAC_BAYES),
    Formula("bounds.maurer_sharp", "upper", _PAC_BAYES),
    Formula("bounds.pac_bayes_lambda", "upper", _PAC_BAYES),
    Formula("bounds.catoni", "upper", (*_PAC_BAYES, _TEMPERATURE)),
    Formula("bounds.kl_budget", "upper", (_RISK, _BUDGET, _N, _DELTA)),
    Formula("bounds.bernstein", "upper", (_RISK, _VARIANCE, _BUDGET, _N, _DELTA)),
    Formula("bounds.sampled_maurer", "upper", (*_PAC_BAYES, *_SAMPLING)),
    Formula("bounds.binary_kl", None, _BERNOULLIS),
    Formula("bounds.gaussian_kl", "upper", _GAUSSIANS),
)

_A = Argument("ambiguity", NON_NEGATIVE)
_POSITIVE_A = replace(_A, domain=POSITIVE)
_S = Argument("saliency", NON_NEGATIVE)
_POSITIVE_S = replace(_S, domain=POSITIVE)
_K = Argument("k", POSITIVE_COUNT)
_ANY_K = replace(_K, domain=COUNT)
_K1 = Argument("k1", COUNT)
_K2 = Argument("k2", POSITIVE_COUNT)
_D = Argument("d", POSITIVE_COUNT)
_PRIOR_VAR = Argument("prior_var", POSITIVE)
_NOISE_VAR = Argument("noise_var", POSITIVE)
_MODEL = (_D, _PRIOR_VAR, _NOISE_VAR)
_SIGNAL = Argument("signal", NON_NEGATIVE)
_ENTROPY = Argument("entropy", NON_NEGATIVE)
_GAIN = Argument("gain", NON_NEGATIVE)
_EPSILON = Argument("epsilon", Domain(0, 1, open_low=True))
_TARGET = (_EPSILON, Argument("epsilon_prior", UNIT), _DELTA)
_FEATURE = Domain(-1e90, 1e90)
_IMPROVABLE = (Order("epsilon_prior", "epsilon", strict=True),)


def _printed(
    name: str,
    side: Side,
    *arguments: Argument,
    result: Literal["real", "count", "array"] = "real",
    requires: tuple[Order, ...] = (),
    assumes: tuple[Order, ...] = (),
) -> Formula:
    tolerance = 0.0 if result == "count" else 1e-14
    return Formula(f"papers.{name}", side, arguments, tolerance, result, requires, assumes)


# fmt: off
_PAPERS = (
    _printed("icl.ambiguity", None,
             Argument("probabilities", UNIT, axes=2, sums_to_one=True, trend="turns")),
    _printed("icl.quality_ratio", None, _POSITIVE_A, _S),
    _printed("icl.effective_ambiguity", None, *_MODEL),
    _printed("icl.effective_saliency", None, _D, _PRIOR_VAR, _SIGNAL),
    _printed("icl.saturation_point", None, _A, _POSITIVE_S),
    _printed("icl.crossover", None, _RISK, replace(_A, domain=Domain(0, 1e12)), _DELTA,
             result="count"),
    _printed("icl.fano_floor", None, _ENTROPY, _POSITIVE_S),
    _printed("icl.best_split", None, _A, _GAIN, _K, _DELTA, result="count"),
    _printed("icl.implicit_fast_rate_sample_complexity", "upper", _A, _EPSILON, _DELTA,
             result="count"),
    _printed("icl.printed_mcallester_bound", "upper", _RISK, _KL, _K, _DELTA),
    _printed("icl.kl_envelope", "upper", *_MODEL, _SIGNAL, _ANY_K),
    _printed("icl.linearization_error", "upper", _D, _NOISE_VAR, _SIGNAL, _ANY_K),
    _printed("icl.residual_ambiguity", "upper", _A, _S, _ANY_K),
    _printed("icl.basic_bound", "upper", _RISK, _A, _K, _DELTA),
    _printed("icl.saliency_bound", "upper", _RISK, _A, _S, _K, _DELTA),
    _printed("icl.sample_complexity", "upper", _A, *_TARGET, result="count",
             requires=_IMPROVABLE),
    _printed("icl.fano_bound", "lower", _ENTROPY, _S, _ANY_K,
             Argument("classes", replace(COUNT, low=2))),
    _printed("icl.permutation_variance", "upper", _S, _K),
    _printed("icl.ambiguity_upper_bound", "upper", *_MODEL),
    _printed("icl.post_saturation_bound", "upper", _RISK, _K, _DELTA),
    _printed("icl.linear_attention_bound", "upper", _RISK, _D,
             replace(_PRIOR_VAR, trend="turns"),
             _NOISE_VAR, _SIGNAL, _K, _DELTA, assumes=(Order("signal", "prior_var"),)),
    _printed("icl.architecture_sample_complexity", "upper", *_MODEL, *_TARGET,
             result="count", requires=_IMPROVABLE),
    _printed("icl.minimax_lower_bound", "lower", replace(_A, trend="turns"), _K),
    _printed("icl.simple_minimax_lower_bound", "lower", _A, _K,
             assumes=(Order("ambiguity", 1),)),
    _printed("icl.saturation_lower_bound", "lower", _K),
    _printed("icl.catoni_bound", "upper", _RISK, _A, _K, _DELTA),
    _printed("icl.fast_rate_sample_complexity", "upper", _POSITIVE_A, _EPSILON, _DELTA,
             result="count"),
    _printed("icl.catoni_threshold", "upper", _A, _DELTA, result="count"),
    _printed("icl.zero_risk_bound", "upper", _A, _K, _DELTA),
    _printed("icl.informed_kl", "upper", _A, _GAIN, _K1),
    _printed("icl.split_bound", "upper", _RISK, _A, _GAIN, _K1, _K2, _DELTA),
    _printed("icl.informed_bound", "upper", _RISK, _K2, _DELTA),
    _printed("icl.bernstein_bound", "upper", _RISK, _VARIANCE, _A, _K, _DELTA),
    _printed("icl.variance_decay_bound", "upper", _RISK,
             Argument("initial_variance", NON_NEGATIVE), _A, _K, _DELTA),
    _printed("teacher.prior_predictive", None, Argument("features", _FEATURE, axes=2),
             Argument("mean", _FEATURE, axes=1),
             Argument("precision", replace(NON_NEGATIVE, low=1e-90)), result="array"),
    _printed("teacher.posterior", None, Argument("feature_mean", FINITE, axes=1),
             Argument("n", COUNT), Argument("mean", FINITE, axes=1),
             Argument("precision", POSITIVE), result="array"),
    _printed("teacher.convergence_rate", "upper", _D, Argument("precision", POSITIVE),
             Argument("n", COUNT)),
    _printed("teacher.reward_gap_bound", "upper", _KL, _N, _DELTA),
)
# fmt: on

_BET = Argument("bet", OPEN_UNIT, keyword_only=True, chosen=True, trend="turns", optional=True)
_BETS = Argument("bets", OPEN_UNIT, axes=1, chosen=True, trend="turns")
_SHARE = replace(_DELTA, name="share")
_WEIGHTS = Argument("weights", NON_NEGATIVE, axes=1, trend="turns", per_row=True)
_EXAMPLE_WEIGHTS = replace(_WEIGHTS, domain=POSITIVE)
_LOGITS = Argument("current", Domain(-inf, inf, open_high=True), axes=1, trend="turns")
_TWO_POLICIES = (replace(_LOGITS, name="p_logits"), replace(_LOGITS, name="q_logits"))
_REWARD = (
    Argument("reward", FINITE, axes=1, trend="turns"),
    Argument("beta", POSITIVE, chosen=True, trend="turns"),
)
_GAPS = ("reward_gap", "kl_excess", "variational_gap", "objective", "optimal_objective")
_REGRESSION = (
    Argument("x", FINITE, axes=2, trend="turns"),
    Argument("y", FINITE, axes=1, trend="turns", per_row=True),
    replace(_PRIOR_VAR, keyword_only=True, trend="turns"),
    replace(_NOISE_VAR, keyword_only=True, trend="turns"),
)
_PRIOR_ROWS = Argument("prior_rows", COUNT, keyword_only=True, optional=True)


def _reference(
    name: str, side: Side, *arguments: Argument, fields: dict[str, Side] | None = None
) -> Formula:
    """List a function of the reference. One with `fields`, even unnamed, gives several numbers."""
    result: Literal["real", "array"] = "real" if fields is None else "array"
    return Formula(name, side, arguments, 1e-11, result, fields=tuple((fields or {}).items()))


# fmt: off
_REFERENCE_ONLY = (
    _reference("certificates.betting_upper", "upper", _LOSSES, _DELTA, _BET),
    _reference("certificates.betting_lower", "lower", _LOSSES, _DELTA,
               replace(_BET, domain=POSITIVE)),
    _reference("certificates.comparison", None, replace(_LOSSES, name="a"),
               Argument("b", UNIT, axes=1), replace(_SHARE, default=0.025),
               fields={"lower": "lower", "upper": "upper"}),
    _reference("certificates.mixture", "upper", replace(_LOSSES, name="candidates", axes=2),
               _WEIGHTS, _BETS, _DELTA,
               replace(_WEIGHTS, name="prior", keyword_only=True, optional=True)),
    _reference("certificates.sequence", "upper", _LOSSES, _BETS, _DELTA),
    _reference("certificates.posterior", "upper", _RISK, _KL, _N,
               replace(_SAMPLING[0], optional=True), replace(_DELTA, keyword_only=True),
               replace(_SAMPLING[0], name="priors_tried", optional=True)),
    _reference("certificates.quantile", "upper", Argument("x", FINITE, axes=1, trend="rises"),
               Argument("q", OPEN_UNIT, chosen=True), _DELTA),
    _reference("certificates.tail_mean", "upper", replace(_LOSSES, trend="turns"),
               Argument("share", OPEN_UNIT, chosen=True), replace(_DELTA, trend="turns")),
    _reference("certificates.f1", "lower", Argument("hits", COUNT),
               Argument("mistakes", COUNT), _SHARE),
    _reference("certificates.power", None, Argument("n", replace(COUNT, high=1e7)),
               Argument("target", OPEN_UNIT, chosen=True), Argument("expected_risk", UNIT), _SHARE),
    replace(_reference("benchmarks.pooled_upper", "upper", *_BINOMIAL), requires=_AT_MOST_N),
    _reference("benchmarks.rounds_upper", "upper", _LOSSES,
               replace(_WEIGHTS, name="subtasks", domain=COUNT), _EXAMPLE_WEIGHTS,
               Argument("cap", replace(UNIT, open_low=True), chosen=True), Argument("cost", UNIT),
               _DELTA),
    _reference("benchmarks.weighted_bets_upper", "upper", _LOSSES, _EXAMPLE_WEIGHTS,
               Argument("risk", UNIT, chosen=True), _BETS, _DELTA),
    _reference("judges.graded_upper", "upper", replace(_LOSSES, name="gold"),
               Argument("judge", UNIT, axes=1, trend="monotone"),
               replace(_LOSSES, name="block_means"), _DELTA),
    _reference("policy.optimal", None, _LOGITS, *_REWARD, fields={}),
    _reference("policy.kl", None, *_TWO_POLICIES),
    _reference("policy.total_variation", None, *_TWO_POLICIES),
    _reference("policy.decompose", None, _LOGITS, replace(_LOGITS, name="teacher"), *_REWARD,
               fields=dict.fromkeys(_GAPS)),
    _reference("blr.posterior", None, *_REGRESSION,
               fields=dict.fromkeys(("mean", "covariance", "kl"))),
    _reference("blr.posterior_kl", None, *_REGRESSION, _PRIOR_ROWS),
    _reference("blr.gibbs_risk", None, *_REGRESSION, _PRIOR_ROWS),
    _reference("blr.expected_loss", None, Argument("mean", FINITE, trend="turns"),
               replace(_VARIANCE, trend="turns")),
)
# fmt: on

FORMULAS: tuple[Formula, ...] = _BOUNDS + _PAPERS
"""The formulas that have the same name and arguments in Python, Rust, mpmath and Coq."""
REFERENCES: tuple[Formula, ...] = FORMULAS + _REFERENCE_ONLY
"""Every function of `iclbound.reference`. Each can be evaluated, audited and checked."""

# Where two functions share a name, it means the one listed first.
_BY_NAME = {
    name: formula
    for formula in reversed(REFERENCES)
    for name in (formula.name, formula.short_name, formula.name.rpartition(".")[2])
}


def get(name: str) -> Formula:
    """Find a formula by its full name, its short name or its function's name.

    A field's name or an index picks one of several results: ``blr.posterior.mean.0``.

    Raises
    ------
    ValueError
        If there is none; the message gives a name that is near.

    Examples
    --------
    >>> get("icl.basic_bound").name
    'papers.icl.basic_bound'
    """
    if not isinstance(name, str):
        raise TypeError(f"a formula's name must be text, not {type(name).__name__}")
    key = name.strip().lower().removeprefix("iclbound.")
    if key in _BY_NAME:
        return _BY_NAME[key]
    steps = key.split(".", 6)
    for cut in range(len(steps) - 1, 0, -1):
        whole = _BY_NAME.get(".".join(steps[:cut]))
        if whole and whole.result == "array":
            return _part(whole, steps[cut:])
    near = difflib.get_close_matches(key[:80], _BY_NAME, n=1, cutoff=0.65)
    hint = f"; the nearest is {_BY_NAME[near[0]].short_name!r}" if near else ""
    raise ValueError(
        f"unknown formula {name[:80]!r}{hint}. `iclbound bound` lists the names; "
        "write any other formula out, as in 'risk + sqrt(kl/(2*n))'"
    )


def _part(whole: Formula, steps: list[str]) -> Formula:
    sides = dict(whole.fields)
    indices = [str(list(sides).index(steps[0])), *steps[1:]] if steps[0] in sides else steps
    if not all(re.fullmatch("[0-9]{1,7}", index) for index in indices):
        choice = " or ".join(sides) or "an index, from 0"
        raise ValueError(f"{whole.short_name} has no result {'.'.join(steps)[:80]!r}: use {choice}")
    name, part = ".".join([whole.name, *steps]), tuple(map(int, indices))
    return replace(whole, name=name, side=sides.get(steps[0]), result="real", fields=(), part=part)

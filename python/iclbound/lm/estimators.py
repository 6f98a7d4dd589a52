"""The paper's estimators of ambiguity and saliency, and standard errors for them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 50
_SATURATED = 0.9


@dataclass(frozen=True)
class Estimate:
    """A value and its standard error, which is None where one observation cannot give it."""

    value: float
    se: float | None

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return f"{self.value:.3f}" + ("" if self.se is None else f" ± {self.se:.3f}")


def entropies(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the entropy of the softmax over the last axis."""
    logs = scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)
    return np.asarray(-(np.exp(logs) * logs).sum(axis=-1))


def mean(values: NDArray[np.float64]) -> Estimate:
    """Estimate a mean from independent values."""
    se = float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else None
    return Estimate(float(values.mean()), se)


def crossed_mean(values: NDArray[np.float64]) -> Estimate:
    """Estimate a mean over draws (rows) that share their examples (columns).

    The cells are not independent, so the error adds the variance components of the draws, the
    examples and their interaction, each kept at 0 or above.

    Examples
    --------
    >>> crossed_mean(np.array([[0.0, 0.0, 0.0], [1.0, 1.0, 1.0]]))  # two observations, not six
    Estimate(value=0.5, se=0.5)
    """
    draws, examples = values.shape
    grand = float(values.mean())
    if min(draws, examples) < 2:
        return Estimate(grand, None)
    by_draw, by_example = values.mean(axis=1), values.mean(axis=0)
    residuals = values - by_draw[:, None] - by_example + grand
    interaction = np.square(residuals).sum() / ((draws - 1) * (examples - 1) * values.size)
    from_draws = max(by_draw.var(ddof=1) / draws - interaction, 0.0)
    from_examples = max(by_example.var(ddof=1) / examples - interaction, 0.0)
    return Estimate(grand, math.sqrt(from_draws + from_examples + interaction))


def saturation(
    entropy: NDArray[np.float64], errors: Mapping[int, NDArray[np.float64]]
) -> tuple[Estimate, Estimate]:
    """Estimate the saliency S and the saturation point k*, with bootstrap standard errors.

    k* is the smallest k with 90% of the best improvement on zero-shot risk, and S = A/k*. Where
    nothing improves, k* is the largest k, as in the paper's Table 7. `errors` maps each k, 0
    included, to its matrix of draws by examples.
    """
    random = np.random.default_rng(0)

    def resampled(values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The mean of the rows, then that of each resample."""
        size, means = len(values), [values.mean(axis=0, keepdims=True)]
        for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE):
            counts = random.multinomial(size, np.full(size, 1 / size), _RESAMPLES_AT_ONCE)
            means.append(counts / size @ values)
        return np.vstack(means)

    sizes = np.array(sorted(errors))
    means = resampled(np.vstack([entropy, *(errors[k] for k in sizes)]).T)
    ambiguity, *by_draw = np.split(means, np.cumsum([1, *(len(errors[k]) for k in sizes[:-1])]), 1)
    risks = np.array([_over_resampled_draws(draws, random) for draws in by_draw])
    # Risks are ratios of counts: rounding must not break their ties.
    gains, noise = risks[0] - risks[1:], 1e-12
    reached = (gains >= _SATURATED * gains.max(axis=0) - noise) & (gains > noise)
    points = np.where(reached.any(axis=0), sizes[1:][reached.argmax(axis=0)], sizes[-1])
    known = len(entropy) > 1 and len(errors[sizes[-1]]) > 1
    saliency, point = (
        Estimate(float(values[0]), float(values[1:].std(ddof=1)) if known else None)
        for values in (ambiguity[:, 0] / points, points)
    )
    return saliency, point


def _over_resampled_draws(
    risks: NDArray[np.float64], random: np.random.Generator
) -> NDArray[np.float64]:
    """Average each row; every row but the first over a resample of its columns."""
    draws = risks.shape[1]
    counts = random.multinomial(draws, np.full(draws, 1 / draws), _RESAMPLES)
    return np.asarray((np.vstack([np.ones(draws), counts]) * risks).mean(axis=1))

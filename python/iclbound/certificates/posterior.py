"""Certify a stochastic model from its empirical risk and its divergence from a prior."""

from __future__ import annotations

import math

from iclbound import bounds
from iclbound.certificate import Candidate, Certificate
from iclbound.certificates import arguments
from iclbound.certificates.selection import headline


def certify_posterior(
    risk: float,
    kl: float,
    n: int,
    *,
    draws: int | None = None,
    delta: float = 0.05,
    priors_tried: int = 1,
) -> Certificate:
    """Bound the risk of drawing a hypothesis from a posterior, which may depend on the examples.

    Parameters
    ----------
    risk
        The posterior's mean loss on the examples, for a loss in [0, 1].
    kl
        KL(posterior || prior) between distributions over hypotheses. The divergence between a
        model's few-shot and zero-shot predictions is not this, and certifies nothing.
    n
        The number of examples, not counting any that the prior was trained on.
    draws
        The number of independent draws from the posterior, if `risk` is their mean and not exact.
        Half of delta is then spent on that estimate.
    delta
        The total probability that the certificate is wrong.
    priors_tried
        The number of priors, all fixed before the examples, from which this one was chosen.

    Raises
    ------
    ValueError
        If an argument is NaN, infinite or out of range. `n`, `draws` and `priors_tried` are whole
        numbers up to 1e15.

    Examples
    --------
    >>> round(certify_posterior(0.1, 5.0, 1000).upper, 3)
    0.152
    """
    risk, kl = arguments.number("risk", risk), arguments.number("kl", kl)
    if kl == math.inf:
        raise ValueError("kl is infinite, so the posterior's risk has no bound below 1")
    n, tried = arguments.count("n", n), arguments.count("priors_tried", priors_tried)
    delta = arguments.probability("delta", delta)
    share = arguments.share_of(delta, tried if draws is None else 2 * tried)
    priors = "The prior was" if tried == 1 else f"All {tried:,} priors were"
    assumptions = [
        "The examples were drawn independently from one source, and the loss lies in [0, 1].",
        f"{priors} fixed without using these examples, and no other was tried on them.",
        "kl is the divergence between distributions over hypotheses, not between predictions.",
        "The bound is on the risk of drawing a hypothesis afresh for each query.",
    ]
    if draws is None:
        upper = bounds.maurer_sharp(risk, kl, n, share)
        assumptions.append("The empirical risk is the posterior's exact mean, not an estimate.")
    else:
        draws = arguments.count("draws", draws)
        upper = bounds.sampled_maurer(risk, kl, n, share, draws=draws, mc_delta=share)
        assumptions.append("The draws were independent, and made after the posterior was fixed.")
    posterior = Candidate("posterior", risk, None, float(upper))
    return Certificate(
        **headline(posterior),
        n=n,
        delta=delta,
        values="losses",
        tried=tried,
        method="posterior",
        theorem="posterior_valid" if draws is None else "sampled_posterior_valid",
        assumptions=tuple(assumptions),
        candidates=(posterior,),
        share=share,
        kl=kl,
        draws=draws,
        draws_share=None if draws is None else share,
    )

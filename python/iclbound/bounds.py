"""Valid bounds on a true risk, rounded to the safe side.

Domains
    Risks, q and p lie in [0, 1]; kl, budget and c in [0, inf]; delta in (0, 1). n and draws are
    whole numbers from 1 to 1e15, and errors from 0 to n. `kl` is between distributions over
    hypotheses, with the prior fixed before the data; it is never a KL between predictions.
Errors
    NaN or an argument out of range raises `ValueError`, naming the argument, the first bad index,
    its value and the range. What is not a real number raises `TypeError`. Nothing else fails.
Accuracy
    An upper bound is never below its exact value at the given floats, and a lower bound never
    above. It is within 1e-14 of it (the binomial bounds 1e-11), relative to the larger of the
    result and the empirical risk, for results above 1e-280. Gaffke's bounds state their own.
Arrays
    Floats give a float. Anything else broadcasts as in NumPy and gives float64, with the same bits;
    pandas, xarray and Dask input keeps its kind. All but Gaffke's bounds and `gaussian_kl` also
    take polars expressions, `out` and `where`. `out` is a float64 array for the results. Where the
    booleans `where` are false, the arguments are not checked, and the result is NaN or what `out`
    held.
Compiled code
    These functions work inside numba's ``@njit``, and Cython can ``cimport`` them. There, bad input
    gives NaN.
"""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from iclbound._core import bounds as _core
from iclbound._core import gaffke
from iclbound._support.arrays import as_floats, reduce_last_axis
from iclbound._support.outputs import Out

__all__ = [
    "bernstein",
    "binary_kl",
    "binomial_lower",
    "binomial_upper",
    "catoni",
    "gaffke_lower",
    "gaffke_upper",
    "gaussian_kl",
    "hoeffding",
    "kl_budget",
    "kl_inv_lower",
    "kl_inv_upper",
    "maurer",
    "maurer_sharp",
    "mcallester",
    "pac_bayes_lambda",
    "sampled_maurer",
]

# C and Cython find the compiled functions here.
__pyx_capi__ = _core.__pyx_capi__

# `out` and `where` are not keyword-only, which would add a quarter to the time of a scalar call.


@overload
def kl_inv_upper(q: float, c: float) -> float: ...
@overload
def kl_inv_upper(q: ArrayLike, c: ArrayLike, out: Out = None, where: ArrayLike = True) -> Any: ...
def kl_inv_upper(q: ArrayLike, c: ArrayLike, out: Out = None, where: ArrayLike = True) -> Any:
    """Return the greatest p with ``binary_kl(q, p) <= c``, rounded up.

    >>> kl_inv_upper(q=0.3, c=0.05)
    0.45459683383...
    """
    return _core.kl_inv_upper(q, c, out, where)


@overload
def kl_inv_lower(q: float, c: float) -> float: ...
@overload
def kl_inv_lower(q: ArrayLike, c: ArrayLike, out: Out = None, where: ArrayLike = True) -> Any: ...
def kl_inv_lower(q: ArrayLike, c: ArrayLike, out: Out = None, where: ArrayLike = True) -> Any:
    """Return the least p with ``binary_kl(q, p) <= c``, rounded down.

    >>> kl_inv_lower(q=0.3, c=0.05)
    0.17126174576...
    """
    return _core.kl_inv_lower(q, c, out, where)


@overload
def binomial_upper(errors: float, n: float, delta: float = 0.05) -> float: ...
@overload
def binomial_upper(
    errors: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def binomial_upper(
    errors: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Bound one fixed predictor's error rate from above, exactly (Clopper-Pearson).

    This is the p at which ``P(Binomial(n, p) <= errors) = delta``, or 1 if ``errors = n``. With
    probability 1 - delta over n iid examples, the true error rate is at most the result.

    >>> binomial_upper(errors=0, n=25)
    0.1129281450...
    """
    return _core.binomial_upper(errors, n, delta, out, where)


@overload
def binomial_lower(errors: float, n: float, delta: float = 0.05) -> float: ...
@overload
def binomial_lower(
    errors: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def binomial_lower(
    errors: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Bound one fixed predictor's error rate from below, exactly (Clopper-Pearson).

    This is the p at which ``P(Binomial(n, p) >= errors) = delta``, or 0 if ``errors = 0``. With
    probability 1 - delta over n iid examples, the true error rate is at least the result.

    >>> binomial_lower(errors=25, n=25)
    0.887071854...
    """
    return _core.binomial_lower(errors, n, delta, out, where)


def gaffke_upper(losses: ArrayLike, delta: ArrayLike = 0.05) -> Any:
    """Bound one fixed predictor's risk from above, from each of its losses in [0, 1].

    With probability 1 - delta over iid examples, the true risk is at most the result. It is the
    upper delta-quantile of an average of the losses and one more loss of 1, under weights drawn
    uniformly from the simplex. On losses of 0 and 1 it is `binomial_upper`.

    The losses lie along the last axis, in any order, so a vector gives a float. The result is
    within 1e-4 of its distance from their mean, for delta up to 0.999. Past two million losses
    that are not all 0 or 1, or for a delta under 1e-250, it is the betting bound, which is larger.

    >>> round(gaffke_upper([0.1, 0.2, 0.2, 0.5, 0.9]), 6)
    0.71692
    """
    return _gaffke(losses, delta, upward=True)


def gaffke_lower(losses: ArrayLike, delta: ArrayLike = 0.05) -> Any:
    """Bound one fixed predictor's risk from below: `gaffke_upper`, with an extra loss of 0.

    With probability 1 - delta over iid examples, the true risk is at least the result.

    >>> gaffke_lower([[0.25] * 30, [0.0, 0.5] * 15]).round(4)
    array([0.2262, 0.1694])
    """
    return _gaffke(losses, delta, upward=False)


def _gaffke(losses: ArrayLike, delta: ArrayLike, *, upward: bool) -> Any:
    deltas = as_floats("delta", delta)

    def bound_each(given: object) -> Any:
        samples, levels = np.atleast_1d(as_floats("losses", given)), deltas
        shape = samples.shape[:-1]
        if deltas.ndim:
            shape = np.broadcast_shapes(shape, deltas.shape)
            samples = np.ascontiguousarray(np.broadcast_to(samples, (*shape, samples.shape[-1])))
            levels = np.ascontiguousarray(np.broadcast_to(deltas, shape))
        found = gaffke.bounds(samples, levels, upward).reshape(shape)
        return found if shape else float(found)

    return bound_each(losses) if deltas.ndim else reduce_last_axis(bound_each, losses, "losses")


@overload
def hoeffding(risk: float, n: float, delta: float = 0.05) -> float: ...
@overload
def hoeffding(
    risk: ArrayLike, n: ArrayLike, delta: ArrayLike = 0.05, out: Out = None, where: ArrayLike = True
) -> Any: ...
def hoeffding(
    risk: ArrayLike, n: ArrayLike, delta: ArrayLike = 0.05, out: Out = None, where: ArrayLike = True
) -> Any:
    """Bound one fixed predictor's risk by ``risk + sqrt(ln(1/delta) / 2n)``.

    With probability 1 - delta over n iid examples, its true risk is at most the result.

    >>> hoeffding(risk=0.1, n=1000)
    0.1387...
    """
    return _core.hoeffding(risk, n, delta, out, where)


@overload
def mcallester(risk: float, kl: float, n: float, delta: float = 0.05) -> float: ...
@overload
def mcallester(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def mcallester(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Bound a randomised predictor's risk by ``risk + sqrt((kl + ln(2 sqrt(n)/delta)) / 2n)``.

    With probability 1 - delta over n iid examples, every posterior's true risk is at most the
    result. `maurer` is never larger.

    >>> mcallester(risk=0.1, kl=5.0, n=1000)
    0.1779...
    """
    return _core.mcallester(risk, kl, n, delta, out, where)


@overload
def maurer(risk: float, kl: float, n: float, delta: float = 0.05) -> float: ...
@overload
def maurer(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def maurer(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Bound a randomised predictor's risk by inverting the binary KL.

    With probability 1 - delta over n iid examples, every posterior's true risk is at most the
    result. It is ``kl_inv_upper(risk, (kl + ln(2 sqrt(n)/delta)) / n)``.

    >>> maurer(risk=0.1, kl=5.0, n=1000)
    0.1531...
    """
    return _core.maurer(risk, kl, n, delta, out, where)


@overload
def maurer_sharp(risk: float, kl: float, n: float, delta: float = 0.05) -> float: ...
@overload
def maurer_sharp(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def maurer_sharp(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Return `maurer` with ``1/2 + sqrt(2n + 1/4)`` in place of ``2 sqrt(n)``: never larger.

    With probability 1 - delta over n iid examples, every posterior's true risk is at most the
    result.

    >>> maurer_sharp(risk=0.1, kl=5.0, n=1000)
    0.152...
    """
    return _core.maurer_sharp(risk, kl, n, delta, out, where)


@overload
def pac_bayes_lambda(risk: float, kl: float, n: float, delta: float = 0.05) -> float: ...
@overload
def pac_bayes_lambda(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def pac_bayes_lambda(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Return the PAC-Bayes-lambda bound at its best lambda.

    With probability 1 - delta over n iid examples, every posterior's true risk is at most the
    result. It is ``risk + c + sqrt(c (c + 2 risk))`` with ``c = (kl + ln(2 sqrt(n)/delta)) / n``.

    >>> pac_bayes_lambda(risk=0.1, kl=5.0, n=1000)
    0.162...
    """
    return _core.pac_bayes_lambda(risk, kl, n, delta, out, where)


@overload
def catoni(
    risk: float, kl: float, n: float, delta: float = 0.05, *, temperature: float
) -> float: ...
@overload
def catoni(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    *,
    temperature: ArrayLike,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def catoni(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    *,
    temperature: ArrayLike,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Return Catoni's bound, at a positive `temperature` t that was fixed before the data.

    With probability 1 - delta over n iid examples, every posterior's true risk is at most the
    result. It is ``(1 - exp(-t risk - (kl + ln(1/delta)) / n)) / (1 - exp(-t))``.

    >>> catoni(risk=0.1, kl=5.0, n=1000, temperature=0.5)
    0.143...
    """
    return _core.catoni(risk, kl, n, delta, temperature, out, where)


@overload
def kl_budget(risk: float, budget: float, n: float, delta: float = 0.05) -> float: ...
@overload
def kl_budget(
    risk: ArrayLike,
    budget: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def kl_budget(
    risk: ArrayLike,
    budget: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Return ``risk + sqrt((budget + ln(1/delta)) / 2n)``, for a budget fixed before the data.

    With probability 1 - delta over n iid examples, this bounds the true risk of every posterior
    whose KL is at most `budget`. A measured KL may not stand in for the budget: use `maurer`.

    >>> kl_budget(risk=0.1, budget=5.0, n=1000)
    0.1632...
    """
    return _core.kl_budget(risk, budget, n, delta, out, where)


@overload
def bernstein(
    risk: float, variance: float, budget: float, n: float, delta: float = 0.05
) -> float: ...
@overload
def bernstein(
    risk: ArrayLike,
    variance: ArrayLike,
    budget: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def bernstein(
    risk: ArrayLike,
    variance: ArrayLike,
    budget: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Return ``risk + sqrt(2 variance c) + c/3``, where ``c = (budget + ln(1/delta)) / n``.

    With probability 1 - delta over n iid examples, this bounds the true risk of every posterior
    whose KL is at most `budget` and whose mean true variance is at most `variance`. Both must be
    fixed before the data; a sample variance is not valid here.

    >>> bernstein(risk=0.1, variance=0.01, budget=5.0, n=1000)
    0.1153...
    """
    return _core.bernstein(risk, variance, budget, n, delta, out, where)


@overload
def sampled_maurer(
    risk: float, kl: float, n: float, delta: float = 0.05, *, draws: float, mc_delta: float
) -> float: ...
@overload
def sampled_maurer(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    *,
    draws: ArrayLike,
    mc_delta: ArrayLike,
    out: Out = None,
    where: ArrayLike = True,
) -> Any: ...
def sampled_maurer(
    risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike = 0.05,
    *,
    draws: ArrayLike,
    mc_delta: ArrayLike,
    out: Out = None,
    where: ArrayLike = True,
) -> Any:
    """Return `maurer` where `risk` is a mean over `draws` independent draws from the posterior.

    It fails with probability ``delta + mc_delta``. `n` leaves out any examples that the prior
    was trained on.

    >>> sampled_maurer(0.1, 5.0, 1000, 0.025, draws=100_000, mc_delta=0.01)
    0.158...
    """
    return _core.sampled_maurer(risk, kl, n, delta, draws, mc_delta, out, where)


@overload
def binary_kl(q: float, p: float) -> float: ...
@overload
def binary_kl(q: ArrayLike, p: ArrayLike, out: Out = None, where: ArrayLike = True) -> Any: ...
def binary_kl(q: ArrayLike, p: ArrayLike, out: Out = None, where: ArrayLike = True) -> Any:
    """Return ``q ln(q/p) + (1 - q) ln((1 - q)/(1 - p))``, within 1e-14 of itself.

    It is infinite where p is 0 or 1 and q differs. It is no bound, and is not rounded to a side.

    >>> binary_kl(q=0.5, p=5e-324)
    371.5268887...
    """
    return _core.binary_kl(q, p, out, where)


def gaussian_kl(
    mean: ArrayLike, var: ArrayLike, prior_mean: ArrayLike, prior_var: ArrayLike
) -> Any:
    """Return the KL divergence of a diagonal Gaussian from its prior, rounded up.

    Coordinates lie along the last axis, so vectors give a float. Means are finite and variances
    positive and finite.

    >>> gaussian_kl(mean=[1.0, 0.0], var=[1.0, 0.5], prior_mean=0.0, prior_var=1.0)
    0.5965735902...
    """
    return reduce_last_axis(_core.sum_up, _core.gaussian_kl_term(mean, var, prior_mean, prior_var))

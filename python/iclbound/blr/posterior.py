"""The posterior of a user's own regression data, and its certificate."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from iclbound._support.arrays import Floats, as_floats, refuse
from iclbound._support.checks import check_seed, probability, whole_number
from iclbound._support.frames import to_frame
from iclbound._support.subnormals import keeps_subnormals
from iclbound._support.trials import require_memory
from iclbound.blr.gaussian import Gaussian, condition, gibbs_risk_upper, kl_upper, prior_of
from iclbound.blr.gibbs_risk import gibbs_risk
from iclbound.blr.model import Model, checked_model
from iclbound.certificates import RiskCertificate, certify_posterior

if TYPE_CHECKING:
    from pandas import DataFrame

_LARGEST_VALUE = 1e50
_ASSUMPTIONS = (
    "The rows were drawn independently from one source. The linear model need not be true.",
    "prior_var, noise_var, the features and the data's scaling were fixed without using these "
    "rows, and no others were tried on them.",
    "The bound is on the squared error, clipped at 1, of drawing weights from the posterior afresh "
    "for each query. It is not on the error of the posterior mean.",
    "The theorem covers this Gaussian prior. The closed forms of its risk and KL are only tested.",
)


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """The Gaussian posterior over the weights of y = w.x + noise. `fit` makes one.

    Attributes
    ----------
    n
        The number of rows that it was fitted to.
    features
        The names of the columns, if `x` had any.
    """

    n: int
    features: tuple[Hashable, ...] | None
    _model: Model
    _gaussian: Gaussian = field(repr=False)
    _x: Floats = field(repr=False)
    _y: Floats = field(repr=False)

    @property
    def mean(self) -> Floats:
        """The posterior mean, which is ridge regression at the penalty noise_var / prior_var."""
        return self._gaussian.mean.copy()

    @property
    def covariance(self) -> Floats:
        """The posterior covariance, d by d."""
        return self._gaussian.root @ self._gaussian.root.T

    @functools.cached_property
    def kl(self) -> float:
        """KL(posterior || prior), rounded up."""
        return kl_upper(self._gaussian, prior_of(self._model))

    def predict(self, x: ArrayLike) -> Any:
        """Return the posterior mean's prediction for each row of `x`, or a float for one row.

        Raises
        ------
        ValueError
            If `x` has other columns than those fitted, or a value that is not finite.
        """
        names = _column_names(x)
        if None not in (names, self.features) and names != self.features:
            raise ValueError(f"x has the columns {names}, but the fit had {self.features}")
        rows, d = _checked_values("x", x), self._model.d
        if d == 1 and rows.ndim < 2:
            rows = rows[..., None]
        if rows.shape[-1:] != (d,):
            raise ValueError(f"x has shape {rows.shape}, but the fit had {d} columns")
        with np.errstate(under="ignore"):
            predictions = rows @ self._gaussian.mean
        return predictions if predictions.ndim else float(predictions)

    def sample(self, size: int, *, seed: int | np.random.Generator | None = None) -> Floats:
        """Return `size` rows of weights from the posterior: the predictors that `certify` is about.

        Raises
        ------
        ValueError
            If `size` is not a whole number, or the draws cannot fit in memory.
        """
        size, d = whole_number("size", size, 0), self._model.d
        require_memory(16.0 * size * d, f"drawing {size:,} rows of {d:,} weights")
        draws = np.random.default_rng(seed).standard_normal((size, d)) @ self._gaussian.root.T
        draws += self._gaussian.mean
        return draws

    @keeps_subnormals
    def certify(self, delta: float = 0.05, *, split: float = 0.0, seed: int = 0) -> RiskCertificate:
        """Bound the true clipped loss of predicting with weights drawn from the posterior.

        The bound is `bounds.maurer_sharp` of that predictor's expected loss on the rows and of the
        posterior's KL, both rounded up. It does not bound the loss of `predict`.

        Parameters
        ----------
        delta
            The probability that the certificate is wrong.
        split, seed
            The share of the rows, picked by `seed`, whose posterior serves as the prior. The bound
            is then on the other rows, with a far smaller KL: it pays when d is large or the prior
            is vague. Choose both before seeing a result.

        Raises
        ------
        ValueError
            If there are no rows, `delta` is outside (0, 1) or `split` is outside [0, 1).

        Examples
        --------
        >>> rng = np.random.default_rng(0)
        >>> x = rng.standard_normal((2000, 3))
        >>> y = x @ [1.0, -2.0, 0.5] + 0.3 * rng.standard_normal(2000)
        >>> certificate = fit(x, y, prior_var=1.0, noise_var=0.1).certify()
        >>> round(certificate.empirical, 2), round(certificate.upper, 2)
        (0.09, 0.15)
        """
        delta, split = probability("delta", delta), probability("split", split, zero=True)
        seed = check_seed(seed)
        if not self.n:
            raise ValueError("there are no rows to certify the posterior on")
        prior_size = min(int(split * self.n), self.n - 1)
        x, y, notes = self._x, self._y, []
        if prior_size:
            # The first rows of a sorted file would be no sample of the source.
            order = np.random.default_rng(seed).permutation(self.n)
            first, rest = np.split(order, [prior_size])
            prior = condition(self._model, x[first], y[first])
            x, y, kl = x[rest], y[rest], kl_upper(self._gaussian, prior)
            notes.append(
                f"The prior is the posterior of {prior_size:,} of the {self.n:,} rows, picked by "
                f"seed {seed}; the split and the seed must have been fixed beforehand."
            )
        else:
            kl = self.kl
        risk = gibbs_risk_upper(self._gaussian, x, y)
        certificate = certify_posterior(risk, kl, len(y), delta=delta)
        return replace(certificate, assumptions=(*_ASSUMPTIONS, *notes))

    def population_gibbs_risk(self, weights: ArrayLike) -> float:
        """Return the risk that `certify` bounds, were x standard normal and these the true weights.

        Raises
        ------
        ValueError
            If `weights` is not d finite numbers.
        """
        truth = _checked_values("weights", weights)
        if truth.shape != (self._model.d,):
            raise ValueError(f"weights has shape {truth.shape}, but must be ({self._model.d},)")
        return risk_of(self._model, self._gaussian, truth)

    def to_frame(self) -> DataFrame:
        """Return each feature's posterior mean and standard deviation."""
        return to_frame(
            {
                "feature": list(self.features or range(self._model.d)),
                "mean": self.mean,
                "sd": np.linalg.norm(self._gaussian.root, axis=1),
            }
        )

    def __repr__(self) -> str:
        d, prior_var, noise_var = self._model
        return f"Posterior(n={self.n}, {d=}, {prior_var=}, {noise_var=}, kl={self.kl:.6g})"


def fit(x: ArrayLike, y: ArrayLike, *, prior_var: float, noise_var: float) -> Posterior:
    """Return the posterior of y = w.x + N(0, noise_var) under the prior w ~ N(0, prior_var I).

    `x` has a row for each example (a vector is one feature) and `y` a label for each row. There is
    no intercept: add a column of ones for it. The data are copied.

    Raises
    ------
    ValueError
        If the shapes disagree, a value is NaN or beyond 1e50 in size, a variance is out of range,
        or the d by d matrices cannot fit in memory.

    Examples
    --------
    >>> posterior = fit([[1.0, 0.0], [0.0, 2.0]], [1.0, 5.0], prior_var=1.0, noise_var=1.0)
    >>> posterior.mean.round(12).tolist(), round(posterior.predict([2.0, 1.0]), 12)
    ([0.5, 2.0], 3.0)
    """
    rows, labels = _checked_values("x", x), _checked_values("y", y)
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or not rows.shape[1]:
        raise ValueError(f"x must have rows of one or more features, not the shape {rows.shape}")
    n, d = rows.shape
    if labels.shape not in ((n,), (n, 1)):
        raise ValueError(f"y has shape {labels.shape}, but must have a label for x's {n} rows")
    model = checked_model(d, prior_var, noise_var)
    require_memory(
        8.0 * (3 * n + 4 * min(n, 8 * d) + 10 * d) * (d + 1),
        f"a fit of {n:,} rows and {d:,} features",
    )
    rows, labels = rows.copy(), labels.flatten()
    gaussian = condition(model, rows, labels)
    return Posterior(n, _column_names(x), model, gaussian, rows, labels)


def risk_of(model: Model, posterior: Gaussian, truth: Floats, unreached: int = 0) -> float:
    """Return the true Gibbs risk, with `unreached` more dimensions in which it is the prior."""
    axes, spreads, _ = np.linalg.svd(posterior.root)
    return gibbs_risk(
        model.noise_var,
        np.append((posterior.mean - truth) @ axes, 0.0),
        np.append(spreads**2, model.prior_var),
        np.append(np.ones(model.d), unreached),
    )


def _column_names(x: object) -> tuple[Hashable, ...] | None:
    # An Arrow table's `columns` are its data.
    columns = getattr(x, "column_names" if hasattr(type(x), "column_names") else "columns", None)
    return None if columns is None else tuple(columns)


def _checked_values(name: str, values: object) -> Floats:
    array = as_floats(name, values)
    if not -_LARGEST_VALUE <= array.min(initial=0.0) <= array.max(initial=0.0) <= _LARGEST_VALUE:
        refuse(name, array, ~(abs(array) <= _LARGEST_VALUE), "in [-1e50, 1e50]")
    return array

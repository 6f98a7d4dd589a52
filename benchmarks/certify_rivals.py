"""What a user could write in place of each certificate, with NumPy, SciPy and numba.

Each checks its cells and gives every candidate's bound. None rounds safely, hashes the data or
builds a record.
"""

from __future__ import annotations

import math

import numba
import numpy as np
from scipy import special

from iclbound.certificates import SEQUENCE_BETS, mixture_bets


def checked_errors(errors):
    if not ((errors == 0) | (errors == 1)).all():
        raise ValueError("a cell is not 0 or 1")
    return errors


def checked_losses(losses):
    if not (losses.min() >= 0 and losses.max() <= 1):
        raise ValueError("a cell is outside [0, 1]")
    return losses


def binomial(errors, delta=0.05):
    counts, n = checked_errors(errors).sum(axis=0), len(errors)
    share = delta / counts.size
    return special.betainccinv(counts + 1, n - counts, share)


@numba.njit(fastmath=True, error_model="numpy")
def _grid_root(log_wealth, bets, n, level, risk):
    """Newton's method for the risk at which the mean wealth reaches exp(level)."""
    for _ in range(50):
        total = slope = 0.0
        for k in range(bets.size):
            term = math.exp(min(log_wealth[k] - n * math.log(1 - bets[k] * risk) - level, 600.0))
            total += term
            slope += term * bets[k] / (1 - bets[k] * risk)
        last, risk = risk, min(risk - math.log(total / bets.size) * total / (n * slope), 1.0)
        if abs(risk - last) < 1e-8:
            break
    return risk


@numba.njit(fastmath=True, error_model="numpy")
def _grid_roots(log_wealths, bets, n, levels):
    risks = np.empty(len(log_wealths))
    for row, logs in enumerate(log_wealths):
        start = 1.0
        for k in range(bets.size):
            alone = logs[k] - levels[row] - math.log(bets.size)
            start = min(start, -math.expm1(alone / n) / bets[k])
        risks[row] = _grid_root(logs, bets, n, levels[row], start)
    return risks


def _log_wealths(table, bets):
    return np.stack([np.log1p(-bet * table).sum(axis=0) for bet in bets], axis=1)


def mixture(table, delta=0.05):
    """Takes the best of the Gibbs weights for each bet, and does not refine them."""
    n, tried = table.shape
    bets = np.array(mixture_bets(n, delta))
    logs = _log_wealths(checked_losses(table), bets)
    each = _grid_roots(logs, bets, n, np.full(tried, math.log(tried / delta)))
    weights = special.softmax(logs, axis=0).T
    levels = special.xlogy(weights, weights * tried).sum(axis=1) - math.log(delta)
    return _grid_roots(weights @ logs, bets, n, levels).min(), each


@numba.njit(fastmath=True, error_model="numpy")
def _path(losses, bets, level):
    logs, path, risk = np.zeros(bets.size), np.empty(losses.size), 1.0
    for step in range(losses.size):
        for k in range(bets.size):
            logs[k] += math.log(1 - bets[k] * losses[step])
        path[step] = risk = _grid_root(logs, bets, step + 1, level, risk)
    return path


def sequence(table, delta=0.05):
    """Each candidate's last bound, and the path of the best."""
    (n, tried), bets = table.shape, np.array(SEQUENCE_BETS)
    level, logs = math.log(tried / delta), _log_wealths(checked_losses(table), bets)
    best = _grid_roots(logs, bets, n, np.full(tried, level)).argmin()
    return _path(table[:, best].astype(float), bets, level)

"""`iclbound.reference` against the same formulas in plain mpmath, at the same number of digits.

The rivals check no input and bound no error, so their last digits can be wrong. They get ten guard
digits, and their roots start from a float.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator

import mpmath
import numpy as np
from mpmath import exp, expm1, findroot, fprod, fsum, iv, log, mpf, sqrt
from scipy import optimize, special

from harness import Row, Work, race, tenfold, within
from iclbound import formulas, reference
from iclbound.reference import blr, bounds, certificates, policy
from iclbound.reference.papers import icl, teacher
from iclbound.testing import strategies

RANDOM = np.random.default_rng(0)


def versus(work: str, ours: Callable[..., object], plain: Work, digits: int = 50) -> Row:
    """Race two ways to get `digits` digits, having checked that they agree."""
    with mpmath.workdps(digits + 10):
        found, expected = ours(digits=digits), plain()
        if isinstance(expected, mpf) and not mpmath.almosteq(found, expected, mpf(10) ** -digits):
            raise AssertionError(f"{work}: {found} is not {expected}")
        label = f"`reference.{work}, {digits} digits"
        return race(label, lambda: ours(digits=digits), {"mpmath": plain}, rounds=3)


def kl(q, p):
    return q * log(q / p) + (1 - q) * log((1 - q) / (1 - p))


def kl_inverse(q, c, end=1.0):
    """Bisect in floats, then use the secant method."""
    near, far, rough_q, rough_c = float(q), end, float(q), float(c)
    for _ in range(50):
        p = (near + far) / 2
        tails = (1 - rough_q) * math.log((1 - rough_q) / (1 - p))
        near, far = (near, p) if rough_q * math.log(rough_q / p) + tails > rough_c else (p, far)
    entropy = q * log(q) + (1 - q) * log(1 - q) - c
    return findroot(
        lambda p: entropy - q * log(p) - (1 - q) * log(1 - p), (near, far), verify=False
    )


def cost(divergence, n, delta):
    return (mpf(divergence) + log(2 * sqrt(n) / mpf(delta))) / n


def binomial_upper(k, n, delta):
    """Sum the tail from its largest term: mpmath's `betainc` is slower, and fails at large n."""
    choose, start = mpmath.binomial(n, k), special.betainccinv(k + 1, n - k, float(delta))

    def tail(u):
        odds, term, total, j = (1 - u) / u, mpf(1), mpf(0), k
        while term > mpmath.eps:
            total, term, j = total + term, term * odds * j / (n - j + 1), j - 1
        return choose * u**k * (1 - u) ** (n - k) * total

    return findroot(lambda u: tail(u) - mpf(delta), (start, start * (1 + 1e-13)), verify=False)


def roots() -> Iterator[Row]:
    for n, digits in ((25, 15), (1000, 50), (10**12, 50), (1000, 1000)):
        yield versus(
            f"bounds.maurer`, n={n:g}",
            functools.partial(bounds.maurer, "0.1", 5, n),
            lambda n=n: kl_inverse(mpf("0.1"), cost(5, n, "0.05")),
            digits,
        )
    for k, n, digits in ((3, 20, 15), (150, 1000, 50), (10**6, 10**7, 50), (150, 1000, 1000)):
        yield versus(
            f"bounds.binomial_upper`, n={n:g}",
            functools.partial(bounds.binomial_upper, k, n),
            functools.partial(binomial_upper, k, n, "0.05"),
            digits,
        )
    inverses = {
        "kl_inv_upper": (("0.3", "0.05"), lambda: kl_inverse(mpf("0.3"), mpf("0.05"))),
        "kl_inv_lower": (("0.3", "0.05"), lambda: kl_inverse(mpf("0.3"), mpf("0.05"), 0.0)),
        "binomial_lower": ((57, 200), lambda: 1 - binomial_upper(143, 200, "0.05")),
        "maurer_sharp": (
            ("0.1", 5, 1000),
            lambda: kl_inverse(mpf("0.1"), (5 + log((0.5 + sqrt(2000.25)) / mpf("0.05"))) / 1000),
        ),
    }
    for name, (arguments, plain) in inverses.items():
        yield versus(f"bounds.{name}`", functools.partial(getattr(bounds, name), *arguments), plain)
    yield versus(
        "bounds.sampled_maurer`",
        functools.partial(bounds.sampled_maurer, "0.1", 5, 1000, draws=500, mc_delta="0.01"),
        lambda: kl_inverse(kl_inverse(mpf("0.1"), -log(mpf("0.01")) / 500), cost(5, 1000, "0.05")),
    )
    huge = functools.partial(bounds.binomial_upper, 3 * 10**14, 10**15)
    yield within("`reference.bounds.binomial_upper`, n=1e15, 50 digits", huge, 0.1)


def closed_forms() -> Iterator[Row]:
    def mcallester(n):
        return mpf("0.1") + sqrt(cost(5, n, "0.05") / 2)

    def enclosed():
        return iv.mpf("0.1") + iv.sqrt((5 + iv.log(2 * iv.sqrt(1000) / iv.mpf("0.05"))) / 2000)

    for n, digits in ((25, 15), (1000, 50), (10**12, 50), (1000, 1000)):
        ours = functools.partial(bounds.mcallester, "0.1", 5, n)
        yield versus(f"bounds.mcallester`, n={n:g}", ours, functools.partial(mcallester, n), digits)
    for digits in (15, 50, 1000):
        iv.dps = digits + 10
        ours = functools.partial(reference.enclose, "mcallester", "0.1", 5, 1000, digits=digits)
        label = f"`reference.enclose`, mcallester, {digits} digits"
        yield race(label, ours, {"mpmath.iv": enclosed}, rounds=3)

    def rate(budget):
        return (budget - log(mpf("0.05"))) / 1000

    def best_lambda(risk, c):
        best = 2 / (sqrt(2 * risk / c + 1) + 1)
        return (risk + c / best) / (1 - best / 2)

    def bernstein(c):
        return mpf("0.1") + sqrt(2 * mpf("0.09") * c) + c / 3

    usual = ("0.1", 5, 1000)
    for name, ours, plain in (
        ("bounds.hoeffding", ("0.1", 1000), lambda: mpf("0.1") + sqrt(rate(0) / 2)),
        ("bounds.kl_budget", usual, lambda: mpf("0.1") + sqrt(rate(5) / 2)),
        ("bounds.pac_bayes_lambda", usual, lambda: best_lambda(mpf("0.1"), cost(5, 1000, "0.05"))),
        ("bounds.bernstein", ("0.1", "0.09", 5, 1000), lambda: bernstein(rate(5))),
        ("bounds.binary_kl", ("0.1", "0.3"), lambda: kl(mpf("0.1"), mpf("0.3"))),
        ("papers.icl.catoni_bound", usual, lambda: 2 * (mpf("0.1") + cost(5, 1000, "0.05"))),
        ("papers.teacher.reward_gap_bound", (5, 1000), lambda: sqrt(cost(5, 1000, "0.05") / 2)),
    ):
        twin = functools.reduce(getattr, name.split("."), reference)
        yield versus(f"{name}`", functools.partial(twin, *ours), plain)
    yield versus(
        "bounds.catoni`",
        functools.partial(bounds.catoni, *usual, temperature=2),
        lambda: expm1(-2 * mpf("0.1") - rate(5)) / expm1(-2),
    )
    cases = {formula.name: strategies.edge_cases(formula.name)[0] for formula in formulas.FORMULAS}
    yield within(
        f"`reference.enclose`, each of the {len(cases)} formulas once, 50 digits",
        lambda: [reference.enclose(name, **case) for name, case in cases.items()],
        0.02,
    )


def vectors() -> Iterator[Row]:
    def log_softmax(logits):
        total = log(fsum(map(exp, logits)))
        return [logit - total for logit in logits]

    def softmax(logits):
        weights = list(map(exp, logits))
        total = fsum(weights)
        return [weight / total for weight in weights], log(total)

    def divergence(p, q):
        (weights, first), second = softmax(p), log(fsum(map(exp, q)))
        return (
            mpmath.fdot(weights, [mpf(a) - b for a, b in zip(p, q, strict=True)]) - first + second
        )

    def tilted():
        return [a + mpf(b) / 0.5 for a, b in zip(p, reward, strict=True)]

    def decomposed():
        best = tilted()
        means = [mpmath.fdot(softmax(logits)[0], reward) for logits in (best, q)]
        return means, divergence(q, p), divergence(best, p), divergence(q, best)

    def distance():
        return fsum(abs(a - b) for a, b in zip(softmax(p)[0], softmax(q)[0], strict=True)) / 2

    def gaussian():
        return fsum(mpf(m) ** 2 + v - 1 - log(v) for m, v in zip(p, shares, strict=True)) / 2

    def predictive():
        return log_softmax([t + mpf(t) ** 2 / 2 for t in p])

    p, q, reward = RANDOM.normal(size=(3, 1000)).tolist()
    shares = RANDOM.dirichlet(np.ones(1000)).tolist()
    for name, ours, arguments, plain in (
        ("policy.kl", policy.kl, (p, q), lambda: divergence(p, q)),
        ("policy.optimal", policy.optimal, (p, reward, 0.5), lambda: log_softmax(tilted())),
        ("policy.total_variation", policy.total_variation, (p, q), distance),
        ("policy.decompose", policy.decompose, (p, q, reward, 0.5), decomposed),
        ("bounds.gaussian_kl", bounds.gaussian_kl, (p, shares, 0, 1), gaussian),
        (
            "papers.icl.ambiguity",
            icl.ambiguity,
            (shares,),
            lambda: -fsum(x * log(x) for x in shares),
        ),
        ("papers.teacher.prior_predictive", teacher.prior_predictive, (p, 1, 1), predictive),
    ):
        yield versus(f"{name}`, 1,000 entries", functools.partial(ours, *arguments), plain)


def betting_upper(losses, delta):
    """Find the best bet in floats, then solve for the point where the bound's slope is zero."""
    n, level, rough = len(losses), -log(mpf(delta)), np.array(losses)

    def growth(bet):
        return exp((log(fprod(1 - bet * x for x in losses)) - level) / n)

    def slope(bet):
        return growth(bet) * fsum(1 / (1 - bet * x) for x in losses) / n - 1

    def rough_slope(bet):
        stake = 1 - bet * rough
        return np.log(stake).mean() - float(level) / n + np.log((1 / stake).mean())

    start = optimize.brentq(rough_slope, 1e-9, 1 - 1e-9)
    bet = findroot(slope, (start, start * (1 + 1e-10)), verify=False)
    return (1 - growth(bet)) / bet


def certificate_bounds() -> Iterator[Row]:
    def sequence():
        wealths = [fprod(1 - bet * mpf(x) for x in losses) for bet in bets]

        def surplus(u):
            evidence = fsum(w / (1 - bet * u) ** 1000 for w, bet in zip(wealths, bets, strict=True))
            return log(evidence * mpf("0.05") / len(bets))

        return findroot(surplus, (0.53, 0.54), verify=False)

    def power():
        def tails(p):
            mass = tail = (1 - p) ** 2000
            for k in range(2000):
                yield tail
                mass *= p / (1 - p) * (2000 - k) / (k + 1)
                tail += mass

        passing, delta = 0, mpf("0.05")
        for tail, chance in zip(tails(mpf("0.2")), tails(mpf("0.18")), strict=True):
            if tail > delta:
                break
            passing = chance
        return passing

    losses, bets = RANDOM.random(1000).tolist(), np.linspace(0.05, 0.95, 12).tolist()
    for name, arguments, plain in (
        ("betting_upper`, n=1,000", (losses,), lambda: betting_upper(losses, "0.05")),
        ("sequence`, n=1,000", (losses, bets), sequence),
        ("power`, n=2,000", (2000, "0.2", "0.18"), power),
    ):
        ours = getattr(certificates, name.partition("`")[0])
        yield versus(f"certificates.{name}", functools.partial(ours, *arguments), plain)


def regression() -> Iterator[Row]:
    def posterior(x, y):
        inputs, d = mpmath.matrix(x), len(x[0])
        precision = inputs.T * inputs * 2 + mpmath.eye(d)
        covariance = mpmath.inverse(precision)
        mean = covariance * (inputs.T * mpmath.matrix(y) * 2)
        trace = fsum(covariance[j, j] for j in range(d))
        return mean, (trace - d + mpmath.fdot(mean, mean) + log(mpmath.det(precision))) / 2

    def expected_loss():
        mean, variance = mpf("0.3"), mpf("0.5")
        u = sqrt(variance)
        a, b = (-1 - mean) / u, (1 - mean) / u
        edges = (mean - 1) * mpmath.npdf(a) - (mean + 1) * mpmath.npdf(b)
        return 1 + (mean**2 + variance - 1) * (mpmath.ncdf(b) - mpmath.ncdf(a)) + u * edges

    for k, d in ((20, 5), (60, 25)):
        x, y = RANDOM.normal(size=(k, d)).tolist(), RANDOM.normal(size=k).tolist()
        ours = functools.partial(blr.posterior, x, y, prior_var=1, noise_var=0.5)
        yield versus(f"blr.posterior`, {k} x {d}", ours, functools.partial(posterior, x, y))
    ours = functools.partial(blr.expected_loss, "0.3", "0.5")
    yield versus("blr.expected_loss`", ours, expected_loss)


def growth() -> Iterator[Row]:
    def sizes(work: Callable[[int], object], usual: int) -> list[Work]:
        return [functools.partial(work, size) for size in (usual, 10 * usual)]

    # Multiplying numbers ten times as long takes 10^1.58 times as long, and a logarithm takes more.
    digits = sizes(lambda digits: bounds.maurer("0.1", 5, 1000, digits=digits), 300)
    yield from tenfold("`reference.bounds.maurer`, 300 digits", *digits, growth=100)
    counts = sizes(lambda n: bounds.binomial_upper(n // 3, n), 10**5)
    yield from tenfold("`reference.bounds.binomial_upper`, n=1e5", *counts, growth=10**0.5)
    losses = RANDOM.random(10_000)
    lengths = sizes(lambda n: certificates.betting_upper(losses[:n]), 1000)
    yield from tenfold("`reference.certificates.betting_upper`, n=1,000", *lengths)


def rows() -> Iterator[Row]:
    for part in (roots, closed_forms, vectors, certificate_bounds, regression, growth):
        yield from part()

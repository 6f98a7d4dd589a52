"""The bounds in JAX."""

import math
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from embedding_cases import (
    ELEMENTWISE,
    SMOOTH_POINTS,
    TRAINABLE,
    assert_derivatives,
    assert_same_bits,
    points,
    side,
    usual,
)

import iclbound.jax as ours
from iclbound import bounds

RNG = np.random.default_rng(0)


@pytest.fixture
def x64():
    with jax.enable_x64():
        yield


@pytest.fixture(params=["handler", "callback"])
def route(request, monkeypatch):
    """An accelerator's callback is tested on the processor too."""
    if request.param == "callback":
        monkeypatch.setattr(jax.lax, "platform_dependent", lambda *x, cpu, default: default(*x))
    jax.clear_caches()
    yield
    jax.clear_caches()


def exact(array):
    return np.asarray(array).astype(np.float64)


@pytest.mark.usefixtures("x64", "route")
def test_the_bits_of_python_and_nan_for_bad_input():
    for name in ELEMENTWISE:
        columns, expected = points(name)
        assert_same_bits(jax.jit(getattr(ours, name))(**columns), expected)
    mean, var = RNG.random((2, 3, 1500))
    expected = bounds.gaussian_kl(mean, var, 0.0, 2.0)
    var[1, 7], expected[1] = 0, math.nan
    assert_same_bits(ours.gaussian_kl(mean, var, 0.0, 2.0), expected)
    assert math.isnan(ours.maurer(0.1, 1.0, 100, math.nan))


@pytest.mark.usefixtures("x64")
def test_a_long_array_on_threads():
    risks = RNG.random(300_001)
    assert_same_bits(ours.maurer(risks, 5.0, 1000), bounds.maurer(risks, 5.0, 1000))


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("dtype", [jnp.float32, jnp.float16, jnp.bfloat16])
def test_narrow_values_are_the_nearest_on_the_safe_side(dtype):
    q, c = (10 ** (-45 * RNG.random((2, 2000)) ** 3)).astype(dtype)
    for name in ("kl_inv_upper", "kl_inv_lower"):
        result, sign = np.asarray(jax.jit(getattr(ours, name))(q, c)), side(name)
        wanted = getattr(bounds, name)(exact(q), exact(c))
        inwards = np.nextafter(result, np.asarray(-sign * math.inf, dtype))
        assert result.dtype == dtype
        assert np.all(
            (sign * exact(inwards) < sign * wanted) & (sign * wanted <= sign * exact(result))
        )


@pytest.mark.parametrize("name", [name for name in ELEMENTWISE if name != "binary_kl"])
def test_numpy_arguments_give_the_float32_next_to_pythons_bound(name):
    arguments = {
        key: np.full(2000, value)
        if float(value).is_integer()
        else value * RNG.uniform(0.5, 1, 2000)
        for key, value in usual(name).items()
    }
    found, wanted = exact(getattr(ours, name)(**arguments)), getattr(bounds, name)(**arguments)
    assert np.all(side(name) * found >= side(name) * wanted)
    assert found == pytest.approx(wanted, rel=2**-23)


@pytest.mark.usefixtures("route")
@pytest.mark.filterwarnings("error")
def test_numpy_arguments_keep_their_precision_under_transforms():
    def divergence(var):
        return ours.gaussian_kl(np.array([1 + 2.0**-30]), var, np.ones(1), 2.0**-60)

    def scanned(var):
        return jax.lax.scan(lambda carried, _: (divergence(carried), None), var, length=1)[0]

    var, wanted = jnp.float32(2.0**-60), 0.5 + 2.0**-24
    found = [divergence(var), jax.vmap(jax.jit(divergence))(var[None])[0]]
    found.append(jax.jit(jax.value_and_grad(scanned))(var)[0])
    assert [(each.dtype, each.item()) for each in found] == [(jnp.float32, wanted)] * 3
    bad, good = ours.hoeffding(np.array([-1e-60, 0.0]), 10**4, np.array(1e-60)).tolist()
    assert math.isnan(bad) and good == pytest.approx(bounds.hoeffding(0, 10**4, 1e-60))


def test_python_numbers_and_counts_are_not_rounded_to_single_precision():
    n = 2**24 + 1
    assert ours.binomial_lower(jnp.array([n, n - 1]), n - 1).tolist() == pytest.approx(
        [math.nan, 1], abs=1e-6, nan_ok=True
    )
    assert float(ours.hoeffding(0.0, 10**4, 1e-60)) == pytest.approx(
        bounds.hoeffding(0, 1e4, 1e-60)
    )


@pytest.mark.parametrize("kind", [np.array, pd.Series])
def test_a_count_from_outside_jax_is_not_wrapped_or_rounded(kind):
    n = 2**32 + 100
    assert ours.hoeffding(0.1, kind([n])).item() == pytest.approx(bounds.hoeffding(0.1, n))
    assert math.isnan(ours.binomial_upper(kind([2.0**24 + 1]), 2**24).item())
    assert ours.hoeffding(0.1, kind([100.0, math.nan])).tolist() == pytest.approx(
        [bounds.hoeffding(0.1, 100), math.nan], nan_ok=True
    )


@pytest.mark.usefixtures("x64")
@pytest.mark.parametrize("name", dict(SMOOTH_POINTS))
def test_gradients_and_hessians_match_mpmath(name):
    def bound(x):
        return getattr(ours, name)(*x, **{} if name == "gaussian_kl" else usual(name, len(x)))

    both = jax.jit(lambda x: (jax.grad(bound)(x), jax.hessian(bound)(x)))
    for point in (point for other, point in SMOOTH_POINTS if other == name):
        assert_derivatives(name, point, *both(jnp.array(point)))


@pytest.mark.parametrize("name", TRAINABLE)
def test_gradients_are_finite_at_the_ends_and_nan_for_bad_input(name):
    risk, kl = np.meshgrid([0, 1e-30, 0.5, 1, 1.5], [0, 1e-30, 0.1, math.inf])
    gradient = jax.grad(partial(getattr(ours, name), **usual(name, 2)), (0, 1))
    slopes = np.array(jax.jit(jax.vmap(jax.vmap(gradient)))(risk, kl))
    assert np.isfinite(slopes[..., :-1]).all() and np.isnan(slopes[..., -1]).all()
    assert (slopes[:, -1, :-1] == 0).all() and slopes[0, 2, 2] > 0


@pytest.mark.usefixtures("x64")
def test_scan_vmap_and_narrow_gradients():
    def step(risk, n):
        return ours.maurer(risk, ours.gaussian_kl(risk, jnp.ones(2, risk.dtype), 0, 1), n), None

    def iterated(risk):
        return jax.lax.scan(step, risk, jnp.array([100, 1000]))[0]

    def in_python(risk):
        for n in (100, 1000):
            risk = bounds.maurer(risk, bounds.gaussian_kl(risk, [1, 1], 0, 1), n)
        return risk

    risks = [0.125, 0.25]
    differences = [(in_python(x + 1e-6) - in_python(x - 1e-6)) / 2e-6 for x in risks]
    both = jax.jit(jax.vmap(jax.value_and_grad(iterated)))
    assert both(jnp.array(risks))[0].tolist() == list(map(in_python, risks))
    for dtype, tolerance in [(jnp.float64, 1e-8), (jnp.float32, 1e-6)]:
        slopes = both(jnp.array(risks, dtype))[1]
        assert slopes.dtype == dtype and slopes.tolist() == pytest.approx(differences, tolerance)


def test_a_missing_derivative_is_refused():
    with pytest.raises(ValueError, match="kl_budget has no derivative in budget"):
        jax.grad(lambda budget: ours.kl_budget(0.1, budget, 100))(1.0)

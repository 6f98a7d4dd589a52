"""`iclbound.bounds` inside numba, which finds the adapter through the package's entry point."""

import math
import subprocess
import sys

import numpy as np
import pytest
from embedding_cases import ELEMENTWISE, assert_same_bits, points
from numba import njit, vectorize
from numba.core.errors import TypingError

from iclbound import bounds
from iclbound.bounds import kl_inv_upper

RISKS = np.random.default_rng(0).random((4, 6))


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_the_bits_of_python_and_nan_for_bad_input(name):
    columns, expected = points(name)
    keys = ", ".join(columns)
    call = f"lambda {keys}: bounds.{name}({', '.join(f'{key}={key}' for key in columns)})"
    assert_same_bits(list(map(njit(eval(call)), *columns.values())), expected)


def test_vectors_give_the_bits_of_python_and_nan_for_bad_input():
    columns, expected = points("maurer")
    compiled = njit(lambda risk, kl, n, delta: bounds.maurer(risk, kl, n, delta))
    assert_same_bits(compiled(**columns), expected)
    with pytest.raises(ValueError, match="broadcast"):
        compiled(**columns | {"kl": np.ones(2)})


def test_arrays_keywords_and_vectors_of_losses_are_as_in_python():
    def calls(risks, narrow, sizes, one):
        out = np.zeros((4, 6))
        bounds.hoeffding(risks[0], 50, out=out, where=risks < 0.5)
        return (
            bounds.catoni(risks.T, 2, n=sizes, temperature=one),
            kl_inv_upper(narrow[::-2], c=True),
            kl_inv_upper(2 * risks[0], 0.1, where=risks[0] < 0.5),
            out,
            bounds.gaffke_upper(risks[:, 1]),
            bounds.gaffke_lower(narrow, delta=0.2),
            bounds.gaussian_kl(risks[0], narrow, 0, prior_var=2.0),
        )

    arguments = RISKS, RISKS[1].astype(np.float32), np.arange(10, 14), np.array(1.0)
    for result, expected in zip(njit(calls)(*arguments), calls(*arguments), strict=True):
        assert_same_bits(result, np.asarray(expected))


def test_a_bad_vector_gives_nan():
    @njit
    def calls(x):
        return (
            bounds.gaffke_upper(x + 1),
            bounds.gaffke_lower(x[:0]),
            bounds.gaffke_upper(x, 1.0),
            bounds.gaussian_kl(x, -x, x, x),
        )

    assert all(map(math.isnan, calls(RISKS[0])))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds.catoni(0.1, 1, 10), "missing a required argument: 'temperature'"),
        (lambda: bounds.hoeffding(1j, 10), "risk must be a real number"),
        (lambda: bounds.hoeffding(0.1, 10, out=np.ones(1, np.float32)), "must be a float64 array"),
        (lambda: bounds.gaffke_upper(RISKS), "one vector of losses"),
    ],
)
def test_a_wrong_call_does_not_compile(call, message):
    with pytest.raises(TypingError, match=message):
        njit(call)()


def test_prange_and_the_cache_in_a_new_process(tmp_path):
    (tmp_path / "user.py").write_text("""
import numba, numpy as np
from iclbound import bounds

@numba.njit(parallel=True, cache=True)
def each(risks):
    out = np.empty(len(risks))
    for i in numba.prange(len(risks)):
        out[i] = bounds.maurer(risks[i], 5.0, n=1000)
    return out

print(*each(np.array([0.1, 1.5, 0.3])), len(each.stats.cache_hits))
""")
    expected = f"{bounds.maurer(0.1, 5, 1000)} nan {bounds.maurer(0.3, 5, 1000)}"
    for hits in (0, 1):
        printed = subprocess.check_output([sys.executable, tmp_path / "user.py"], text=True)
        assert printed == f"{expected} {hits}\n"


def test_a_ufunc_sees_no_floating_point_exception_from_the_core():
    upper = vectorize(["float64(float64)"])(lambda errors: bounds.binomial_upper(errors, 100))
    with np.errstate(all="raise"):
        assert_same_bits(upper(np.arange(3.0)), bounds.binomial_upper(np.arange(3), 100))
    lower = njit(lambda q: bounds.kl_inv_lower(np.full(2, q), 0.1)[0])
    with np.errstate(all="raise"):
        assert vectorize(["float64(float64)"])(lambda q: lower(q))(0.0) == 0

"""The interval arithmetic contains the exact value, and little else."""

import operator
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iclbound.reference import binomial, interval, precision
from iclbound.reference.arguments import exact
from iclbound.reference.roots import root

wide = mpmath.mp.clone()
wide.dps = 400

POSITIVE = st.builds(
    lambda top, bottom, power, offset: offset + Fraction(top, bottom) * Fraction(2) ** power,
    st.integers(1, 10**30),
    st.integers(10**29, 10**30),
    st.integers(-300, 6),
    st.sampled_from([0, 0, 1, Fraction(1, 4)]),
)
EXPRESSIONS = {
    "log": lambda m, x: m.log(x),
    "log1p": lambda m, x: m.log1p(m.sqrt(x)),
    "log1p near -1": lambda m, x: m.log1p(-1 / (1 + m.sqrt(x))),
    "exp": lambda m, x: m.exp(-x) / m.exp(m.sqrt(x)),
    "expm1": lambda m, x: m.expm1(-x) * m.expm1(x),
    "cancelling": lambda m, x: (m.log1p(x) - x) / -(m.sqrt(x) ** 3),
}


@pytest.mark.parametrize("name", EXPRESSIONS)
@settings(max_examples=80, deadline=None, database=None, derandomize=True)
@given(x=POSITIVE, digits=st.integers(1, 60))
def test_enclosures_are_right_and_narrow(name, x, digits):
    low, high = precision.enclosure(lambda: EXPRESSIONS[name](interval, x), digits)
    truth = exact(EXPRESSIONS[name](wide, wide.mpf(x.numerator) / x.denominator))
    assert exact(low) <= truth <= exact(high)
    assert exact(high) - exact(low) <= abs(truth) / 10**digits


ENDS = st.builds(
    lambda a, spread, exponent: interval.Interval(a, a + spread, exponent),
    st.integers(-300, 300) | st.integers(-(2**40), 2**40),
    st.integers(0, 3) | st.integers(0, 600),
    st.integers(-70, 8),
)


def ends(x):
    x = interval.interval(x)
    return [end * Fraction(2) ** x.exponent for end in (x.low, x.high)]


@settings(max_examples=600, deadline=None, database=None, derandomize=True)
@given(x=ENDS, y=ENDS, bits=st.integers(4, 24))
def test_each_operation_rounds_outwards_and_no_further(x, y, bits):
    operations = {
        operator.add: operator.add,
        operator.sub: operator.sub,
        operator.mul: operator.mul,
    }
    operations |= {interval.minimum: min, interval.maximum: max}
    if y.low > 0 or y.high < 0:
        operations[operator.truediv] = operator.truediv
    with interval.working_bits(bits):
        for ours, plain in operations.items():
            low, high = ends(ours(x, y))
            corners = [plain(a, b) for a in ends(x) for b in ends(y)]
            terms = [] if plain in (operator.mul, operator.truediv) else ends(x) + ends(y)
            slack = max(map(abs, corners + terms)) * 8 / 2**bits
            assert min(corners) - slack <= low <= min(corners)
            assert max(corners) <= high <= max(corners) + slack
        assert not interval.surely_below(x, y) or ends(x)[1] < ends(y)[0]
        if x.low >= 0:
            low, high = ends(interval.sqrt(x))
            assert low**2 <= ends(x)[0] and ends(x)[1] <= high**2


@pytest.mark.parametrize("name", ["log", "log1p", "exp", "expm1"])
@settings(max_examples=100, deadline=None, database=None, derandomize=True)
@given(x=ENDS, bits=st.integers(8, 70))
def test_each_function_contains_its_values_at_both_ends(name, x, bits):
    least, most = ends(x)
    if max(-least, most) > 5000 or least <= {"log": 0, "log1p": -0.99}.get(name, -5000):
        return
    with interval.working_bits(bits):
        try:
            found = getattr(interval, name)(x)
        except interval.UndecidedError:
            assert most > 100 * least or name == "log1p"
            return
    low, high = (wide.ldexp(end, found.exponent) for end in (found.low, found.high))
    assert low <= getattr(wide, name)(wide.ldexp(x.low, x.exponent))
    assert high >= getattr(wide, name)(wide.ldexp(x.high, x.exponent))


@pytest.mark.parametrize(("k", "n", "odds"), [(40, 100, "3/2"), (9, 2000, "101"), (60, 61, "1/32")])
def test_the_continued_fraction_encloses_the_tail_at_every_depth(k, n, odds):
    x, term, total = Fraction(odds), Fraction(1), 0
    for j in range(k + 1):
        total, term = total + term, term * x * (k - j) / (n - k + 1 + j)
    for depth in range(1, k + 2):
        low, high = ends(binomial._continued(k, n, interval.interval(x), depth))
        assert low <= total <= high
    assert high - low < total / 2**60


def test_a_root_is_returned_only_if_the_sign_changes():
    def solve(function):
        return precision.enclosure(lambda: root(lambda x: (function(x), lambda: 2 * x), 1))

    low, high = solve(lambda x: x * x - 2)
    assert exact(low) ** 2 < 2 < exact(high) ** 2
    with pytest.raises(interval.UndecidedError):
        root(lambda x: ((x - 1) ** 2, lambda: 1), 1)  # It touches zero, and does not cross.

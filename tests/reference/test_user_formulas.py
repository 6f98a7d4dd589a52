"""A user's formula is enclosed rigorously, and any text gives a value or a message."""

import contextlib
import pickle
import random
from fractions import Fraction

import mpmath
import pytest

from iclbound import formula, reference
from iclbound.reference.expressions import extremes, jets, syntax
from iclbound.reference.interval import working_bits

wide = mpmath.mp.clone()
wide.dps = 120

USUAL = {"risk": "0.1", "kl": 5, "n": 1000}
CATONI = (
    "min((1 - exp(-t*(risk + a/t*(kl + ln(1/delta) + 2*ln(2 + ln(t)/ln(a))))/n))"
    " / (1 - exp(-t/n)) for t in (1, inf))"
)


def assert_encloses(text, truth, **arguments):
    low, high = map(wide.mpf, reference.enclose(text, **arguments))
    slack = abs(truth) * wide.mpf(10) ** -110
    assert low - slack <= truth <= high + slack
    assert high - low <= abs(truth) * wide.mpf(10) ** -50


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("1 - 2 - 3*4/8/3", wide.mpf(-1.5)),
        ("-2^2 + 2^3^2 + 2**-1", wide.mpf(508.5)),
        ("0.1 + 0.2 - 0.3", 0),
        ("(-2)^1001 / 2^1000", -2),
        ("log2(10) \u00d7 log10(pi) \u2212 log(3)", wide.log(wide.pi, 2) - wide.log(3)),
        ("abs(1 - exp(1e-300))*1e300 + min(3, 2^(1/3), 4)", 1 + wide.cbrt(2)),
        ("0*ln(2) + 0^0 + 0^0.3 + sqrt(ln(1))", 1),
        ("0^gaussian_kl(0, 1, 0, 1)", 1),
        ("bounds.binomial_upper(0, 25, delta=exp(-3))", 1 - wide.exp(wide.mpf(-3) / 25)),
        ("binary_kl(1, exp(-3)) + gaussian_kl(sqrt(2), 1, 0, 1)", 4),
        ("kl_inv_lower(1, ln(3))", wide.mpf(1) / 3),
        ("min(t + 2/t for t in (0, inf))", 2 * wide.sqrt(2)),
        ("max(t*exp(-t^2) for t in [-9, 9])", 1 / wide.sqrt(2 * wide.e)),
        ("min(t^2 + 1 for t in (-inf, inf))", 1),
        ("min(t^2 for t in [1/3, 1])", wide.mpf(1) / 9),
        ("max(t^t for t in [1/2, sqrt(2)])", wide.sqrt(2) ** wide.sqrt(2)),
        ("min(1 + 1/t for t in [1, inf))", 1),
        ("min(max(t, 1 + 1/t) for t in [1, 9])", wide.phi),
        ("max(exp(-1/(t - 1)^2) for t in [0, 3])", wide.exp(-0.25)),
        # A valley a billionth wide, which no grid would find.
        ("min(min((t - 2)^2 + 2, 1 + 1e18*(t - 0.7771)^2) for t in [0, 5])", 1),
    ],
)
def test_known_values(text, truth):
    assert_encloses(text, truth)


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (
            "min((risk + (kl + ln(2*sqrt(n)/delta))/(n*lambda))/(1 - lambda/2)"
            " for lambda in (0, 2))",
            "pac_bayes_lambda",
        ),
        (
            "min(catoni(risk, kl, n, delta, temperature=t) for t in (0, inf))",
            "kl_inv_upper(risk, (kl + ln(1/delta))/n)",
        ),
        ("min(maurer(risk, kl + (t - 1)^2, n) for t in [0, 3])", "maurer"),
    ],
)
def test_a_least_value_equals_its_closed_form(text, same):
    assert_encloses(text, wide.mpf(reference.enclose(same, **USUAL, digits=115)[0]), **USUAL)


def test_catonis_bound_with_a_union_over_temperatures():
    inputs = {"a": "1.0001", "risk": "0.136240005", "kl": "8488.094248*ln(2)", "n": 50_000}
    assert round(formula(CATONI, side="upper")(**inputs), 8) == 0.35123643


SMOOTH = [*extremes.WRITTEN_OUT, "kl_inv_upper", "kl_inv_lower"]


@pytest.mark.parametrize("name", SMOOTH)
def test_each_bounds_derivatives_match_differences_of_its_reference(name):
    arguments = syntax.BOUNDS[name].arguments
    paths = ["500" if a.domain.whole else f"t^{i + 1}/{i + 2}" for i, a in enumerate(arguments)]
    text = f"{name}({', '.join(paths)})"
    step = Fraction(1, 10**15)
    before, at, after = (
        wide.mpf(reference.enclose(text, t=Fraction(1, 2) + i * step, digits=80)[0])
        for i in (-1, 0, 1)
    )
    expected = at, (after - before) * 10**15 / 2, (after - 2 * at + before) * 10**30
    with working_bits(200):
        search = extremes._Search(syntax.parse(f"min({text} for t in [0, 1])"), constant)
        found = search.jet(jets.context.mpf(0.5))
    for part, truth in zip(found, expected, strict=True):
        assert abs(truth - jets.low(part)) < 1e-25 > abs(truth - jets.high(part))


def constant(node):
    return reference.expressions.evaluation.evaluate(node, {})


def test_every_bound_is_differentiated_or_refuses_a_parameter():
    for name in syntax.BOUNDS.keys() - SMOOTH:
        arguments = ", ".join("t" for _ in syntax.BOUNDS[name].arguments)
        with pytest.raises(ValueError, match="cannot depend on the parameter t"):
            formula(f"min({name}({arguments}) for t in [0, 1])", side=None)


def test_an_expression_is_an_argument_of_a_listed_formula():
    truth = wide.sqrt((wide.log(2) + 1) / 20)
    assert_encloses("icl.basic_bound", truth, risk=0, ambiguity="ln(2)", k="2*5", delta="exp(-1)")
    with pytest.raises(ValueError, match="beta must be a decimal or a fraction"):
        reference.enclose("policy.optimal", [0, 1], [1, 0], beta="ln(2)")


def test_a_call_rounds_to_the_safe_side_and_pickles():
    upper, lower = (formula("a/b", side=side) for side in ("upper", "lower"))
    assert lower(1, 3) < Fraction(1, 3) < upper(b=3, a=1) == lower(1, 3) + 2**-54
    assert pickle.loads(pickle.dumps(upper))(1, 3) == upper(1, 3)
    vectors = formula("2*gaussian_kl(mu, 1, 0, s)", side="upper")
    assert vectors(mu=[1, 2], s=1) == 5


def test_a_difference_too_small_to_find_is_still_rounded_outwards():
    assert formula("1/4 + exp(-10000)", side="upper")() == 0.25 + 2**-54
    assert formula("1/4 - exp(-10000)", side="upper")() == 0.25
    assert formula("1/4 - exp(-10000)", side="lower")() == 0.25 - 2**-55


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').getcwd()", "'__import__' is not a function"),
        ("(1).real", "needs an operator, such as \\*, at character 4"),
        ("2n", "needs an operator"),
        ("sqr(2)", "the nearest is 'sqrt'"),
        ("sqrt(2", "ends where an operator or '\\)' should follow"),
        ("0.3 +- 0.1", "brackets around the second sign"),
        ("n + N", "differ only in case"),
        ("maurer(0.1, 5)", "maurer needs 'n'"),
        ("maurer(0.1, 5, 2.5)", "in maurer, n is 2.5, but must be a whole number"),
        ("kl_inv_upper(sqrt(2), 1)", r"q is 1.41\d*, but must be in \[0, 1\]"),
        ("1/(2 - 2)", "divides by zero"),
        ("0^-1", "divides by zero"),
        ("ln(1 - pi)", "not positive"),
        ("(-8)^(1/3)", "not whole"),
        ("binary_kl(1, 0)", "infinite"),
        ("min(t for t in [2, 1])", "range of t is empty"),
        ("min(sqrt(t) for t in [-1, 1])", "negative number within the range"),
        ("min(min(s*t for s in [0, 1]) for t in [0, 1])", "inside another"),
        ("ln(2) - ln(2)", "cannot be told from 0"),
        ("9^9^9^9", "beyond 1e30000"),
        ("exp(exp(exp(10)))", "exponent in this formula is beyond"),
        ("(" * 100 + "1" + ")" * 100, "60 operations deep"),
        ("1" + "+1" * 100, "60 operations deep"),
        ("1" + "+1" * 1000, "longer than 2,000"),
    ],
)
def test_bad_text_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        reference.enclose(text)


@pytest.mark.parametrize(
    ("text", "place"), [("1/(t - 1)", "1 "), ("t*ln(t)", r"\S+e-\d\d"), ("exp(t)*exp(-t)", "")]
)
def test_a_search_that_cannot_end_says_where_it_is_stuck(text, place, monkeypatch):
    monkeypatch.setattr(extremes, "MAX_OPERATIONS", 2000)
    with pytest.raises(ValueError, match=f"Near t = {place}.*keep the range away"):
        reference.enclose(f"min({text} for t in [0, 3])")


def test_a_search_to_thousands_of_digits_is_refused():
    with pytest.raises(ValueError, match="about 2,000 digits"):
        reference.enclose("min(t + 2/t for t in (0, 9))", digits=5000)


def random_text(draw, depth, leaves=("0", "1", "2", "0.3", "1e-99", "9e99", "pi")):
    if not depth:
        return draw.choice(leaves)
    a, b = (random_text(draw, draw.randrange(depth), leaves) for _ in range(2))
    forms = [f"({a} {operation} {b})" for operation in "+-*/^"]
    forms += [f"{function}({a})" for function in ("ln", "exp", "sqrt", "abs")]
    binary = ("min", "max", "kl_inv_upper", "kl_inv_lower", "binary_kl")
    return draw.choice(forms + [f"{function}({a}, {b})" for function in binary])


def test_fuzzed_text_gives_a_value_or_a_message():
    draw, values = random.Random(0), 0
    for trial in range(1200):
        text = random_text(draw, 5)
        if trial % 2:
            place = draw.randrange(len(text))
            junk = draw.choice([*"()[],=.;'\\\0\u00b2 e_", " for ", "inf", "bounds.", ""])
            text = text[:place] + junk + text[place + draw.randrange(2) :]
        with contextlib.suppress(ValueError):
            formula(text, side="upper")()
            values += 1
    assert values > 300


def test_no_point_of_a_range_is_below_the_least_value(monkeypatch):
    monkeypatch.setattr(extremes, "MAX_OPERATIONS", 1500)
    draw, found = random.Random(1), 0
    for _ in range(120):
        body = f"1 + ({random_text(draw, 3, ('t', 't', '0.3', '(1 - t)', 'pi/4'))} - t/3)^2"
        with contextlib.suppress(ValueError):
            low, high = reference.enclose(f"min({body} for t in [0.1, 0.9])", digits=12)
            grid = [formula(body, side="upper")(t=Fraction(i, 50)) for i in range(5, 46)]
            assert low <= min(grid) < high + 0.05
            found += 1
    assert found > 60

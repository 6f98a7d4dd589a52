"""The status that `audit` gives each kind of claim."""

import itertools
import math
import pickle
from collections import Counter
from fractions import Fraction
from pathlib import Path

import mpmath
import pandas as pd
import pytest

from iclbound import audit, bounds, reference

EXAMPLE = Path(__file__).parents[2] / "examples" / "icl_paper_tables.csv"


def judge(formula, claimed, **arguments):
    (finding,) = audit([{"formula": formula, "claimed": claimed, **arguments}])
    return finding


def test_the_papers_tables():
    findings = {finding.label: finding for finding in audit(EXAMPLE)}
    wrong = {label: f.status for label, f in findings.items() if f.status != "agrees"}
    assert wrong == {
        **{f"Table 2 {task} k*": "invalid" for task in ("easy", "medium", "hard")},
        **{f"Table 3 row {row} k*": "loose" for row in (1, 2, 3, 5)},
        "Table 3 row 4 A_eff": "differs",
        "Table 3 row 4 k*": "unsafe",
    }
    # 0.31048 is printed as 0.311: not to nearest, but to the safe side.
    assert findings["Table 6 k=16 Bd(KL)"].difference == pytest.approx(0.00052, abs=1e-5)
    counts = [findings[f"Table 3 row {row} k*"] for row in range(1, 6)]
    assert [finding.exact for finding in counts] == [237, 324, 425, 353, 1017]
    assert [finding.difference for finding in counts] == [1, 1, 1, -90, 1]
    assert mpmath.nstr(findings["Table 3 row 4 A_eff"].exact, 3) == "4.05"
    assert Counter(f.verdict for f in findings.values()) == {"refuted": 28, None: 5}


def test_the_published_bounds():
    findings = audit(EXAMPLE.with_name("published_bounds.csv"))
    assert findings.passes(allow_rounding=True, strict=True)
    assert [finding.row for finding in findings if finding.status == "rounding"] == [5, 6, 7, 8, 10]
    assert mpmath.nstr(findings[0].exact, 6) == "0.160653"
    assert mpmath.nstr(findings[1].exact, 8) == "0.35123643"


def test_numbers_that_others_published():
    def ratio(number, n):
        with mpmath.workdps(40):
            return str(mpmath.log(number) / n)

    sampled = {"n": 30000, "delta": "0.025", "draws": 30000, "mc_delta": "0.01"}
    findings = [
        judge(
            "sampled_maurer",
            "0.3837803676549357",
            risk="10139/30000",
            kl="80.832916259765625",
            **sampled,
        ),
        judge("kl_inv_upper", "0.027305699270062208", q="737/30000", c=ratio(80, 30000)),
        judge("binomial_upper", "0.358976827934", errors=192, n=600, delta="0.025"),
        judge("kl_inv_upper", "0.28252880089", q="6/25", c=ratio(40, 800)),
    ]
    assert [(f.status, f"{f.difference:.1e}") for f in findings] == [
        ("loose", "4.5e-16"),
        ("unsafe", "-2.5e-15"),
        ("unsafe", "-1.3e-10"),
        ("unsafe", "-2.5e-10"),
    ]


@pytest.mark.parametrize(
    ("formula", "claimed", "status"),
    [
        # The upper inverse is 0.4545968..., and the lower 0.1712617...
        ("kl_inv_upper", "0.45", "agrees"),
        ("kl_inv_upper", "0.46", "agrees"),
        ("kl_inv_upper", "45.46%", "agrees"),
        ("kl_inv_upper", "0.47", "loose"),
        ("kl_inv_upper", "0.450", "unsafe"),
        ("kl_inv_upper", "0.454", "unsafe"),
        ("kl_inv_upper", "0", "unsafe"),
        ("kl_inv_upper", "1", "loose"),
        ("kl_inv_upper", "inf", "loose"),
        ("kl_inv_lower", "0.1712", "agrees"),
        ("kl_inv_lower", "0.1713", "agrees"),
        ("kl_inv_lower", "0.172", "unsafe"),
        ("kl_inv_lower", "0.16", "loose"),
    ],
)
def test_rounding_is_to_nearest_or_to_the_safe_side(formula, claimed, status):
    assert judge(formula, claimed, q="3/10", c="1/20").status == status


@pytest.mark.parametrize(
    ("claimed", "status"),
    [("0.95", "agrees"), ("19/20", "agrees"), ("0.9", "agrees"), ("0.96", "loose")],
)
def test_an_exact_value_on_a_boundary(claimed, status):
    assert judge("binomial_upper", claimed, errors=0, n=1).status == status


def test_rounded_inputs_explain_only_what_they_can_reach():
    def status(claimed, **arguments):
        return judge("hoeffding", claimed, **({"risk": "0.10", "n": "1000"} | arguments)).status

    assert status("0.1387") == "agrees"
    assert status("0.1338") == status("0.1437") == "rounding"
    assert (status("0.1336"), status("0.1439")) == ("unsafe", "loose")
    assert status("0.1338", risk="1/10") == status("0.1338", risk=0.1) == "unsafe"
    assert status("0.1380", risk="1/10", delta="0.05") == "unsafe"


def test_an_extreme_inside_the_rounding_is_found():
    assert judge("binary_kl", "0.00000", q="0.3", p="8/25").status == "rounding"
    assert judge("binary_kl", "0.00000", q="0.30", p="8/25").status == "differs"


def test_a_value_that_jumps_at_a_pole_does_not_meet_the_claim():
    assert judge("1/(a - b)", "5.0", a="0.10", b="101/1000").status == "differs"
    assert judge("1/(a - b)", "-500.0", a="0.10", b="101/1000").status == "rounding"


def test_a_bound_inside_a_formula_takes_the_rows_delta():
    row = {"risk": "1/10", "kl": 5, "n": 1000, "side": "upper"}
    assert judge("maurer(risk, kl, n)", "0.1531", **row).status == "agrees"
    assert judge("maurer(risk, kl, n)", "0.1531", **row, delta="0.001").status == "unsafe"


def test_a_typeset_minus_does_not_hide_thousands():
    assert judge("x + 1", "-6615.0", x="\u22126,616").status == "agrees"


def test_a_number_that_may_have_lost_its_zeros_does_not_pass_on_them():
    def statuses(*claims):  # The exact value is 0.1387.
        row = {"formula": "hoeffding", "risk": 0.1, "n": 1000}
        return [finding.status for finding in audit([row | {"claimed": x} for x in claims])]

    assert statuses("0.139", "0.1") == statuses(0.139, 0.14) == ["agrees", "agrees"]
    assert statuses(0.138702275602, 0.1387022756020495) == ["agrees", "agrees"]
    with pytest.raises(ValueError, match=r"row 2: claimed is 0.1, .* lost trailing zeros"):
        statuses(0.139, 0.1)


def test_long_vectors_are_taken_as_exact():
    def status(length):
        arguments = {"mean": ["1.0"] * length, "var": 1, "prior_mean": 0, "prior_var": 1}
        return judge("gaussian_kl", f"{length / 2 + 0.02:.3f}", **arguments).status

    assert (status(100), status(101)) == ("rounding", "loose")


def test_a_count_that_jumps_over_the_claim_is_not_explained():
    arguments = {"ambiguity": "5/1", "gain": "0.4", "k": 20}  # 0, or at least 11
    assert judge("icl.best_split", "5", **arguments).status == "differs"
    assert judge("icl.best_split", "11", **arguments).status == "rounding"


@pytest.mark.parametrize(
    ("formula", "arguments", "reason"),
    [
        ("hoeffding", {"risk": "1.2", "n": 5}, "risk is 1.2, but must be in [0, 1]"),
        ("hoeffding", {"risk": 0, "n": "2.5"}, "n is 2.5, but must be a whole number"),
        ("binomial_upper", {"errors": 6, "n": 5}, "errors is 6, but must be at most n, which is 5"),
        ("icl.simple_minimax_lower_bound", {"ambiguity": 2, "k": 5}, "ambiguity must be at most 1"),
    ],
)
def test_input_outside_the_hypothesis_is_invalid(formula, arguments, reason):
    finding = judge(formula, "0.5", **arguments)
    assert finding.status == "invalid"
    assert reason in finding.reason
    assert not finding.passes(allow_rounding=True)


def test_a_valid_row_is_never_called_invalid():
    row = {"formula": "binomial_upper", "errors": 10**13, "n": 10**14, "claimed": "0.10000005"}
    assert audit([row])[0].status == "agrees"
    with pytest.raises(ValueError, match="row 1: a binomial bound needs digits"):
        audit([row], digits=1000)


def test_endless_rows_are_refused():
    with pytest.raises(ValueError, match="more than 1,000,000 rows"):
        audit(itertools.repeat({"formula": "hoeffding"}))


def test_right_arithmetic_on_a_false_theorem_does_not_pass():
    finding = judge("icl.basic_bound", "1.353", risk=0, ambiguity="0.663", k=1)
    assert (finding.status, finding.verdict, finding.claim) == ("agrees", "refuted", "icl.thm2")
    assert not finding.passes(allow_rounding=True)


def test_our_own_floats_pass():
    rows = [
        {"formula": "kl_inv_upper", "q": q, "c": c, "claimed": bounds.kl_inv_upper(q, c)}
        for q in (0.0, 0.1, 0.3, 1 / 3, 1.0)
        for c in (0.0, 1e-300, 0.05, math.inf)
    ]
    assert audit(rows).passes()


def test_a_claim_of_a_thousand_digits_is_checked_to_its_last():
    text = mpmath.nstr(reference.bounds.maurer("1/10", 5, 1000, digits=1000), 1000)
    arguments = {"risk": Fraction(1, 10), "kl": 5, "n": 1000}
    assert judge("maurer", text, **arguments).status == "agrees"
    changed = text[:-1] + str((int(text[-1]) + 5) % 10)
    assert judge("maurer", changed, **arguments).status in ("loose", "unsafe")


def test_vectors_frames_progress_and_pickles():
    gaussians = {"mean": "1 0", "var": "1; 2.0", "prior_mean": 0, "prior_var": [1, 1]}
    assert judge("gaussian_kl", "0.653", **gaussians).status == "agrees"
    assert judge("gaussian_kl", "0.660", **gaussians).status == "rounding"
    assert judge("icl.ambiguity", "0.3466", probabilities="1/2 1/2 | 0 1").status == "agrees"
    steps = []
    findings = audit(pd.read_csv(EXAMPLE, dtype=str), progress=lambda *step: steps.append(step))
    assert findings.counts() == audit(EXAMPLE).counts()
    assert steps == [(done, 33) for done in range(1, 34)]
    assert pickle.loads(pickle.dumps(findings)) == findings
    assert findings.to_frame()["exact"][4] == 237

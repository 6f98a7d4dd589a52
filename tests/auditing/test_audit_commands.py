"""`iclbound audit` and `iclbound bound`, on good input and bad."""

import json
from decimal import Decimal
from fractions import Fraction

import mpmath
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from iclbound import audit, formulas, reference, testing
from iclbound.cli import main
from iclbound.reference.arguments import exact

HEADER = "formula,claimed,risk,n\n"
MAURER = ["maurer", "--risk", "0.1", "--kl", "5", "--n", "1000"]


def run(*arguments):
    return CliRunner().invoke(main, list(arguments), catch_exceptions=False)


@pytest.fixture
def audit_text(tmp_path):
    def audit_text(text, *options):
        (tmp_path / "claims.csv").write_text(text, encoding="utf-8")
        return run("audit", str(tmp_path / "claims.csv"), *options)

    return audit_text


@pytest.mark.parametrize(
    ("row", "strict", "lenient"),
    [
        ("hoeffding,0.1387,0.10,1000", 0, 0),
        ("hoeffding,0.2000,0.10,1000", 0, 0),
        ("hoeffding,0.1400,0.10,1000", 0, 0),
        ("hoeffding,0.1370,0.10,1000", 1, 0),
        ("hoeffding,0.1100,0.10,1000", 1, 1),
        ("hoeffding,0.1387,1.10,1000", 1, 1),
    ],
)
def test_exit_status(audit_text, row, strict, lenient):
    assert audit_text(HEADER + row).exit_code == strict
    assert audit_text(HEADER + row, "--allow-rounding").exit_code == lenient


def test_a_safer_claim_never_fails_where_a_bolder_one_passes(audit_text):
    rows = "".join(f"hoeffding,{claim},0.10,1000\n" for claim in ("0.1387", "0.1400", "0.2000"))
    assert audit_text(HEADER + rows).stdout.startswith("Passed: 3 of 3 claimed numbers.\n  1 right")
    assert audit_text(HEADER + rows, "--strict").stdout.startswith("Failed: 2 of 3")


@pytest.mark.parametrize("n", ["10\u2074", "1000\u00b9", "2\u00d710\u22123"])
def test_a_raised_digit_is_never_read_as_a_last_digit(audit_text, n):
    result = audit_text(f"{HEADER}hoeffding,0.2,0.10,{n}")
    assert result.exit_code == 2 and f"row 2: n is {n!r}" in result.stderr


def test_a_refuted_formula_fails_with_its_verdict(audit_text):
    text = "label,formula,claimed,risk,k\n\x1b[2J,icl.post_saturation_bound,0.173,0,50"
    result = audit_text(text)
    assert result.exit_code == 1
    assert "is refuted (icl.thm7); use iclbound.blr.fit" in result.stdout
    assert "\x1b" not in result.stdout
    (finding,) = json.loads(audit_text(text, "--json").stdout)["findings"]
    assert (finding["status"], finding["passes"], len(finding["exact"])) == ("agrees", False, 52)


@pytest.mark.parametrize(
    "text",
    [
        "Formula;Claimed;Risk;N\nhoeffding;0,1387;0,100;1.000\n",
        'formula,claimed,risk,n\nHoeffding,13.87%,10.0%,"1,000"\n',
        "formula,claimed,risk,n,remarks\nhoeffding,0.1387,0.1,1 000,see page 3\n",
        'formula,claimed,risk,n,delta,page\nhoeffding,0.1387,0.1,"1,000.0",0.05,3\n',
        ",formula,claimed,risk,kl,n\n0,bounds.hoeffding,1.387E-01,0.1,n/a,1e3\n",
    ],
)
def test_spellings_of_one_row(audit_text, text):
    (finding,) = json.loads(audit_text(text, "--json", "--digits", "6").stdout)["findings"]
    assert (finding["status"], finding["exact"]) == ("agrees", "0.138702")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEADER + "hoefding,1,0,5",
            "row 2: unknown formula 'hoefding'; the nearest is 'hoeffding'",
        ),
        (HEADER + "hoeffding,1,0,5\nmaurer,1,0,5", "row 3: maurer needs 'kl'"),
        ("formula,claimed,risk,n,detla\nhoeffding,1,0,5,0.1", "the nearest is 'delta'"),
        ("formula,claimed,risk,n,level\nhoeffding,1,0,5,10^-6", "no argument 'level'"),
        ("formula,claimed,risk,n,detla\nhoeffding,1,0,5,one in 20", "the nearest is 'delta'"),
        ("formula,claimed,risk,n,\u03b4\nhoeffding,1,0,5,one in 20", "delta is 'one in 20'"),
        ("formula,claim,risk,n\nhoeffding,1,0,5", "should the column 'claim' be called that"),
        (HEADER + "hoeffding,1,exit(7),5", "row 2: risk is 'exit(7)', but 'exit' is not a f"),
        (HEADER + "hoeffding,1,0,1e999999", "n is 1e999999, but must be 0 or between"),
        (HEADER + 'hoeffding,1,0,"1,000"', "may mark decimals or thousands; write 1000\n"),
        (HEADER + "hoeffding,nan,0,5", "claimed is NaN"),
        (HEADER + "teacher.posterior,1,0,5", "gives several numbers"),
        (
            'formula,claimed,mean,var,prior_mean,prior_var\ngaussian_kl,2,"1,2",1,0,1',
            "row 2: mean is 1,2, where ',' may mark decimals or separate entries",
        ),
        (HEADER, "no rows"),
    ],
)
def test_bad_files_get_one_message(audit_text, text, message):
    result = audit_text(text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


CELLS = st.one_of(
    st.sampled_from(["0", "1", "0.0", "1.0", "0.3", "7", "40", "1/3", "inf", "1e-999", "9e999"]),
    st.sampled_from(["0.05", "0.5", "2", "3"]),
    st.text("0123456789.,/e-% |;", max_size=6),
    st.floats(),
)


@settings(max_examples=300, deadline=None, database=None, derandomize=True)
@given(st.sampled_from(formulas.REFERENCES), st.data())
def test_any_row_gets_a_finding_or_a_message_with_its_number(formula, data):
    names = ["claimed", *(argument.name for argument in formula.arguments)]
    row = {"formula": formula.name} | {name: data.draw(CELLS) for name in names}
    try:
        outcome = f"row {audit([row], digits=5)[0].row}: "
    except ValueError as error:
        outcome = str(error)
    assert outcome.startswith("row 1: ")


@pytest.mark.parametrize("formula", formulas.REFERENCES, ids=lambda formula: formula.name)
def test_every_reference_is_audited(formula):
    case = testing.strategies.edge_cases(formula.name, ranges="typical")[0]
    case |= {order.smaller: 0.5 for order in formula.assumes}
    value, name = reference.enclose(formula.name, **case)[0], formula.name
    while isinstance(value, list | tuple):
        value, name = value[0], f"{name}.0"
    claims = [mpmath.nstr(value, 9, strip_zeros=False), "-1000.000"]
    right, wrong = audit([case | {"formula": name, "claimed": claim} for claim in claims])
    assert right.status == "agrees"
    assert wrong.status == {"upper": "unsafe", "lower": "loose"}.get(
        formulas.get(name).side, "differs"
    )


@pytest.mark.parametrize(
    ("claimed", "options", "status"),
    [
        ("0.2000", ["--strict"], 1),
        ("0.1388", ["--strict"], 0),
        ("0.138600", [], 1),
        ("0.138600", ["--tolerance", "1e-3"], 0),
        ("0.138600", ["--tolerance", "7e-4"], 1),
        ("0.138800", ["--strict", "--tolerance", "1e-3"], 0),
        ("0.1387", ["--tolerance", "nan"], 2),
    ],
)
def test_strict_and_tolerance(audit_text, claimed, options, status):
    assert audit_text(f"{HEADER}hoeffding,{claimed},1/10,1000", *options).exit_code == status


def test_a_row_picks_one_of_several_results(audit_text):
    text = "formula,claimed,current,teacher,reward,beta\npolicy.decompose{},0.2311,0 0,0 0,0 1,1"
    assert audit_text(text.format(".reward_gap")).exit_code == 0
    assert audit_text(text.format(".kl_excess")).exit_code == 1
    assert "as in policy.decompose.optimal_objective" in audit_text(text.format("")).stderr
    assert "use reward_gap or kl_excess" in audit_text(text.format(".gap")).stderr
    assert "there is no policy" in audit_text(text.format(".reward_gap.3")).stdout


def test_a_users_formula_is_a_cell_and_an_argument_an_expression(audit_text):
    rows = [
        f"r + sqrt(KL/(2*n)),{side},0.1500,1/10,10*ln(2),1000" for side in ("Upper", "lower", "")
    ]
    rows.append("r + sqrt(KL/(2*n)),upper,0.1589,1/10,10*ln(2),10^3")
    rows.append("r + sqrt(KL/(2*n)),upper,0.1589,1/10,-1,1000")
    result = audit_text("\n".join(["formula,side,claimed,r,KL,n", *rows]), "--json")
    findings = json.loads(result.stdout)["findings"]
    assert [f["status"] for f in findings] == ["unsafe", "loose", "differs", "agrees", "invalid"]
    assert "square root of a negative" in findings[-1]["reason"]


def test_bound_takes_a_users_formula():
    text = ["-lambda/3 + n_val", "--lambda", "-1", "--n-val=ln(1)", "--digits", "3"]
    assert "= 0.334\n" in run("bound", *text, "--side", "upper").stdout
    assert "= 0.333\n" in run("bound", *text).stdout
    assert run("bound", "-2*h", "--h", "-3").stdout.startswith("-2*h = 6\nat h = -3.")
    both = run("bound", "certificates.comparison", "--a", "1 1 0", "--b", "0 1 0", "--json")
    assert list(json.loads(both.stdout)["value"]) == ["lower", "upper"]


@pytest.mark.parametrize("digits", [1, 15, 1000])
def test_bound_prints_the_digits_asked_for_on_the_safe_side(digits):
    result = json.loads(run("bound", *MAURER, "--digits", str(digits), "--json").stdout)
    low, high = map(exact, reference.enclose("maurer", "0.1", 5, 1000, digits=digits + 20))
    assert high <= Fraction(Decimal(result["text"])) < low + Fraction(1, 10**digits)
    assert high <= result["value"] < low + 1e-16
    assert result["text"] in run("bound", *MAURER, "--digits", str(digits)).stdout


def test_bound_rounds_a_lower_bound_down_and_leaves_exact_values_alone():
    lower = run("bound", "kl_inv_lower", "--q", "0.3", "--c", "0.05", "--digits", "4")
    assert lower.stdout.startswith("kl_inv_lower = 0.1712\n")
    assert "= 0.95\n" in run("bound", "binomial_upper", "--errors", "0", "--n", "1").stdout
    assert "= 0.95\n" in run("bound", "kl_inv_upper", "--q", "0.95", "--c", "0").stdout
    assert (
        "= inf\n" in run("bound", "icl.crossover", "--risk", "0.05", "--ambiguity", "3.47").stdout
    )


@pytest.mark.parametrize("digits", range(1, 9))
def test_bound_rounds_down_where_the_exponent_is_huge(digits):
    inputs = ["kl_inv_lower", "--q", "0.001", "--c", "1000", "--digits", str(digits), "--json"]
    printed = mpmath.mpf(json.loads(run("bound", *inputs).stdout)["text"])
    ratio = printed / reference.bounds.kl_inv_lower("0.001", 1000)
    assert 1 - 1.5 * 10 ** (1 - digits) < ratio <= 1


def test_bound_gives_a_papers_verdict_and_what_its_inputs_determine():
    inputs = ["--ambiguity", "5.49", "--saliency", "0.5", "--k", "5", "--risk", "0"]
    text = run("bound", "icl.saliency_bound", *inputs).stdout
    assert all(part in text for part in ("= 0.7736", "icl.thm3 is refuted", "bounds.kl_budget"))
    printed = {row["formula"] for row in json.loads(run("bound", "icl", *inputs, "--json").stdout)}
    known = {"ambiguity", "saliency", "k", "risk", "delta"}
    assert printed == {
        formula.short_name
        for formula in formulas.FORMULAS
        if ".icl." in formula.name and known.issuperset(a.name for a in formula.arguments)
    }
    assert "ambiguity must be at most 1" in run("bound", "icl", *inputs).stdout


def test_bound_lists_every_formula_and_takes_vectors():
    listing = run("bound").stdout
    assert all(formula.short_name in listing for formula in formulas.REFERENCES)
    inputs = ["--feature-mean", "1 2", "--n", "3", "--mean", "0", "--precision", "1"]
    assert "= [[0.75, 1.5], 4]\n" in run("bound", "teacher.posterior", *inputs).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["icl.thm15", "--k", "5"], "use icl.fast_rate_sample_complexity or icl.implicit"),
        (["mauer", *MAURER[1:]], "the nearest is 'maurer'"),
        (MAURER[:-2], "needs 'n'"),
        ([*MAURER[:-2], "--k", "5"], "the nearest is 'n'"),
        ([*MAURER, "--delta", "1"], "delta is 1, but must be in (0, 1)"),
        ([*MAURER, "--digits", "0"], "digits is 0, but must be"),
        (["icl", "--risk", "2", "--k", "3"], "risk is 2, but must be in [0, 1]"),
        (
            ["gaussian_kl", "--mean", "1,2", "--var", "1", "--prior-mean", "0", "--prior-var", "1"],
            "put spaces between entries",
        ),
        (["icl", "--risk", "0.1"], "determine no formula"),
        (["icl", "--risk", "0.1", "--k", "3", "--detla", "0.1"], "the nearest is 'delta'"),
        ([*MAURER, "--jsno"], "did you mean --json?"),
        ([*MAURER, "--side", "lower"], "that of maurer is 'upper'"),
        (["risk", "+", "1"], "put quotes around a formula"),
    ],
)
def test_bad_arguments_get_one_message(arguments, message):
    result = run("bound", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_claims_id_names_its_formula():
    options = ["--risk", "0.1", "--ambiguity", "1", "--k", "10"]
    by_id, by_name = (
        CliRunner().invoke(main, ["bound", name, *options])
        for name in ("icl.thm2", "icl.basic_bound")
    )
    assert (by_id.exit_code, by_id.stdout) == (0, by_name.stdout)


def test_right_arithmetic_on_either_form_of_theorem_15_does_not_pass(audit_text):
    text = "formula,claimed,ambiguity,epsilon\nicl.implicit_fast_rate_sample_complexity,113,1,1/2"
    result = audit_text(text, "--json")
    (finding,) = json.loads(result.stdout)["findings"]
    assert (result.exit_code, finding["status"], finding["verdict"]) == (1, "agrees", "refuted")


ROW = {"formula": "hoeffding", "claimed": "0.1387", "risk": "0.10", "n": "1000"}


def test_a_sheet_is_chosen_as_the_refusal_says(tmp_path):
    path = str(tmp_path / "claims.xlsx")
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame({"remark": ["draft"]}).to_excel(workbook, sheet_name="Notes")
        pd.DataFrame([ROW]).to_excel(workbook, sheet_name="Claims")
    assert "choose one with --sheet" in run("audit", path).output
    assert run("audit", path, "--sheet", "Claims").output.startswith("Passed: 1 of 1")


def test_an_arrow_table_is_audited():
    assert [finding.status for finding in audit(pa.Table.from_pylist([ROW]))] == ["agrees"]

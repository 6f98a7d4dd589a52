"""`certify_judged`, and `iclbound certify --judge --gold`."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from iclbound import Certificate, Table, bounds, certify, certify_judged, verify
from iclbound.certificates import buehler
from iclbound.certificates.base import MismatchError
from iclbound.cli import main
from iclbound.reference.judges import graded_upper, pass_fail_p_value

RISK = 0.3


def verdicts(random, rows, labels, misses=0.1, false_alarms=0.1):
    """Return a judge's flags and the gold errors, NaN past the first `labels` rows."""
    wrong = random.random(rows) < RISK
    flagged = random.random(rows) < np.where(wrong, 1 - misses, false_alarms)
    return flagged * 1.0, np.where(np.arange(rows) < labels, wrong, np.nan)


def grades(random, rows, labels, slope=1.0, shift=0.0, noise=0.05):
    losses = random.beta(3, 7, rows)
    judge = np.clip(shift + slope * losses + random.normal(0, noise, rows), 0, 1)
    return judge, np.where(np.arange(rows) < labels, losses, np.nan)


JUDGE, GOLD = verdicts(np.random.default_rng(0), 200, 20)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def file(tmp_path):
    words = {0: "pass", 1: "fail"}
    frame = pd.DataFrame({"id": range(200), "human": GOLD, "llm": JUDGE})
    frame.assign(human=frame.human.map(words), llm=frame.llm.map(words)).to_csv(
        tmp_path / "judged.csv", index=False
    )
    return tmp_path / "judged.csv"


def test_the_graded_bound_is_safe_and_tight():
    judge, gold = grades(np.random.default_rng(1), 130, 20)
    judge, gold = 5 - 4 * judge, 5 - 4 * gold
    certificate = certify_judged(judge, gold, values="scores", scale=(1, 5), seed=3)
    losses = np.array([(5 - Fraction(score)) / 4 for score in judge])
    blocks = (
        losses[20:][np.random.RandomState(3).permutation(110)][:100].reshape(20, 5).sum(axis=1) / 5
    )
    labels = [(5 - Fraction(score)) / 4 for score in gold[:20]]
    exact = graded_upper(labels, list(losses[:20]), list(blocks), 0.05)
    assert exact <= certificate.upper <= exact + 2e-5
    assert certificate.score_at_least == pytest.approx(5 - 4 * certificate.upper)


@pytest.mark.parametrize(
    ("sizes", "counts"), [((7, 3, 14), (1, 2, 5)), ((6, 0, 9), (0, 0, 0)), ((4, 4, 10), (3, 0, 6))]
)
def test_the_pass_fail_bound_is_safe_and_tight(sizes, counts):
    spare, share = 0.001, 0.094
    upper = Fraction(buehler.buehler_upper(sizes, counts, 1.28, spare, share))
    ranks = buehler.ranking(sizes, np.indices(np.add(sizes, 1)), 1.28).tolist()
    ends = [
        (bounds.binomial_lower(k, n, spare), bounds.binomial_upper(k, n, spare)) if n else (0, 1)
        for k, n in zip(counts, sizes, strict=True)
    ]

    def greatest_p_value(risk):
        grid = product(*(map(Fraction, np.linspace(*end, 21)) for end in ends[1:]))
        points = [((risk - r * b) / (1 - r), b, r) for b, r in grid]
        return max(
            pass_fail_p_value(sizes, counts, rates, lambda i, j, m: ranks[i][j][m])
            for rates in points
            if ends[0][0] <= rates[0] <= ends[0][1]
        )

    assert greatest_p_value(upper) <= share < greatest_p_value(upper - Fraction(3, 100))


@pytest.mark.parametrize("count", [0, 3, 280, 400])
def test_the_bands_enclose_the_distribution_function_closely(count):
    axis = buehler.axes((5, 5, 400), (1, 1, count), 1e-4)[2]
    lows, highs = axis.bands()
    for row in (1, len(axis.points) // 2, -2):
        heads, whole = int(axis.points[row]), buehler.WHOLE
        terms = [math.comb(400, k) * heads**k * (whole - heads) ** (400 - k) for k in range(401)]
        below = [0, *accumulate(terms)]
        for cut, low, high in zip(axis.cuts, lows[row].tolist(), highs[row].tolist(), strict=True):
            assert low * below[-1] <= buehler.CERTAIN * below[cut] <= high * below[-1]
            assert high - low < 1e-4 * buehler.CERTAIN


@pytest.mark.parametrize(
    ("misses", "false_alarms"),
    [(0.6, 0.0), (0.5, 0.5), (0.9, 0.9)],
    ids=["biased", "useless", "inverted"],
)
def test_pass_fail_coverage(misses, false_alarms):
    random = np.random.default_rng(2)
    samples = (verdicts(random, 600, 60, misses, false_alarms) for _ in range(50))
    uppers = np.array([certify_judged(*one, values="errors", delta=0.3).upper for one in samples])
    # A bound that misses with probability 0.3 does so over 23 times in one run in 200.
    assert 5 <= np.count_nonzero(uppers < RISK) <= 23


@pytest.mark.parametrize(
    ("slope", "shift", "noise"),
    [(0.5, -0.1, 0.02), (0.0, 0.5, 0.3), (-1.0, 0.8, 0.05)],
    ids=["biased", "useless", "inverted"],
)
def test_graded_coverage_even_if_the_file_is_sorted(slope, shift, noise):
    random, missed = np.random.default_rng(3), 0
    for _ in range(300):
        judge, gold = grades(random, 1000, 200, slope, shift, noise)
        order = judge.argsort()
        missed += certify_judged(judge[order], gold[order], values="losses", delta=0.3).upper < RISK
    assert 30 <= missed <= 0.3 * 300


def test_the_judges_worth():
    def judged(error):
        sample = verdicts(np.random.default_rng(4), 10_000, 300, error, error)
        return certify_judged(*sample, values="errors")

    useless, good = judged(0.5), judged(0.05)
    assert 270 < useless.worth < 330
    assert "made little difference" in useless.notes[-1]
    assert "more labels" in good.notes[-1]
    errors = round(good.empirical * good.worth)
    margin = bounds.binomial_upper(errors, good.worth, 0.05) - errors / good.worth
    assert good.worth > 2 * good.n
    assert margin == pytest.approx(good.upper - good.empirical, rel=0.05)
    inverted = grades(np.random.default_rng(4), 3000, 300, -1.0, 0.8)
    assert "cost about" in certify_judged(*inverted, values="losses").notes[-1]


@pytest.mark.parametrize("values", ["errors", "losses"])
@pytest.mark.parametrize(("judge", "gold"), list(product([0, 1], repeat=2)))
def test_constant_results(values, judge, gold):
    certificate = certify_judged([judge] * 90, [gold] * 30 + [None] * 60, values=values)
    assert certificate.empirical == gold
    assert certificate.upper == 1 if gold else 1 - 0.05 ** (1 / 30) <= certificate.upper < 0.2


def test_every_form_of_the_data_gives_one_bound(file):
    expected = certify_judged(JUDGE, GOLD, values="errors")
    labels = pd.Series(GOLD).dropna().astype("boolean")[::-1]
    for certificate in (
        certify_judged(1 - JUDGE, 1 - GOLD, values="correct"),
        certify_judged(pd.Series(JUDGE), labels, values="errors"),
        certify_judged(JUDGE > 0, np.ma.masked_invalid(GOLD), values="errors"),
        certify_judged("j", "g", data=pd.DataFrame({"g": GOLD, "j": JUDGE}), values="errors"),
        certify_judged("llm", "human", data=file, values="correct"),
    ):
        assert (certificate.upper, certificate.tally) == (expected.upper, expected.tally)


def test_the_command_its_gate_and_its_data(file, tmp_path):
    command = "certify", file, "--judge", "llm", "--gold", "human"
    result = run(*command, "--min-score", 0.2)
    assert result.exit_code == 0
    for words in ("by the gold labels (human)", "random part of the rows", "20 gold labels"):
        assert words in result.stdout
    assert run(*command, "--min-score", 0.8).exit_code == 1
    certificate = Certificate.from_json(run(*command, "--json").stdout)
    assert certificate == certify_judged("llm", "human", data=file, values=None)
    assert list(certificate.faults(certificate.evidence(file))) == []


def test_moving_a_label_changes_the_data():
    certificate = certify_judged(JUDGE, GOLD, values="losses")
    with pytest.raises(MismatchError):
        certificate.evidence(JUDGE, np.where(np.arange(200) == 50, 1, GOLD))


def test_a_tally_must_be_that_of_the_data():
    true, rosy = (certify_judged(JUDGE, gold, values="errors") for gold in (GOLD, GOLD * 0))
    forged = replace(rosy, data_sha256=true.data_sha256)
    assert "another tally" in verify(forged, JUDGE, GOLD).failure


def test_a_judges_missing_result_may_count_as_a_failure(tmp_path):
    frame = pd.DataFrame({"id": range(200), "judge": np.where(JUDGE, np.nan, 0), "gold": GOLD})
    frame.to_csv(tmp_path / "gaps.csv", index=False)
    command = "certify", tmp_path / "gaps.csv", "--judge", "judge", "--gold", "gold", "--json"
    assert run(*command, "--values", "errors").exit_code == 2
    filled = Certificate.from_json(run(*command, "--values", "errors", "--missing", "fail").stdout)
    assert filled.tally == certify_judged(JUDGE, GOLD, values="errors").tally


@pytest.mark.parametrize(
    ("judge", "gold", "options", "complaint"),
    [
        (JUDGE, GOLD[:20], {}, "NaN in gold"),
        (GOLD, JUDGE, {}, "swap the judge and the gold labels"),
        (np.where(np.arange(200) == 20, np.nan, JUDGE), GOLD, {}, "no result in row 21"),
        (["pass"] * 9 + [None], GOLD[15:25], {}, "must hold numbers"),
        (JUDGE, JUDGE, {}, "leave them blank"),
        (JUDGE, GOLD * np.nan, {}, "no gold labels"),
        (JUDGE / 2, GOLD, {}, "use 'losses'"),
        (JUDGE, GOLD * 5, {"values": "losses"}, "give the least and the greatest"),
        (JUDGE, GOLD, {"delta": 1e-6}, "give values 'losses'"),
        (JUDGE, GOLD, {"max_risk": 10}, "write 10% as 0.1"),
        (pd.Series(JUDGE), pd.Series([1], index=[200]), {}, "exactly one row"),
        ("j", "j", {"data": {"j": JUDGE}}, "name two columns"),
        (
            "j",
            "g",
            {"data": {"id": np.arange(200) // 2, "j": JUDGE, "g": GOLD}},
            "keep one for each",
        ),
    ],
)
def test_refusals(judge, gold, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        certify_judged(judge, gold, **{"values": "errors", **options})


def test_too_many_rows_for_pass_fail():
    gold = np.pad(GOLD, (0, 2_000_000), constant_values=np.nan)
    with pytest.raises(ValueError, match="up to 2,000,000 rows"):
        certify_judged(np.zeros(len(gold)), gold, values="errors")


@pytest.mark.parametrize("options", [[], ["--gold", "human", "--two-sided"]])
def test_the_command_refuses_options_that_cannot_apply(file, options):
    result = run("certify", file, "--judge", "llm", *options)
    assert result.exit_code == 2
    assert "--judge" in result.stderr


def test_a_model_graded_table_points_here():
    table = Table(("graded",), JUDGE[:, None], judged=True)
    assert "certify_judged" in " ".join(certify(table, values="errors").assumptions)


@pytest.mark.parametrize("values", ["errors", "losses"])
def test_labels_on_only_the_passed_rows_are_refused(values):
    judge, _ = verdicts(np.random.default_rng(0), 2000, 0)
    gold = np.where((judge == 0) & (np.arange(2000) < 300), 0, np.nan)
    with pytest.raises(ValueError, match="not a random part"):
        certify_judged(judge, gold, values=values)


def test_a_certificate_cannot_name_one_column_and_read_another(tmp_path):
    path = tmp_path / "graded.csv"
    frame = pd.DataFrame({"id": range(200), "llm": JUDGE, "lenient": GOLD * 0, "strict": GOLD})
    frame.to_csv(path, index=False)
    true = certify_judged("llm", "lenient", data=path, values="errors")
    assert true.first_fault(true.evidence(path)) is None
    forged = replace(true, best="strict", candidates=(replace(true.candidates[0], name="strict"),))
    assert "not the data" in verify(forged, path).failure


def test_series_whose_index_repeats_examples_are_refused():
    judge, gold = (pd.Series(column, np.arange(200) // 2) for column in (JUDGE, GOLD))
    for pair in ((judge, gold), (judge, GOLD), (JUDGE, gold)):
        with pytest.raises(ValueError, match="one row for each example"):
            certify_judged(*pair, values="errors")


def test_swapped_columns_are_named_as_such():
    with pytest.raises(ValueError, match="swap the judge and the gold"):
        certify_judged(GOLD, JUDGE, values="errors")

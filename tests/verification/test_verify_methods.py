"""Every method's certificate verifies, and none does once a number is moved in its favour."""

import copy
import json
from dataclasses import replace

import numpy as np
import pytest

from iclbound import Certificate, certificates, choose, verify
from iclbound.certificates.candidates import MOST_VERIFIED_LOSSES
from iclbound.certificates.methods.mean import Betting
from iclbound.certificates.methods.sequence import MOST_VERIFIED_STEPS
from iclbound.certificates.script import Script
from iclbound.table import Table

RANDOM = np.random.default_rng(11)
ERRORS = (RANDOM.random((60, 3)) < [0.1, 0.3, 0.4]).astype(float)
SCORES = RANDOM.beta([8, 5, 4], 2, (60, 3))
GOLD = np.where(np.arange(60)[:, None] % 4, np.nan, np.column_stack([ERRORS[:, 1], SCORES[:, 1]]))
IDS = [row // 3 for row in range(60)]
TAKE_TWO = certificates.compare, certificates.certify_judged
# A subtask of 4 calls for bets, and halves of 30 get rounds at a delta of 0.45.
UNEVEN, HALVES = ("a",) * 4 + ("b",) * 56, ("a", "b") * 30


def benchmark(cells, subtasks):
    return Table(("0", "1", "2")[: cells.shape[1]], cells, subtasks=subtasks)


def made(function, *data, **options):
    return function(*data, **options), data[: 2 if function in TAKE_TWO else 1]


CASES = {
    "binomial": made(certificates.certify, ERRORS, values="errors", tried=7, two_sided=True),
    "binomial_holdout": made(certificates.certify, ERRORS, values="errors", holdout=True),
    "gaffke": made(certificates.certify, SCORES, values="scores", ids=IDS),
    "gaffke_holdout": made(
        certificates.certify, SCORES, values="scores", holdout=True, two_sided=True
    ),
    "mixture": made(certificates.certify_mixture, SCORES, values="scores", prior=[0.1, 0.7, 0]),
    "sequence": made(certificates.certify_sequence, ERRORS, values="errors"),
    "comparison": made(certificates.compare, SCORES[:, 0], SCORES[:, 2], values="scores", tried=4),
    "baseline": made(certificates.compare_to_baseline, ERRORS, 1, values="errors"),
    "gate": made(
        certificates.compare, ERRORS[:, 0], ERRORS[:, 2], values="errors", max_regression=0
    ),
    "binomial_prior": made(certificates.certify, ERRORS, values="errors", log_prior=[-2, -9, -800]),
    "gaffke_prior": made(certificates.certify, SCORES, values="scores", log_prior=[-2, -1e6, -600]),
    "ranking": made(certificates.rank, SCORES * [1, 0.8, 0.3], values="scores", tried=4),
    "quantile": (certificates.certify_quantile(SCORES[:, 0], 0.8, tried=2), [SCORES[:, 0]]),
    "tail_mean": (
        certificates.certify_tail_mean(SCORES[:, 0], 0.3, values="scores"),
        [SCORES[:, 0]],
    ),
    "classifier": (certificates.certify_classifier(*ERRORS.T[1:], positive=0), ERRORS.T[1:]),
    "binomial_race": (
        choose(range(3), ERRORS, lambda i, row: row[i], values="errors", repeats="keep"),
        (),
    ),
    "gaffke_race": (
        choose(range(3), SCORES, lambda i, row: row[i], values="scores", repeats="keep"),
        (),
    ),
    "unranked": made(certificates.rank, ERRORS[:, 1:], values="errors"),
    "pooled": made(
        certificates.certify,
        benchmark(ERRORS, UNEVEN),
        values="errors",
        slices=True,
        two_sided=True,
    ),
    "rounds": made(
        certificates.certify,
        benchmark(ERRORS[:, 1:2], HALVES),
        values="errors",
        average="macro",
        delta=0.45,
        two_sided=True,
    ),
    "benchmark_comparison": made(
        certificates.compare_to_baseline,
        benchmark(SCORES, UNEVEN),
        1,
        values="scores",
        average="macro",
    ),
    "benchmark_ranking": made(
        certificates.rank, benchmark(SCORES * [1, 0.8, 0.3], UNEVEN), values="scores"
    ),
    "graded_judge": made(certificates.certify_judged, SCORES[:, 0], GOLD[:, 1], values="scores"),
    "pass_fail_judge": made(certificates.certify_judged, ERRORS[:, 1], GOLD[:, 0], values="errors"),
    "random_prompts": (certificates.certify_random_prompts(ERRORS, values="errors", tried=2), ()),
    "posterior": (certificates.certify_posterior(0.1, 5.0, 1000, priors_tried=3), ()),
    "sampled": (certificates.certify_posterior(0.1, 5.0, 1000, draws=500), ()),
}


@pytest.fixture
def attempt(tmp_path):
    """Verify a case after `changes`, which map a dotted path in its JSON to a function."""

    def run(case, changes, with_data=True):
        certificate, data = CASES[case]
        record = copy.deepcopy(certificate.to_dict())
        for path, change in changes.items():
            *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
            holder = record
            for key in parents:
                holder = holder[key]
            holder[last] = change(holder[last]) if callable(change) else change
        file = tmp_path / "certificate.json"
        file.write_text(json.dumps(record))
        return verify(file, *(data if with_data else ()), ids=IDS if case == "gaffke" else None)

    return run


def test_every_method_is_tried():
    """Only stored certificates are by betting alone, and test_released_format.py has those."""
    tried = {type(certificate) for certificate, _ in CASES.values()}
    assert tried == set(Certificate.classes) - {Betting}


@pytest.mark.parametrize("case", CASES)
def test_a_true_certificate_verifies(attempt, case):
    result = attempt(case, {})
    assert result.failure is None
    bounds = getattr(result.certificate, "candidates", [None])
    assert result.statements > (0 if case == "unranked" else len(bounds))


def lowered(x):
    return x - 1e-9


def raised(x):
    return x + 1e-9


@pytest.mark.parametrize(
    ("case", "changes", "complaint"),
    [
        *(
            (case, {"upper": lowered}, "is below what")
            for case in CASES
            if case not in ("baseline", "quantile", "classifier", "rounds", "benchmark_comparison")
            and "rank" not in case
            and case != "pass_fail_judge"
        ),
        ("binomial", {"candidates.2.lower": raised}, "lower bound of '2'"),
        ("binomial", {"tried": 8}, "add up to more than"),
        ("binomial_holdout", {"delta": lowered}, "add up to more than"),
        ("gaffke_holdout", {"lower": raised}, "lower bound of '0'"),
        # The walk stops up to 1e-8 beyond the exact bound.
        ("baseline", {"candidates.1.lower": lambda lower: lower + 1e-8}, "lower bound of '2'"),
        ("comparison", {"tried": 5, "p_value": None}, "add up to more than"),
        ("mixture", {"kl": lowered}, "kl is below"),
        ("mixture", {"candidates.1.upper": lowered}, "upper bound of '1'"),
        ("binomial_prior", {"log_prior.1": lowered}, "upper bound of '1'"),
        ("binomial_prior", {"log_prior": [0, -90, -800]}, "adds up to more than 1"),
        ("ranking", {"candidates.2.worst": 2}, "narrower than its wins"),
        ("ranking", {"candidates.1.wins.0.rival": 0}, "a win of '1'"),
        ("ranking", {"tried": 5}, "add up to more than"),
        ("quantile", {"beyond": lambda k: k + 1}, "is below what"),
        ("quantile", {"tried": 3}, "add up to more than"),
        ("tail_mean", {"high.beyond": lambda k: k + 1}, "is below what"),
        ("tail_mean", {"pieces.3.excess": lambda x: 0.99 * x}, "is below what"),
        ("tail_mean", {"pieces": lambda pieces: pieces[1:]}, "is below what"),
        ("classifier", {"recall_at_least": raised}, "lower bound of recall"),
        ("classifier", {"f1_at_least": raised}, "lower bound of F1"),
        # A test of an average leaves a ten-thousandth of its share unused.
        ("rounds", {"lower": lambda lower: lower + 1e-4}, "lower bound of '0'"),
        ("benchmark_comparison", {"upper": lambda upper: upper - 1e-7}, "is below what"),
        ("benchmark_ranking", {"candidates.1.wins.0.rival": 0}, "a win of '1'"),
        ("pooled", {"candidates.1.slices.0.upper": lowered}, "upper bound of '1' on 'a'"),
        ("pooled", {"slice_share": lambda share: 2 * share}, "add up to more than"),
        ("graded_judge", {"corrected_upper": lambda u: u - 1e-4}, "of the corrected losses"),
        ("pass_fail_judge", {"upper": lambda upper: upper - 1e-6}, "is below what"),
        ("sequence", {"path.30": lowered}, "in the path"),
        ("posterior", {"n": 1001}, "not computed from"),
        ("gate", {"tried": 3, "p_value": 1.0}, "add up to more than"),
        ("sequence", {"tried": 4}, "add up to more than"),
        ("sampled", {"draws_share": 0.03}, "add up to more than"),
        ("random_prompts", {"tried": 3}, "add up to more than"),
        ("binomial", {"theorem": "binomial_selection_valid"}, "not the theorem"),
        ("binomial", {"theorem": "betting_selection_two_sided_valid"}, "not the theorem"),
        ("comparison", {"theorem": "baseline_comparison_valid"}, "not the theorem"),
        ("mixture", {"theorem": "only_admissible"}, "not the theorem"),
        ("sampled", {"theorem": "posterior_valid"}, "not the theorem"),
        ("posterior", {"theorem": "match"}, "not the theorem"),
    ],
)
def test_coq_rejects(attempt, case, changes, complaint):
    result = attempt(case, changes)
    assert not result and result.coq_version and result.statements == 0
    assert complaint in result.failure


@pytest.mark.parametrize("case", [case for case in CASES if len(CASES[case][1])])
@pytest.mark.parametrize("with_rows", [False, True])
def test_a_larger_n_fails(attempt, case, with_rows):
    assert not attempt(case, {"n": 61, **({"rows": 61} if with_rows else {})})


@pytest.mark.parametrize(
    ("case", "changes", "complaint"),
    [
        ("graded_judge", {"seed": 1, "rows": 75}, "15 labels on 60 rows"),
        ("graded_judge", {"empirical": 0.0, "candidates.0.empirical": 0.0}, "the results give"),
        ("pass_fail_judge", {"tally.unlabelled_flags": 46}, "does not add up"),
        ("pass_fail_judge", {"values": "correct"}, "not the data"),
        ("pass_fail_judge", {"share": 0.05}, "not those that delta gives"),
        ("binomial", {"tried": 2}, "results for 3 candidates"),
        ("binomial", {"tried": 6}, "share is not delta / 12"),
        ("binomial", {"candidates.1.errors": lambda k: k + 1}, "not its empirical risk"),
        ("binomial", {"candidates.1.errors": 61}, "more errors than examples"),
        ("binomial", {"candidates.1.errors": 0, "candidates.1.empirical": 0}, "in the data"),
        ("binomial", {"values": "correct"}, "in the data"),
        ("binomial", {"values": "losses", "rows": 120}, "one 0 or 1"),
        ("binomial", {"data_sha256": "0" * 64}, "not the data"),
        ("binomial", {"empirical": 0.0}, "its candidates give"),
        ("binomial", {"score_at_least": raised}, "score_at_least"),
        ("pooled", {"average": "macro"}, "has a mean of"),
        ("pooled", {"seed": 1}, "not the data"),
        ("pooled", {"subtasks.0.n": 5}, "its subtasks hold 61"),
        ("pooled", {"subtasks.0.n": 5, "subtasks.1.n": 55}, "their subtasks differ"),
        ("pooled", {"candidates.0.slices.0.name": "b"}, "are not its subtasks"),
        ("pooled", {"candidates.0.slices.0.empirical": 0.99}, "on 'a'"),
        ("binomial", {"best": "b"}, "unknown candidate"),
        ("binomial", {"upper": -0.3}, "negative risk"),
        ("binomial", {"two_sided": False}, "not two_sided"),
        ("binomial_holdout", {"holdout": None}, "needs a holdout"),
        ("gate", {"gate.limit": -0.9, "gate.passed": True}, "does not meet"),
        ("gate", {"gate.reached": -0.5}, "outcome is not that of its bounds"),
        ("gate", {"gate.option": "max_risk"}, "not a limit on a comparison"),
        ("posterior", {"values": "scores", "scale": [0, 100]}, "losses in [0, 1]"),
        ("binomial_prior", {"share": 0.5}, "share must be delta"),
        ("gate", {"candidates.0.lost": None, "candidates.0.gained": None}, "in the data"),
        ("comparison", {"gate": {"option": "max_regression", "limit": 0.9}}, "only one side"),
        ("gate", {"p_value": lambda p: p / 2}, "p_value is below"),
        ("quantile", {"upper": lowered}, "examples lie beyond"),
        ("classifier", {"false_negatives": 0}, "not those of the data"),
        ("gate", {"candidates.0.lost": 0}, "in the data"),
        ("binomial", {"best": "2"}, "its candidates give"),
        ("binomial_holdout", {"tried": 4}, "results for 3 candidates"),
        ("binomial_holdout", {"holdout.errors": lambda k: k - 1}, "held-out errors"),
        ("binomial_holdout", {"holdout.errors": 30}, "do not fit"),
        ("binomial_holdout", {"holdout.share": 0.01}, "holdout's share"),
        ("binomial_holdout", {"holdout.selection_size": 1, "holdout.held_out_size": 59}, "fifth"),
        ("gaffke_holdout", {"holdout.winner": "2"}, "winner is '0'"),
        ("gaffke", {"candidates.2.empirical": lowered}, "has a mean of"),
        ("gaffke", {"candidates": lambda listed: listed[:2]}, "names differ"),
        ("comparison", {"lower_share": 0.5}, "same share"),
        ("comparison", {"tried": 1}, "results for 2"),
        ("mixture", {"bets": lambda bets: bets[:1]}, "not the grid"),
        ("mixture", {"best": "0"}, "another name"),
        ("mixture", {"candidates.2.upper": 0.9}, "no weight in the prior"),
        ("sequence", {"bets.3": raised}, "not the grid"),
        ("sampled", {"draws": None, "share": 0.05}, "but no draws"),
        ("sampled", {"draws_share": 0.01}, "draws_share is not"),
    ],
)
def test_bookkeeping_is_checked(attempt, case, changes, complaint):
    assert complaint in attempt(case, changes).failure


def test_counts_are_checked_without_data(attempt):
    assert "only 60 rows" in attempt("binomial", {"n": 61}, with_data=False).failure
    assert "one 0 or 1" in attempt("binomial", {"rows": 120}, with_data=False).failure


def test_means_by_id_do_not_pass_for_counts():
    """Each id's rows happen to agree, which does not make its mean a 0 or a 1 by design."""
    errors = np.array(IDS) < 4
    grouped = certificates.certify(errors, values="errors", ids=IDS)
    counted = certificates.certify(errors[::3], values="errors")
    forged = replace(counted, data_sha256=grouped.data_sha256)
    assert "size differs" in verify(forged, errors, ids=IDS).failure


def test_a_lower_bound_cannot_rest_on_missing_results(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("id,new,old\nx,0,\ny,0,0\n")
    filled = certificates.compare_to_baseline({"new": [0, 0], "old": [1, 0]}, 1, values="errors")
    forged = replace(filled, reading={"missing": "fail"})
    assert "not for a comparison" in verify(forged, path).failure


@pytest.mark.parametrize(("reduce", "scale"), [(None, None), ("max", None), ("max", (1, 2))])
def test_a_bound_cannot_be_moved_to_another_scale(tmp_path, reduce, scale):
    path = tmp_path / "results.csv"
    path.write_text(
        "id,epoch,loss\n" + "".join(f"q{i // 2},{i % 2},{1 + i % 3}\n" for i in range(20))
    )
    certificate = certificates.certify(path, values="losses", scale=(1, 5), reduce=reduce)
    assert certificate.first_fault(certificate.evidence(path)) is None
    assert "its scale is not" in verify(replace(certificate, scale=scale), path).failure


def test_other_data_fail_and_missing_data_are_asked_for():
    certificate, _ = CASES["sequence"]
    assert "not the data" in verify(certificate, ERRORS[::-1]).failure
    with pytest.raises(ValueError, match="give the data"):
        verify(certificate)
    with pytest.raises(ValueError, match="not made from a table"):
        verify(CASES["posterior"][0], ERRORS)
    with pytest.raises(TypeError, match="Certificate or a path"):
        verify(certificate.to_dict())


def test_no_name_of_a_candidate_subtask_or_label_reaches_coq():
    names = tuple(f'hostile *) "{i}". é' for i in range(3))
    table = Table(names, ERRORS)
    tasks = Table(names, ERRORS, subtasks=tuple(f"hostile. {name}" for name in UNEVEN))
    labels = np.array(names)[ERRORS.T[1:].astype(int)].tolist()
    for certificate, data in [
        made(certificates.certify, table, values="errors", holdout=True),
        made(certificates.certify, table, values="losses", log_prior=[-2] * 3),
        made(certificates.certify, tasks, values="errors", slices=True),
        made(certificates.certify_mixture, table, values="errors"),
        made(certificates.certify_sequence, table, values="errors"),
        made(certificates.compare_to_baseline, tasks, 1, values="errors"),
        made(certificates.rank, tasks, values="errors"),
        (certificates.certify_classifier(*labels, positive=names[0]), labels),
    ]:
        script = Script(certificate.theorem)
        certificate.write_proof(script, certificate.evidence(*data))
        assert "hostile" in certificate.to_json() and "hostile" not in script.text
        assert "Theorem verified" in script.text


def test_extreme_losses_verify_on_both_sides():
    table = np.array([[0.0, 1.0, 5e-324, 1e-300, 1 - 2**-53, 0.5], [0, 1, 0, 3e-300, 1, 0.5]] * 20)
    assert verify(certificates.certify(table, values="losses", two_sided=True), table)


def test_work_past_a_limit_is_refused_before_coq_runs(monkeypatch):
    monkeypatch.setenv("PATH", "")
    certificate = certificates.certify([0, 1], values="errors")
    huge = replace(certificate.candidates[0], errors=10**12)
    with pytest.raises(ValueError, match="terms of binomial tails.*up to 20,000,000"):
        verify(replace(certificate, n=2 * 10**12, rows=None, candidates=(huge,)))
    table = RANDOM.random(MOST_VERIFIED_LOSSES + 1)
    with pytest.raises(ValueError, match="distinct losses"):
        verify(certificates.certify(table, values="losses"), table)
    steps = np.zeros(MOST_VERIFIED_STEPS + 1)
    with pytest.raises(ValueError, match="steps of a sequence"):
        verify(certificates.certify_sequence(steps, values="errors"), steps)

"""`choose`: its certificate, its savings, targets and budgets, and every way to make the calls."""

import asyncio
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from operator import getitem
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from iclbound import Certificate, certify, choose, read_table, verify
from iclbound.certificates import write_report

RANDOM = np.random.default_rng(3)
ERRORS = RANDOM.random((300, 6)) < [0.5, 0.3, 0.1, 0.15, 0.4, 0.6]
STARS = 1 + 4 * RANDOM.beta([2, 5, 9], 2, (80, 3))
COLUMNS = {f"p{i}": column for i, column in enumerate(ERRORS.T.tolist())}


def race(run=getitem, **options):
    return choose(COLUMNS, range(300), run, **{"values": "errors"} | options)


async def awaited(column, row):
    await asyncio.sleep(row % 3 / 1e4)
    return column[row]


def test_the_winner_has_the_bound_that_the_full_table_gives_it():
    calls = []
    winner = race(lambda column, row: calls.append((id(column), row)) or column[row])
    assert (winner.best, winner.upper) == ("p2", certify(COLUMNS, values="errors").upper)
    assert winner.results == tuple(COLUMNS["p2"])
    assert len(set(calls)) == len(calls) == winner.calls == 1800 - winner.spared < 900
    for name, examples in winner.dropped.items():
        assert sum(column == id(COLUMNS[name]) for column, _ in calls) == examples
    assert set(winner.dropped) == set(COLUMNS) - {"p2"}


def test_scores_on_a_scale_verify_without_data_and_survive_json(tmp_path):
    winner = choose(STARS.T, range(80), getitem, values="scores", scale=(1, 5), tried=5)
    whole = certify(STARS, values="scores", scale=(1, 5), tried=5)
    assert (winner.best, winner.score_at_least) == (whole.best, whole.score_at_least)
    assert Certificate.from_json(winner.to_json()) == winner
    assert verify(winner)
    assert verify(winner, {"2": STARS[:, 2]}).data_checked
    assert "not the data" in verify(winner, {"2": STARS[:, 1]}).failure
    assert "not the data" in verify(replace(winner, results=(5.0, *winner.results[1:]))).failure
    assert "candidates started" in verify(replace(winner, tried=2)).failure
    assert "calls do not match" in verify(replace(winner, calls=80)).failure
    write_report(winner, tmp_path / "report.md")
    assert "Dropped out after" in (tmp_path / "report.md").read_text()


def test_a_real_table_takes_far_fewer_calls_for_as_good_a_winner():
    errors = read_table("examples/gpt2_sst2_errors.csv").cells
    winners = [choose(errors.T, range(200), getitem, values="errors", seed=s) for s in range(30)]
    assert np.mean([winner.calls for winner in winners]) < errors.size / 3
    assert np.mean([winner.empirical for winner in winners]) < errors.mean(axis=0).min() + 0.005


@pytest.mark.parametrize("options", [{}, {"budget": 100}, {"max_risk": 0.45}], ids=str)
def test_the_bound_covers_the_luckiest_of_equal_candidates(options):
    tables = np.random.default_rng(0).random((200, 6, 40)) < 0.3
    uppers = [
        choose(table.tolist(), range(40), getitem, values="errors", delta=0.3, **options).upper
        for table in tables
    ]
    assert 0.02 < np.mean(np.array(uppers) < 0.3) <= 0.3


def test_every_way_to_make_the_calls_gives_the_same_certificate():
    expected = race()
    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(5) as threads, ProcessPoolExecutor(2, spawn) as processes:
        assert race(executor=threads) == race(awaited, executor=threads) == expected
        assert race(executor=processes) == expected
    assert race(awaited) == race(lambda *call: awaited(*call), concurrency=3) == expected

    async def notebook():
        return race(awaited)

    assert asyncio.run(notebook()) == expected


def test_batches_give_the_same_certificate():
    sizes = []

    def run(column, rows):
        sizes.append(len(rows))
        return np.take(column, rows)

    assert race(run, batch_size=16) == race() and max(sizes) == 16
    for wrong in (0, [0]):
        with pytest.raises(ValueError, match="a result for each"):
            race(lambda column, rows, wrong=wrong: wrong, batch_size=16)


def test_async_calls_share_one_loop_and_keep_to_the_limit():
    loops, under_way, peak, before = set(), [], [], threading.active_count()

    async def run(column, row):
        loops.add(asyncio.get_running_loop())
        under_way.append(row)
        peak.append(len(under_way))
        await asyncio.sleep(0.002)
        under_way.pop()
        return column[row]

    race(run, concurrency=12)
    assert len(loops) == 1 and 1 < max(peak) <= 12
    assert threading.active_count() == before


def test_a_hopeless_target_is_given_up_and_a_reachable_one_changes_nothing():
    hopeless = race(min_score=0.97)
    assert not hopeless and hopeless.gave_up_after < 40 and "gave up" in str(hopeless)
    assert hopeless.upper > race().upper and verify(hopeless)
    reached = race(max_risk=race().upper + 1e-9)
    assert reached and replace(reached, gate=None) == race()


def test_a_candidate_that_just_passes_is_rarely_given_up():
    errors = np.arange(200) < 40
    target = certify(errors, values="errors").upper + 1e-9
    races = [
        choose([errors], range(200), getitem, values="errors", max_risk=target, seed=seed)
        for seed in range(60)
    ]
    assert sum(map(bool, races)) >= 57


@pytest.mark.parametrize("budget", [340, 341, 360, 400, 450])
def test_a_budget_caps_the_calls_and_the_winner_is_finished(budget):
    totals = []
    winner = race(budget=budget, progress=lambda done, most: totals.append((done, most)))
    assert winner.calls <= budget and winner.results == tuple(COLUMNS[winner.best])
    assert all(done <= most <= budget for done, most in totals)
    assert totals[-1] == (winner.calls, winner.calls)


def test_a_budget_that_suffices_changes_nothing():
    assert race(budget=race().calls) == race()


def flaky(column, row):
    if row % 50 == 0:
        raise TimeoutError
    return column[row]


async def flaky_awaited(column, row):
    return flaky(column, row)


@pytest.mark.parametrize("run", [flaky, flaky_awaited])
def test_an_error_stops_the_race_unless_it_counts_as_a_failure(run):
    with pytest.raises(TimeoutError, match="This was candidate 'p.' on example"):
        race(run, failures=KeyError)
    winner = race(run, failures=TimeoutError)
    assert winner.results == tuple(row % 50 == 0 or x for row, x in enumerate(COLUMNS["p2"]))
    assert "count as failures" in winner.notes[1]


def test_an_executor_that_fails_is_not_a_failed_call():
    with ProcessPoolExecutor(1) as processes, pytest.raises(Exception, match="pickle"):
        race(lambda column, row: 0, executor=processes, failures=Exception)


@pytest.mark.parametrize("result", [None, "1", 0.5, float("nan"), 2, [1]])
def test_a_result_out_of_range_is_refused(result):
    with pytest.raises(ValueError, match="run returned .* 0 or 1"):
        race(lambda column, row: result, failures=Exception)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 339}, "takes 340 calls"),
        ({"max_risk": 0.01}, "477 perfect results would"),
        ({"min_score": 85}, "write 10% as 0.1"),
        ({"tried": 2}, "every one counts"),
        ({"scale": (1, 5)}, "on a scale"),
        ({"values": "accuracy"}, "what a cell means"),
        ({"failures": True}, "class of exceptions"),
        ({"seed": -1}, "seed"),
        ({"concurrency": 0}, "concurrency"),
    ],
)
def test_bad_options_are_refused_before_any_call(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        race(lambda column, row: pytest.fail("it made a call"), **options)


def test_a_frame_gives_its_rows_and_what_is_not_a_list_is_refused():
    frame = pd.DataFrame({"a": [1] * 9, "b": [0] * 9, "id": range(9)})
    assert choose(["b", "a"], frame, lambda key, row: row[key], values="correct").best == "1"
    for candidates, examples in [("one", [1]), (["a"], {"x": [1]}), ({"a"}, [1])]:
        with pytest.raises(TypeError, match="must be a list"):
            choose(candidates, examples, getitem, values="errors")
    for candidates, examples in [({}, [1]), ([], [1]), (["a"], [])]:
        with pytest.raises(ValueError, match="there are no"):
            choose(candidates, examples, getitem, values="errors")


OPAQUE = [object() for _ in range(20)]


@pytest.mark.parametrize(
    "example",
    [
        str,
        lambda i: {"text": i},
        lambda i: SimpleNamespace(text=i),
        lambda i: np.array([i, 0.5]),
        lambda i: [OPAQUE[i]],
    ],
)
def test_a_copy_of_an_example_is_no_new_evidence(example):
    examples = [example(i % 20) for i in range(100)]
    copied = partial(choose, ["a"], examples, lambda *_: 0, values="errors")
    with pytest.raises(ValueError, match="80 of the 100 test examples repeat"):
        copied()
    assert (copied(repeats="drop").n, copied(repeats="keep").n) == (20, 100)


def test_a_series_names_its_candidates():
    prompts = pd.Series({"terse": 1, "long": 0})
    assert choose(prompts, range(9), lambda error, _: error, values="errors").best == "long"

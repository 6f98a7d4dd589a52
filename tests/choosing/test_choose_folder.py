"""A race's folder: it resumes after any ending, pays for nothing twice, and notices changes."""

import asyncio
import datetime
import multiprocessing
import os
import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pytest

from iclbound import choose

PROMPTS = {"a": 0.5, "b": 0.2, "c": 0.25}


def result(risk, example):
    return random.Random(f"{risk} {example}").random() < risk


def race(folder, run=result, prompts=PROMPTS, examples=range(100), **options):
    return choose(prompts, examples, run, folder=folder, **{"values": "errors"} | options)


def never(risk, example):
    pytest.fail("it paid twice")


def test_a_finished_race_costs_nothing_to_repeat(tmp_path):
    assert race(tmp_path / "new" / "run") == race(tmp_path / "new" / "run", never) == race(None)
    assert race(tmp_path / "new" / "run", never, delta=0.01) == race(None, delta=0.01)


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
@pytest.mark.parametrize("way", ["plain", "threads", "async"])
def test_calls_under_way_are_saved_when_the_race_stops(tmp_path, way, error):
    paid = []

    def plain(risk, example):
        time.sleep(0.001)
        paid.append((risk, example))
        return result(risk, example)

    async def awaited(risk, example):
        await asyncio.sleep(0.001)
        return plain(risk, example)

    def stop(done, most):
        if done == 13:  # Once only: a second Ctrl-C abandons the calls under way.
            raise error

    with ThreadPoolExecutor(4) as threads:
        run, executor = awaited if way == "async" else plain, threads if way == "threads" else None
        with pytest.raises(error):
            race(tmp_path, run, executor=executor, progress=stop)
        resumed = race(tmp_path, run, executor=executor)
    assert resumed == race(None)
    assert len(paid) == resumed.calls


def race_until_killed(folder, log, seconds):
    def run(risk, example):
        os.write(log, b".")
        return result(risk, example)

    threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGKILL]).start()
    race(folder, run, examples=range(1500))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_race_killed_at_any_moment_gives_the_same_certificate(tmp_path):
    expected = race(None, examples=range(1500))
    fork, kills = multiprocessing.get_context("fork"), 30
    with open(tmp_path / "log", "wb") as log:
        for step in range(kills):
            arguments = tmp_path, log.fileno(), step * 0.002
            process = fork.Process(target=race_until_killed, args=arguments)
            process.start()
            process.join()
            assert process.exitcode == -signal.SIGKILL
    later = []
    resumed = race(tmp_path, lambda *call: later.append(1) or result(*call), examples=range(1500))
    assert resumed == expected
    # Only the call that was under way at each kill is lost.
    assert 0 <= (tmp_path / "log").stat().st_size + len(later) - expected.calls <= kills


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prompts": PROMPTS | {"b": 0.1}}, "candidate 'b' has changed"),
        ({"prompts": PROMPTS | {"d": 0.1}}, "candidate 'd' is new"),
        ({"prompts": {"a": 0.5, "b": 0.2}}, "candidate 'c' is gone"),
        ({"examples": range(101)}, "had 100 examples, not 101"),
        ({"examples": [*range(99), -1]}, "example 99 .* has changed"),
        ({"values": "correct"}, "'values' has changed"),
        ({"settings": {"model": "large"}}, "'model' is new"),
    ],
)
def test_a_change_is_noticed_and_nothing_is_lost(tmp_path, change, message):
    first = race(tmp_path)
    with pytest.raises(ValueError, match=message):
        race(tmp_path, never, **change)
    assert race(tmp_path, never) == first


@dataclass
class Prompt:
    part: object


@pytest.mark.parametrize(
    "make",
    [
        np.ones,
        bytes,
        lambda i: {i, "x"},
        lambda i: Prompt([i]),
        lambda i: datetime.date(2000, 1, i),
    ],
)
def test_objects_are_known_by_their_content(tmp_path, make):
    race(tmp_path, lambda prompt, example: 0, [make(1)])
    race(tmp_path, never, [make(1)])
    with pytest.raises(ValueError, match="has changed"):
        race(tmp_path, never, [make(2)])


def test_a_set_is_the_same_in_another_process(tmp_path):
    race(tmp_path, lambda prompt, example: 0, [set("abcdefgh")])
    code = "import iclbound; iclbound.choose([set('hgfedcba')], range(100), None, values='errors', "
    subprocess.run([sys.executable, "-c", f"{code}folder={str(tmp_path)!r})"], check=True)


@pytest.mark.parametrize("prompt", [lambda: 0, result, len])
def test_a_function_is_refused_as_its_changes_cannot_be_seen(tmp_path, prompt):
    with pytest.raises(TypeError, match="could not notice a change to candidate '0'"):
        race(tmp_path, never, [prompt])


def test_saved_failures_are_tried_again_once_they_no_longer_count(tmp_path):
    def run(risk, example):
        return result(risk, example) if example % 2 else 1 / 0

    race(tmp_path, lambda *call: 1 / 0, {"a": "mistyped"}, failures=ZeroDivisionError)
    failing = race(tmp_path, run, failures=ZeroDivisionError)
    assert race(tmp_path, never, failures=ZeroDivisionError) == failing
    assert race(tmp_path) == race(None)


def test_a_folder_in_use_or_damaged_is_refused(tmp_path):
    with pytest.raises(ValueError, match="another run is using"):
        race(tmp_path, lambda risk, example: race(tmp_path))
    (tmp_path / "calls.sqlite").write_text("my notes" * 100)
    with pytest.raises(ValueError, match="choose another folder"):
        race(tmp_path, never)
    assert (tmp_path / "calls.sqlite").read_text() == "my notes" * 100


def alter(folder, statement):
    with closing(sqlite3.connect(folder / "calls.sqlite")) as database:
        database.executescript(statement)


@pytest.mark.parametrize("changed", ["1 - result", "'x'", "NULL"])
def test_only_the_calls_that_were_altered_are_made_again(tmp_path, changed):
    first, again = race(tmp_path), []
    alter(tmp_path, f"UPDATE calls SET result = {changed} WHERE candidate = 'a'")
    assert race(tmp_path, lambda *call: again.append(call[0]) or result(*call)) == first
    assert set(again) == {PROMPTS["a"]}


@pytest.mark.parametrize("damage", ["UPDATE race SET description = '[]'", "DELETE FROM race"])
def test_a_journal_of_an_unknown_race_is_refused_and_kept(tmp_path, damage):
    race(tmp_path)
    alter(tmp_path, damage)
    before = (tmp_path / "calls.sqlite").read_bytes()
    with pytest.raises(ValueError, match="cannot be used"):
        race(tmp_path, never)
    assert (tmp_path / "calls.sqlite").read_bytes() == before

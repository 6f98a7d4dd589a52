"""Times each kind of certificate, as a call and as a command, at a usual size and ten times it.

``python benchmarks/features.py [WORD ...]`` prints the rows whose names hold one of the words.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

import iclbound
from harness import Work, best_times, command, duration
from iclbound import Certificate, certificates


class Job(NamedTuple):
    """A call, and the command that does the same for these `columns`, saved as a CSV file."""

    feature: str
    size: str
    call: Work
    words: str = ""
    columns: dict | None = None


def named(cells: np.ndarray) -> dict[str, np.ndarray]:
    return {f"model_{at}": column for at, column in enumerate(cells.T)}


def skills(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Return scores in (0, 1) of candidates that find the same examples hard."""
    logits = random.normal(0, 1.5, (rows, 1)) + random.normal(0.7, 0.4, columns)
    return 1 / (1 + np.exp(-logits - random.normal(0, 1, (rows, columns))))


def on_candidates(times: int, folder: Path) -> Iterator[Job]:
    random, n = np.random.default_rng(times), 5000 * times
    scores = skills(random, n, 20).round(4)
    stars, right = np.ceil(5 * scores).clip(1), (scores > 0.5).astype(int)
    ids, prior = np.arange(n) // 10, -random.uniform(20, 200, 20)
    pd.DataFrame({"candidate": list(named(right)), "log_prior": prior}).to_csv(
        folder / "prior.csv", index=False
    )
    for feature, cells, keywords, words in [
        ("`certify`, 0/1", right, {}, ""),
        ("`certify`, real", scores, {}, ""),
        ("`scale`", stars, {"scale": (1, 5)}, "--scale 1 5"),
        ("`reduce`", right, {"reduce": "pass@5", "ids": ids}, "--reduce pass@5 --id id"),
        ("`log_prior`, real", scores, {"log_prior": prior}, f"--log-prior {folder}/prior.csv"),
    ]:
        values = "correct" if cells is right else "scores"
        call = partial(iclbound.certify, cells, values=values, **keywords)
        columns = ({"id": ids} if "ids" in keywords else {}) | named(cells)
        yield Job(feature, f"{n:,} x 20", call, f"certify --values {values} {words}", columns)
    for kind, cells, values in ("0/1", right, "correct"), ("real", scores, "scores"):
        call = partial(iclbound.compare, *cells.T[:2], values=values)
        words = f"compare --values {values} --baseline model_1"
        yield Job(f"`compare`, {kind}", f"{n:,} x 2", call, words, named(cells[:, :2]))
        call, words = partial(iclbound.rank, cells, values=values), f"rank --values {values}"
        yield Job(f"`rank`, {kind}", f"{n:,} x 20", call, words, named(cells))
    wide = (skills(random, 1000, 50 * times) > 0.5).astype(int)
    call = partial(iclbound.rank, wide, values="correct")
    yield Job("`rank`, many", f"1,000 x {50 * times}", call, "rank --values correct", named(wide))


def on_subtasks(times: int, folder: Path) -> Iterator[Job]:
    random = np.random.default_rng(times)
    sizes = (100 + random.exponential(150, 57)).astype(int) * times
    by = np.repeat([f"subject {at}" for at in range(57)], sizes)
    right = (skills(random, len(by), 10) > 0.5).astype(int)
    shared = {"values": "correct", "by": by}
    for feature, width, function, words in [
        ("`by`", 10, iclbound.certify, "certify"),
        (
            "`by`, macro, `slices`",
            10,
            partial(iclbound.certify, average="macro", slices=True),
            "certify --average macro --slices",
        ),
        (
            "`compare`, `by`",
            2,
            lambda cells, **shared: iclbound.compare(*cells.T, **shared),
            "compare --baseline model_1",
        ),
        ("`rank`, `by`", 10, iclbound.rank, "rank"),
    ]:
        cells = right[:, :width]
        call, words = partial(function, cells, **shared), f"{words} --values correct --by subject"
        yield Job(feature, f"{len(by):,} x {width}", call, words, {"subject": by} | named(cells))


def on_columns(times: int, folder: Path) -> Iterator[Job]:
    random, n = np.random.default_rng(times), 20_000 * times
    judge, truth = skills(random, n, 2).round(4).T
    gold, size = np.where(random.random(n) < 0.025, truth, np.nan), f"{n:,}"
    for kind, values, pair in [
        ("pass/fail", "correct", (judge.round(), gold.round())),
        ("graded", "scores", (judge, gold)),
    ]:
        call = partial(iclbound.certify_judged, *pair, values=values)
        words = f"certify --judge llm --gold human --values {values}"
        columns = {"llm": pair[0], "human": pair[1]}
        yield Job(f"`certify_judged`, {kind}", size, call, words, columns)
    latency = random.lognormal(6, 0.5, n).round(1)
    call = partial(iclbound.certify_quantile, latency, 0.95)
    yield Job("`certify_quantile`", size, call, "quantile --column ms", {"ms": latency})
    call = partial(iclbound.certify_tail_mean, judge**8, 0.1)
    yield Job("`certify_tail_mean`", size, call, "tail --values losses", {"loss": judge**8})
    a, b = np.where(np.array([truth, judge]) > 0.8, "spam", "ham")
    call = partial(iclbound.certify_classifier, a, b, positive="spam")
    words = "classifier --truth truth --predicted guess --positive spam"
    yield Job("`certify_classifier`", size, call, words, {"truth": a, "guess": b})
    call = partial(iclbound.certify_sequence, truth, values="scores")
    yield Job("`certify_sequence`", size, call, "certify --sequence --values scores", {"m": truth})
    target = {"values": "scores", "min_score": 0.99, "give_up": False}
    yield Job("a streamed sequence", size, lambda: iclbound.certify_sequence(iter(truth), **target))


def others(times: int, folder: Path) -> Iterator[Job]:
    margin = round(0.01 / times**0.5, 5)
    call = partial(iclbound.examples_needed_to_compare, 0.15, margin=margin)
    words = f"plan --compare --disagreement 0.15 --margin {margin}"
    yield Job("`examples_needed_to_compare`", f"margin {margin}", call, words)
    right = (skills(np.random.default_rng(times), 2000, 200 * times) > 0.5).astype(int)
    made, size = iclbound.certify(right, values="correct"), f"{200 * times:,} candidates"
    yield Job("`to_json`", size, made.to_json, "certify --values correct --json", named(right))
    yield Job("`from_json`", size, partial(Certificate.from_json, made.to_json()))
    for path in (folder / "report.md", folder / "report.html"):
        call = partial(certificates.write_report, made, path)
        words = f"certify --values correct --report {path}"
        yield Job(f"`write_report`, {path.suffix}", size, call, words, named(right))


def timed(job: Job, folder: Path) -> str:
    words = job.words.split()
    if job.columns is not None:
        words.append(str(folder / "results.csv"))
        pd.DataFrame(job.columns).to_csv(words[-1], index=False)
    works = [job.call, command(*words)] if words else [job.call]
    return " | ".join([*map(duration, best_times(*works, rounds=1)), ""][:2])


def main(wanted: list[str]) -> None:
    iclbound.set_threads(1)
    print("| feature | size | call | command |\n|---|---|--:|--:|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        for jobs in (on_candidates, on_subtasks, on_columns, others):
            for job in chain.from_iterable(zip(jobs(1, folder), jobs(10, folder), strict=True)):
                if not wanted or any(word in job.feature for word in wanted):
                    print(f"| {job.feature} | {job.size} | {timed(job, folder)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

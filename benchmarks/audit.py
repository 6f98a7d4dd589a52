"""`audit`, `testing.check`, `claims` and their commands, against short scripts in plain mpmath."""

from __future__ import annotations

import csv
import functools
import inspect
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mpmath

from harness import Row, command, python, race, tenfold, within
from iclbound import audit, bounds, claims, testing
from reference import cost, kl_inverse


def _claims(name: str, count: int, wrong: float) -> list[dict[str, str]]:
    """Rows as a paper prints them, of which about the share `wrong` are too low."""
    generator, rows = random.Random(0), []
    for _ in range(count):
        n = generator.randrange(500, 100_000)
        risk, kl = f"{generator.uniform(0.001, 0.5):.4f}", f"{generator.uniform(0, 100):.2f}"
        value = getattr(bounds, name)(float(risk), float(kl), n)
        claimed = f"{value * (0.9 if generator.random() < wrong else 1):.4f}"
        rows.append({"formula": name, "claimed": claimed, "risk": risk, "kl": kl, "n": str(n)})
    return rows


def _plain_audit(rows):
    """Judge each row at its inputs and, if that fails, at the nearest that round to them."""

    def half_unit(text):
        return mpmath.mpf(10) ** -len(text.partition(".")[2]) / 2

    def exact(row, risk, kl):
        budget = cost(kl, int(row["n"]), "0.05")
        is_root = row["formula"] == "maurer"
        return kl_inverse(risk, budget) if is_root else risk + mpmath.sqrt(budget / 2)

    mpmath.mp.dps, found = 60, []
    for row in rows:
        risk, kl, claimed = (mpmath.mpf(row[name]) for name in ("risk", "kl", "claimed"))
        value, slack, status = exact(row, risk, kl), half_unit(row["claimed"]), "agrees"
        if not -2 * slack < value - claimed <= slack:
            side = mpmath.sign(value - claimed)
            moved = risk - side * half_unit(row["risk"]), kl - side * half_unit(row["kl"])
            status = "rounding" if side * (exact(row, *moved) - claimed) <= slack else "wrong"
        found.append((status, value, float(claimed - value)))
    return found


_SCRIPT = "\n".join(
    [
        "import csv, math, sys, mpmath",
        "from mpmath import findroot, log, mpf, sqrt",
        *map(inspect.getsource, (cost, kl_inverse, _plain_audit)),
    ]
)


def audits() -> Iterator[Row]:
    for name in ("mcallester", "maurer"):
        for count, wrong in ((1, 0), (1000, 0.1)):
            rows = _claims(name, count, wrong)
            ours, plain = (functools.partial(work, rows) for work in (audit, _plain_audit))
            label = f"`audit`, {count:,} {name} row{'s' * (count > 1)}, {wrong:.0%} wrong"
            with mpmath.workdps(60):
                yield race(label, ours, {"mpmath": plain}, rounds=3)
    rows = _claims("maurer", 10_000, 1.0)
    yield within("`audit`, 10,000 maurer rows, all wrong", lambda: audit(rows), 10, rounds=0)
    rows = _claims("mcallester", 10_000, 0.1)
    yield from tenfold("`audit`, 1,000 rows", lambda: audit(rows[:1000]), lambda: audit(rows))


def checks() -> Iterator[Row]:
    def plain_check(count: int) -> None:
        generator = random.Random(0)
        for _ in range(count):
            q, c = generator.uniform(0.001, 0.9), 10 ** generator.uniform(-6, 0)
            exact = kl_inverse(mpmath.mpf(q), mpmath.mpf(c))
            assert exact <= bounds.kl_inv_upper(q, c) <= exact * (1 + 1e-14)

    def check(count: int) -> None:
        ranges = {"q": (0.001, 0.9), "c": (1e-6, 1)}
        testing.check(bounds.kl_inv_upper, "kl_inv_upper", examples=count, ranges=ranges)

    with mpmath.workdps(35):
        rival = {"a loop with mpmath": lambda: plain_check(2000)}
        yield race("`testing.check`, 2,000 kl inverses", lambda: check(2000), rival, rounds=2)
    yield from tenfold("`testing.check`, 200 kl inverses", lambda: check(200), lambda: check(2000))


def ledger() -> Iterator[Row]:
    ids = [claim.id for claim in claims.entries()]
    yield within("`claims.get`", lambda: claims.get("icl.thm8"), 1e-4)
    yield within(
        "`claims.evaluate`, Theorem 2's witness", lambda: claims.evaluate("icl.thm2"), 1e-3
    )
    yield within("`claims.simulate`, Theorem 8", lambda: claims.simulate("icl.thm8"), 0.1)
    label = f"`claims.evaluations`, all {len(ids)} claims"
    yield within(label, lambda: list(map(claims.evaluations, ids)), 3, rounds=1)


def commands() -> Iterator[Row]:
    one = "mpmath.mp.dps = 60; print(kl_inverse(mpf('0.1'), cost(5, 1000, '0.05')))"
    ours = command("bound", "maurer", "--risk", 0.1, "--kl", 5, "--n", 1000, "--digits", 50)
    rival = {"a script with mpmath": python("-c", f"{_SCRIPT}\n{one}")}
    yield race("`iclbound bound maurer`", ours, rival, rounds=3)
    with tempfile.TemporaryDirectory() as folder:
        path, rows = Path(folder, "claims.csv"), _claims("maurer", 2000, 0)
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        table = "print(*_plain_audit(csv.DictReader(open(sys.argv[1]))), sep='\\n')"
        rival = {"a script with mpmath": python("-c", f"{_SCRIPT}\n{table}", path)}
        yield race("`iclbound audit`, 2,000 maurer rows", command("audit", path), rival, rounds=1)
    yield within("`iclbound claims`", command("claims"), 0.5)
    yield within("`iclbound claims icl.thm8`", command("claims", "icl.thm8"), 1)


def rows() -> Iterator[Row]:
    for part in (audits, checks, ledger, commands):
        yield from part()

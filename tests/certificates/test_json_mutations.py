"""A damaged certificate of any method or format is refused clearly, or can be checked and shown."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

import iclbound
from iclbound import Certificate, certificates

TRIALS = 30
ODD_VALUES = [None, True, 0, 1, 2, -1, 0.5, 1.0, 5e-324, 1e308, -1e308, 2**53, 10**400, "", "0"]
ODD_VALUES += ["\udc80", [], [0], [1, 1], [5, 1], {}, {"reduce": 7}, float("nan")]


def made():
    cells = np.random.default_rng(0).random((60, 3)) * [0.5, 0.7, 1]
    errors, by = cells > 0.4, np.arange(60) % 2
    gold = np.where(np.arange(60) < 20, cells[:, 0], np.nan)
    counts, gate = {"values": "errors"}, {"max_risk": 0.6, "require": "all"}
    yield iclbound.certify(errors, holdout=True, two_sided=True, **counts, **gate)
    yield iclbound.certify(cells, values="scores", scale=(0, 5), min_score=0.1, pick=0)
    yield iclbound.certify(cells, values="losses", log_prior=[-2, -3, -900])
    yield iclbound.certify(errors, by=by, every_slice=True, **counts, **gate)
    yield iclbound.certify_mixture(errors, prior=[1, 2, 3], **counts, **gate)
    yield iclbound.certify_sequence(errors[:9], **counts, **gate)
    yield iclbound.certify_posterior(0.1, 2.0, 100, draws=50)
    yield certificates.certify_random_prompts(errors, **counts)
    for subtasks in (None, by):
        yield iclbound.compare(*errors.T[:2], by=subtasks, max_regression=0.1, **counts)
        yield iclbound.rank(errors, by=subtasks, **counts)
    yield iclbound.certify_judged(cells[:, 0], gold, values="losses", max_risk=0.5)
    yield iclbound.certify_judged(cells[:, 0].round(), gold.round(), **counts)
    yield iclbound.certify_quantile(cells[:, 0], 0.5, max_value=1)
    yield iclbound.certify_tail_mean(cells[:, 0], 0.5, max_risk=0.9)
    yield iclbound.certify_classifier(*errors.T[:2], positive=True, min_f1=0.1)
    yield iclbound.choose([0, 1], range(20), lambda one, row: errors[row, one], **counts)


TEXTS = {one.method: one.to_json() for one in made()} | {
    f"format 1, {path.stem}": path.read_text()
    for path in sorted(Path(__file__).with_name("format_1").glob("*.json"))
}


def damage(node, chooser):
    """Delete, repeat or replace one part of a list or a dict, at any depth."""
    key = chooser.choice(list(node) if isinstance(node, dict) else range(len(node)))
    part, way = node[key], chooser.random()
    if part and isinstance(part, dict | list) and way < 0.7:
        damage(part, chooser)
    elif way > 0.9:
        del node[key]
    elif isinstance(part, list) and way > 0.8:
        part += part[:1]
    else:
        node[key] = json.loads(json.dumps(chooser.choice(ODD_VALUES)))


def is_sound(text, report):
    try:
        certificate = Certificate.from_json(text)
    except ValueError as error:
        assert "certificate" in str(error)  # noqa: PT017
        return False
    assert Certificate.from_json(certificate.to_json()) == certificate
    try:
        certificates.write_report(certificate, report)
        return certificate.first_fault(None) is None
    except ValueError as error:
        assert not re.search("zip|unpack|math domain|empty sequence", str(error))  # noqa: PT017
        return False


@pytest.mark.parametrize("name", TEXTS)
def test_only_clear_errors_come_out(name, tmp_path):
    chooser, report = random.Random(name), tmp_path / "report.md"
    assert is_sound(TEXTS[name], report)
    outcomes = []
    for _ in range(TRIALS):
        record = json.loads(TEXTS[name])
        damage(record, chooser)
        outcomes.append(is_sound(json.dumps(record), report))
    assert not all(outcomes)


def test_a_certificate_that_cannot_be_shown_names_its_fault(tmp_path):
    record = json.loads(TEXTS["mixture"]) | {"weights": [1.0]}
    with pytest.raises(ValueError, match="contradicts itself: it needs results and weights"):
        certificates.write_report(Certificate.from_json(json.dumps(record)), tmp_path / "a.md")
    with pytest.raises(ValueError, match="contradicts itself: scores cannot have the scale"):
        str(Certificate.from_json(json.dumps(json.loads(TEXTS["gaffke"]) | {"scale": [1, 1]})))

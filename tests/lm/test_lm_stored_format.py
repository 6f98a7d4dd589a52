"""`format_1` was measured by the first release, on a small random model. Never regenerate it."""

import json
from pathlib import Path

import pytest

from iclbound import Certificate, lm

STORED = Path(__file__).with_name("format_1")


def leaves(value, path=()):
    if isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def test_a_released_folder_gives_every_result_that_it_gave_then():
    then = json.loads((STORED / "measurement.json").read_text())
    now = lm.load(STORED, target_risk=then["target_risk"], betas=[1.0]).to_dict()
    assert Certificate.from_json(json.dumps(then["certificate"])).upper == pytest.approx(
        now["certificate"]["upper"], rel=1e-10
    )
    # These sentences are written at loading, so their wording is free.
    del then["certificate"]["assumptions"]
    found = dict(leaves(now))
    for path, expected in leaves(then):
        near = pytest.approx(expected, rel=1e-9, abs=1e-14) if type(expected) is float else expected
        assert found[path] == near, path

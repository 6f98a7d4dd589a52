"""Certificates that the first release wrote. The files in format_1/ must never be regenerated."""

from pathlib import Path

import pytest

from iclbound import Certificate, verify
from iclbound.certificate import METHODS
from iclbound.certificates import certified_losses
from iclbound.verification import consistency

FOLDER = Path(__file__).with_name("format_1")
STORED = {path.stem: path.read_text() for path in sorted(FOLDER.glob("*.json"))}


def data_of(certificate):
    return [] if certificate.method == "posterior" else [FOLDER / f"{certificate.values}.csv"]


def test_every_method_is_stored():
    assert {Certificate.from_json(text).method for text in STORED.values()} == set(METHODS)


@pytest.mark.parametrize("name", STORED)
def test_it_opens_whole_and_fits_its_data(name):
    certificate = Certificate.from_json(STORED[name])
    assert certificate.to_json() + "\n" == STORED[name]
    data = data_of(certificate)
    losses = certified_losses(certificate, *data) if data else None
    assert list(consistency.faults(certificate, losses)) == []


@pytest.mark.parametrize("name", ["betting_holdout", "mixture"])
def test_it_verifies(name):
    certificate = Certificate.from_json(STORED[name])
    assert verify(FOLDER / f"{name}.json", *data_of(certificate)).failure is None

"""`compare --baseline` takes a file in each way that people write one."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from iclbound.cli import main


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, right in [("old", 10), ("new", 30)]:
        rows = "".join(f"q{i},{int(i < right)}\n" for i in range(40))
        Path(f"{name}.csv").write_text("id,correct\n" + rows)


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", *arguments, "--values", "correct", "--json"])


@pytest.mark.parametrize("files", [["new.csv"], ["old.csv", "new.csv"], ["new.csv", "./old.csv"]])
def test_the_file_need_not_be_listed_or_spelled_alike(files):
    result = compare(*files, "--baseline", "old.csv", "--report", "report.md")
    certificate = json.loads(result.stdout)
    assert (certificate["baseline"], certificate["empirical"]) == ("old", -0.5)
    assert "old.csv" in Path("report.md").read_text().partition("iclbound verify")[2]


def test_a_candidate_wins_over_a_file_of_its_name():
    Path("both.csv").write_text("id,old.csv,new.csv\n" + "".join(f"q{i},1,1\n" for i in range(40)))
    certificate = json.loads(compare("both.csv", "--baseline", "old.csv").stdout)
    assert (certificate["baseline"], certificate["empirical"]) == ("old.csv", 0)

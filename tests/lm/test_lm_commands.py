import csv
import json
import subprocess
import sys

import pytest
import transformers
from click.testing import CliRunner

from iclbound import lm
from iclbound._support.files import write_csv
from iclbound.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def files(task, tmp_path):
    for part in ("pool", "test"):
        rows = [list(row.values()) for row in getattr(task, part)]
        write_csv(tmp_path / f"{part}.csv", ["text", "label"], rows)
    return ["--task", "sst2", "--pool", tmp_path / "pool.csv", "--test", tmp_path / "test.csv"]


def test_distilgpt2_is_measured_and_certify_agrees(files, tmp_path):
    out = tmp_path / "run"
    command = ["measure", "--model", "distilbert/distilgpt2", *files, "--k", "0,2", "--draws", 2]
    text = run(*command, "--out", out, "--target-risk", 0.01, "--permutations", 2)
    assert text.exit_code == 0, text.output
    for phrase in ("97.5% confidence", "none for the best prompt", "refuted", "Theorem 6"):
        assert phrase in text.stdout
    assert "Scored 5 of 5" in text.stderr
    measured = json.loads((out / "measurement.json").read_text())
    assert 0 < measured["ambiguity"]["value"] < 0.6932
    certified = run("certify", out / "errors.csv", "--values", "errors", "--delta", 0.025, "--json")
    for key in ("upper", "best", "n", "tried", "data_sha256"):
        assert json.loads(certified.stdout)[key] == measured["certificate"][key]


def test_json_is_all_that_goes_to_stdout(tiny_folder, files, tmp_path):
    out = tmp_path / "run"
    result = run("measure", "--model", tiny_folder, *files, "--k", 0, "--out", out, "--json")
    assert json.loads(result.stdout) == json.loads((out / "measurement.json").read_text())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--k", "1;2"], "not a list of numbers"),
        (["--k", "20"], "the largest k that fits is"),
        (["--k", "20", "--k", "1"], "the largest k that fits is"),
        (["--task", "agnews"], "has one --task, not 2"),
        (["--pool", "other.csv"], "has one --pool, not 2"),
        (["--k", "0", "--fresh"], "fresh applies only with a k of 1"),
        (["--k", "0", "--draws", "3"], "--draws applies only"),
        (["--chat"], "no chat template"),
    ],
)
def test_bad_input_exits_2_with_its_cause(tiny_folder, files, tmp_path, options, message):
    result = run("measure", "--model", tiny_folder, *files, "--out", tmp_path / "run", *options)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--task", "sst3"], "sst2, agnews, snli"),
        (["--task", "sst2", "--pool", "absent.csv"], "absent.csv"),
    ],
)
def test_a_missing_task_or_file_is_named(tiny_folder, tmp_path, options, message):
    result = run("measure", "--model", tiny_folder, "--out", tmp_path / "run", *options)
    assert result.exit_code == 2 and message in result.stderr


def test_without_the_extra_the_command_says_what_to_install(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from iclbound.cli import main; main()"
    for arguments in (["measure", "--model", "m", "--task", "sst2"], ["reproduce", "gpt2"]):
        command = [sys.executable, "-c", script, *arguments, "--out", tmp_path]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 2
        assert "pip install" in result.stderr and '"transformers>=' in result.stderr


def test_reproduce_sets_measured_beside_printed(tokenizer, tmp_path):
    config = transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    for name, words in (("sst2", 1), ("agnews", 50), ("snli", 1)):
        for part, count in (("pool", 24), ("test", 4)):
            rows = [[f"{part} {i}" + " word" * words, "so", i % 2] for i in range(count)]
            write_csv(tmp_path / f"{name}_{part}.csv", ["text", "text2", "label"], rows)
    out = tmp_path / "report"
    options = ["--model", tmp_path / "model", "--data", tmp_path, "--draws", 2, "--out", out]
    result = run("reproduce", "gpt2", *options)
    assert result.exit_code == 0, result.output
    sst2 = lm.load(out / "gpt2" / "sst2")
    assert f"{sst2.at(24).risk.value:.3f} (0.518)" in result.stdout
    with (out / "gpt2_table7.csv").open() as file:
        assert float(next(csv.DictReader(file))["A"]) == sst2.ambiguity.value
    assert sst2.settings.max_tokens is None
    assert "AG News: Texts were cut to 32 tokens" in (out / "gpt2.html").read_text()

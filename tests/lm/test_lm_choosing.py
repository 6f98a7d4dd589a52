"""A file of prompts: how it is read, how replies are scored, and a race on a local model."""

import json
import re

import pytest
from click.testing import CliRunner

from iclbound.cli import main
from iclbound.lm import Example, read_examples, responders
from iclbound.lm.answers import Reply, Scoring
from iclbound.lm.generating import continue_texts
from iclbound.lm.prompt_file import read_prompt_file

LABELS = 'labels = ["Negative", "Positive"]\n'
PROMPTS = '[prompts.plain]\ntemplate = "Review: {text}\\nSentiment:"\n'


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "prompts.toml").write_text(text, encoding=encoding)
        return read_prompt_file(tmp_path / "prompts.toml")

    return run


@pytest.mark.parametrize(
    ("rule", "answer", "right", "wrong"),
    [
        ("label", "good", ["Good.", "**good** enough?"], ["good enough", "goods", "not good", ""]),
        ("exact", "St. John's", [" st.  john’s.\n"], ["St. John", "It is St. John's"]),
        ("contains", "4", ["It is 4.", "(4)"], ["42", "4.5", "1.4", ""]),
        ("contains", "东京", ["答案是东京。"], ["京都"]),
        ("pattern", "B", ["Answer: A. No, answer: (b)"], ["B", "Answer: B. No, answer: A"]),
        ("number", "1250", ["2 x 625 = $1,250.00.", "1.25E3", "1000-1250"], ["1250 or 3", "-1250"]),
        ("number", "-0.5", ["x = −.5", "-1/2"], ["0.5", "none", "1/0", "9" * 5000]),
    ],
)
def test_replies_are_scored(rule, answer, right, wrong):
    pattern = re.compile(r"answer: \(?(\w)", re.IGNORECASE) if rule == "pattern" else None
    scoring = Scoring(rule, ("good", "good enough"), pattern)
    scored = [scoring.is_correct(Reply(text), answer) for text in right + wrong]
    assert scored == [True] * len(right) + [False] * len(wrong)
    assert scoring.is_correct(Reply(right[0], True), answer) == (rule in ("label", "contains"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PROMPTS, "give labels, or scoring"),
        (LABELS, "'prompts' is missing"),
        (LABELS + "prompts = []", "as a table"),
        (PROMPTS + LABELS, "move it to the top"),
        (LABELS + PROMPTS + "shots = 3", "prompt 'plain': unknown key 'shots'"),
        (LABELS + '[prompts]\na = "{text} {Label}?"', "shows the answer"),
        (LABELS + "[prompts]\na = 3", "must be text"),
        (LABELS + PROMPTS + 'demonstrations = [{ text = "a", label = "So-so" }]', "not one of"),
        ('scoring = "pattern"\n' + PROMPTS, "need each other"),
        ('scoring = "pattern"\npattern = "("\n' + PROMPTS, "not a regular expression"),
        ('scoring = "pattern"\npattern = "(a)(b)"\n' + PROMPTS, "one group"),
        (LABELS + "max_tokens = 0\n" + PROMPTS, "max_tokens is 0"),
        (LABELS + "request = { stream = true }\n" + PROMPTS, "without model"),
        ("labels = [", "not UTF-8 TOML"),
        pytest.param(" " * (17 << 20), "more than 16 MiB", id="large"),
    ],
)
def test_a_faulty_file_is_refused_by_name(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_copies_and_demonstrations_are_no_evidence(read, tmp_path):
    (tmp_path / "shots.csv").write_text("text,label\nA  Joy,1\n")
    file = read(LABELS + PROMPTS + 'demonstrations = "shots.csv"', "utf-8-sig")
    data = [{"text": text, "label": "positive"} for text in ("a joy", "fun", "Fun", "fine")]
    with pytest.raises(ValueError, match="--repeats"):
        file.test_items(data, None)
    items, notes = file.test_items(data, "drop")
    assert [item.texts["text"] for item in items] == ["fun", "fine"] and len(notes) == 2
    written = file.prompts["plain"].text(items[0])
    assert written == "Review: A  Joy\nSentiment: Positive\n\nReview: fun\nSentiment:"


@pytest.mark.parametrize("answer", ["", "1,5", "about 3"])
def test_an_answer_that_is_no_number_is_refused(read, answer):
    with pytest.raises(ValueError, match="example 1: .*the answer"):
        read('scoring = "number"\n' + PROMPTS).test_items([{"text": "a", "label": answer}], None)


def test_a_local_model_picks_the_labels_that_measure_does(read, task, tiny):
    file = read(LABELS + PROMPTS + 'demonstrations = [{ text = "dull", label = 0 }]')
    replies, items = (
        responders.local(file, tiny, False).replies,
        file.test_items(task.test, None)[0],
    )
    picked = [reply.text for reply in replies(file.prompts["plain"], items)]
    examples = read_examples(task, "test")
    scores = tiny.score(task, [Example(("dull",), 0)], examples)
    assert picked == [task.labels[label] for label in scores.argmax(axis=1)]


def test_a_local_reply_ends_at_the_separator_or_is_cut_off(distilgpt2):
    texts = ["a: 1\nb: 2\na: 1\nb: 2\na: "]
    assert continue_texts(distilgpt2, texts, 6, "\n") == [Reply("1")]
    assert continue_texts(distilgpt2, texts, 2, "never") == [Reply("1", truncated=True)]
    with pytest.raises(ValueError, match="do not fit"):
        continue_texts(distilgpt2, texts, 2000, "\n\n")


def test_a_reply_does_not_depend_on_its_batch(distilgpt2):
    texts = ["a: 1\nb: 2\na: 1\nb: 2\na: ", "Once upon a", "One, two, three, four,"]
    alone = [continue_texts(distilgpt2, [text], 4, "\n")[0] for text in texts]
    assert continue_texts(distilgpt2, texts, 4, "\n") == alone
    assert {reply.truncated for reply in alone} == {False, True}


@pytest.mark.parametrize("scoring", [LABELS, 'scoring = "contains"\nmax_tokens = 2\n'])
def test_the_command_on_a_local_model(read, task, tiny_folder, tmp_path, scoring):
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, task.test[:10])))
    read(f'{scoring}test = "test.jsonl"\n{PROMPTS}[prompts.bare]\ntemplate = "{{text}}:"')
    words = ["choose", tmp_path / "prompts.toml", "--model", tiny_folder, "--out", tmp_path / "run"]
    result = CliRunner().invoke(main, [*map(str, words), "--json"])
    assert result.exit_code == 0, result.output
    found = json.loads(result.stdout)
    replies = list(map(json.loads, (tmp_path / "run/replies.jsonl").read_text().splitlines()))
    assert len(replies) == found["calls"]
    assert sum(r["correct"] for r in replies if r["prompt"] == found["best"]) == sum(
        found["results"]
    )
    assert "{text}" in (tmp_path / "run/best_prompt.txt").read_text()

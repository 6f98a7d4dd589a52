import contextlib
import json

import datasets
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iclbound.lm.data import read_examples
from iclbound.lm.tasks import Example, HubData, Task, load_task

HEAD = 'template = "Q: {text}\\nA:"\nlabels = ["no", "yes"]\n'
EXPECTED = [Example(("fine, café",), 1), Example(("bad",), 0)]


def test_a_task_file_finds_its_data_beside_it(tmp_path):
    (tmp_path / "pool.csv").write_text('Text,label\n"fine, café",Yes\nbad,no\n', "utf-8")
    rows = [{"text": "fine, café", "label": 1}, {"text": "bad", "label": "0.00e+00"}]
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    path = tmp_path / "mine.toml"
    path.write_text(HEAD + 'pool = "pool.csv"\ntest = "test.jsonl"\n', "utf-8-sig", newline="\r\n")
    task = load_task(path)
    assert task.name == "mine"
    assert read_examples(task, "pool") == read_examples(task, "test") == EXPECTED
    assert read_examples(load_task(task, pool=pd.DataFrame(rows)), "pool") == EXPECTED


def test_a_hugging_face_data_set_is_read_by_its_own_columns(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)
    (tmp_path / "set").mkdir()
    frame = pd.DataFrame({"sentence": ["fine, café", "?", "bad"], "label": [1, -1, 0]})
    frame.to_parquet(tmp_path / "set" / "train.parquet")
    data = HubData(str(tmp_path / "set"), "train", columns={"text": "sentence"}, unlabelled=-1)
    task = Task("{text}:", ("no", "yes"), data, HubData(data.dataset, "absent"))
    assert read_examples(task, "pool") == EXPECTED
    with pytest.raises(ValueError, match="--test takes a local file"):
        read_examples(task, "test")


@pytest.fixture
def hub(monkeypatch):
    """Serve columns as the data set of any name, with its labels numbered as `names`."""

    def serve(names, **columns):
        data = datasets.Dataset.from_dict(columns)
        data = data.cast_column("label", datasets.ClassLabel(names=names))
        monkeypatch.setattr("datasets.load_dataset", lambda *_, split: data)

    return serve


def test_a_data_sets_own_label_names_come_before_positions(hub):
    hub(["ham", "spam"], text=["hello", "buy"], label=[0, 1])
    task = Task("{text}:", ("Spam", "Ham"), HubData("mail", "train"))
    assert [task.labels[e.label] for e in read_examples(task, "pool")] == ["Ham", "Spam"]


def test_the_built_in_tasks_read_their_data_sets_columns_and_classes(hub):
    def labels(name):
        task = load_task(name)
        return [task.labels[example.label] for example in read_examples(task, "pool")]

    hub(["negative", "positive"], idx=[0, 1], sentence=["a", "b"], label=[0, 1])
    assert labels("sst2") == ["Negative", "Positive"]
    hub(["World", "Sports", "Business", "Sci/Tech"], text=["a", "b"], label=[3, 1])
    assert labels("agnews") == ["Technology", "Sports"]
    pairs = {"premise": list("aaabb"), "hypothesis": list("vwxyz"), "label": [0, 1, 2, -1, 2]}
    hub(["entailment", "neutral", "contradiction"], **pairs)
    assert labels("snli") == ["Yes", "Maybe", "No", "No"]
    # Hypotheses written for one premise are not independent test examples.
    assert [e.texts[0] for e in read_examples(load_task("snli"), "test")] == ["a", "b"]


def test_a_1_is_not_taken_to_mean_no():
    rows = [{"text": "a", "label": 1}]
    with pytest.raises(ValueError, match="label_values"):
        read_examples(Task("{text}:", ("Yes", "No"), rows), "pool")
    stated = Task("{text}:", ("Yes", "No"), rows, label_values=(1, 0))
    assert read_examples(stated, "pool")[0].label == 0


def test_numbers_as_labels_are_never_positions():
    stars = Task("{text}:", ("1", "2", "3"), [{"text": "a", "label": 1}, {"text": "b", "label": 0}])
    with pytest.raises(ValueError, match="pool example 2: the label '0'"):
        read_examples(stars, "pool")
    coded = Task("{text}:", ("no", "yes"), [{"text": "a", "label": 1.0}], label_values=(1, 2))
    assert read_examples(coded, "pool")[0].label == 0


def test_typography_does_not_make_a_new_example():
    typeset = Example(("It\u2019s a\xa0cafe\u0301",), 0)
    assert typeset.content == Example(("it's a café",), 1).content
    assert typeset.content != Example(("it's a cafe",), 0).content


def test_one_field_may_be_empty_but_not_in_every_example():
    rows = [{"a": "x", "b": "", "label": 0}, {"a": "y", "b": "z", "label": 0}]
    assert len(read_examples(Task("{a} {b}:", ("no", "yes"), rows), "pool")) == 2
    with pytest.raises(ValueError, match="'b' is empty in every example"):
        read_examples(Task("{a} {b}:", ("no", "yes"), rows[:1]), "pool")


def test_braces_in_texts_and_templates_stay_text():
    task = Task('{{"q": "{text}"}} ->', ("a", "b"))
    assert task.question(Example(("{label} {0}",), 0)) == '{"q": "{label} {0}"} ->'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('labels = ["a", "b"]', "'template' is missing"),
        (HEAD + "lables = 1", "unknown key 'lables'"),
        (HEAD + "pool = 3", "pool must be a file name"),
        (HEAD + 'pool = { dataset = "x" }', "'split' is missing"),
        (HEAD + 'pool = { dataset = "x", split = 1 }', "must be text"),
        (HEAD + "label_values = [1, 1]", "a different value for each"),
        ('template = "{text}"\nlabels = "ab"', "list of words"),
        ('template = "{text}"\nlabels = ["a", " a"]', "different words"),
        ('template = "{label}: {text}"\nlabels = ["a", "b"]', "shows the answer"),
        ('template = "none"\nlabels = ["a", "b"]', "needs a field"),
        ('template = "{text"\nlabels = ["a", "b"]', "literal brace"),
        ("template = ", "TOML"),
    ],
)
def test_a_bad_task_file_names_its_fault(tmp_path, content, message):
    (tmp_path / "task.toml").write_text(content)
    with pytest.raises(ValueError, match=message):
        load_task(tmp_path / "task.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sentence,label\na,no\n", "no column 'text'"),
        ("text,label\na,no\nb,maybe\n", "line 3: the label 'maybe'"),
        ("text,label\na,no\n,yes\n", "line 3: the column 'text' is empty"),
    ],
)
def test_bad_examples_name_their_place(tmp_path, content, message):
    (tmp_path / "pool.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        read_examples(Task("{text}:", ("no", "yes"), tmp_path / "pool.csv"), "pool")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["{", "}", "{text}", "{label}", "{0}", ".", "!r", ":", " ", "a"])))
def test_any_template_is_refused_or_shows_the_text_and_ends_with_the_label(pieces):
    task = None
    with contextlib.suppress(ValueError):
        task = Task("".join(pieces), ("NO", "YES"))
    if task is not None:
        written = task.demonstration(Example(("TEXT",) * len(task.fields), 1))
        assert "TEXT" in written
        assert written.index("YES") == len(written) - 3

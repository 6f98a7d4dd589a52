"""Logs from Inspect: some from a real run, and some written here in its JSON format."""

import json
import zipfile

import pytest

from iclbound import certify
from iclbound.readers import logs, read_table
from iclbound.readers.logs import inspect_files


def column(table):
    return table.filled("correct")[:, 0].tolist()


@pytest.fixture(scope="module")
def inspect_log(tmp_path_factory):
    """A real run of three samples for two epochs: one right, one wrong and one that crashes."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, get_model
    from inspect_ai.scorer import Score, match, mean, scorer
    from inspect_ai.solver import solver

    @solver
    def echo():
        async def solve(state, generate):
            if state.input_text == "crash":
                raise RuntimeError("the solver failed")
            state.output = ModelOutput.from_content("mockllm/model", state.input_text)
            return state

        return solve

    @scorer(metrics={"grade": [mean()], "toxicity": [mean()]})
    def judge():
        async def score(state, target):
            answer = ModelOutput.from_content("mockllm/model", "fine")
            await get_model("mockllm/model", custom_outputs=[answer], memoize=False).generate("?")
            return Score(value={"grade": "P" if state.epoch == 1 else "C", "toxicity": 0.25})

        return score

    folder = tmp_path_factory.mktemp("inspect")
    samples = [Sample(input=text, target="yes") for text in ("yes", "no", "crash")]
    task = Task(samples, solver=echo(), scorer=[match(), judge()], epochs=2, fail_on_error=False)
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
            patch.setenv(variable, str(folder))
        return eval(task, model="mockllm/model", log_dir=str(folder), display="none")[0]


def saved(log, path, **changes):
    from inspect_ai.log import write_eval_log

    write_eval_log(log.model_copy(update={"samples": list(log.samples)} | changes), str(path))
    return path


@pytest.mark.parametrize("suffix", ["eval", "json"])
def test_counts_errors_as_failures(inspect_log, tmp_path, suffix):
    path = saved(inspect_log, tmp_path / f"log.{suffix}")
    with pytest.raises(ValueError, match="'match', 'judge,grade', 'judge,toxicity'"):
        read_table(path)
    table = read_table(path, metric="match")
    assert (table.values, table.failures_filled) == ("correct", 2)
    assert (table.ids, column(table)) == (tuple("112233"), [1, 1, 0, 0, 0, 0])
    graded = read_table(path, metric="grade")
    assert (graded.values, column(graded)) == ("scores", [0.5, 1, 0.5, 1, 0, 0])
    assert (table.judged, graded.judged, table.incomplete) == (False, True, ("mockllm/model",))
    numeric = read_table(path, metric="judge,toxicity", scale=(0, 1))
    assert (numeric.values, numeric.filled("losses")[:, 0].tolist()) == (None, [0.25] * 4 + [1, 1])


def test_samples_that_never_finished_are_failures(inspect_log, tmp_path):
    finished = [sample for sample in inspect_log.samples if sample.id == 1]
    path = saved(inspect_log, tmp_path / "cut.eval", samples=finished, status="cancelled")
    table = read_table(path, metric="match")
    assert (sum(column(table)) / 6, table.failures_filled) == (1 / 3, 4)
    assert "cancelled" in table.assumptions[0]
    retried = read_table(path, inspect_log.location, metric="match")
    assert (retried.cells.shape, "was retried" in " ".join(retried.notes)) == ((6, 1), True)


@pytest.mark.parametrize("suffix", ["eval", "json"])
def test_invalidated_samples_are_failures(inspect_log, tmp_path, suffix):
    from inspect_ai.log import ProvenanceData, invalidate_samples

    log = inspect_log.model_copy(update={"samples": list(inspect_log.samples)})
    log = invalidate_samples(log, [log.samples[0].uuid], ProvenanceData(author="a test"))
    table = read_table(saved(log, tmp_path / f"log.{suffix}"), metric="match")
    assert (column(table), table.failures_filled) == ([0, 1, 0, 0, 0, 0], 3)


def test_formats_agree_on_a_long_target(inspect_log, tmp_path):
    samples = [sample.model_copy(update={"target": "y" * 9000}) for sample in inspect_log.samples]
    paths = [saved(inspect_log, tmp_path / name, samples=samples) for name in ("a.eval", "b.json")]
    assert read_table(*paths, metric="match").filled("correct").sum(axis=0).tolist() == [2, 2]


def test_without_scores_is_refused(inspect_log, tmp_path):
    unscored = [sample.model_copy(update={"scores": {}}) for sample in inspect_log.samples]
    with pytest.raises(ValueError, match="no scored samples"):
        read_table(saved(inspect_log, tmp_path / "log.eval", samples=unscored))


def test_an_eval_log_is_read_as_its_file_is(inspect_log):
    from inspect_ai.log import read_eval_log

    def only_match(log, model):
        samples = [
            s.model_copy(update={"scores": {"match": s.scores["match"]} if s.scores else {}})
            for s in log.samples
        ]
        spec = log.eval.model_copy(update={"model": model})
        return log.model_copy(update={"samples": samples, "eval": spec})

    both = [only_match(inspect_log, model) for model in "ab"]
    expected = certify(read_table(inspect_log.location, metric="match"))
    assert certify(both[0]).data_sha256 == expected.data_sha256
    assert [candidate.name for candidate in certify(both).candidates] == ["a", "b"]
    with pytest.raises(ValueError, match="only a header"):
        certify(read_eval_log(inspect_log.location, header_only=True))


def test_long_metadata_is_not_taken_from_the_summaries(inspect_log, tmp_path):
    samples = [
        sample.model_copy(update={"metadata": {"passage": "word " * 400 + str(sample.id)}})
        for sample in inspect_log.samples
    ]
    path = saved(inspect_log, tmp_path / "log.eval", samples=samples)
    assert len(set(read_table(path, metric="match", id="passage").ids)) == 3


def log(grades, task="quiz", scorer="match", options=None, reducers=None, stops=(), **spec):
    """A log with a word of grades for each sample and a letter for each epoch; "-" never ran."""
    samples = [
        {
            "id": id,
            "epoch": epoch,
            "input": f"{task} {id}",
            "target": "",
            "metadata": {"passage": id // 2, "parity": id % 2},
            "scores": {scorer: {"value": grade}},
        }
        for id, word in enumerate(grades.split())
        for epoch, grade in enumerate(word, start=1)
        if grade != "-"
    ]
    spec = {
        "task": task,
        "model": "small",
        "dataset": {"sample_ids": list(range(len(grades.split())))},
        "config": {"epochs": len(grades.split()[0]), "epochs_reducer": reducers},
        "scorers": [{"name": scorer, "metrics": [{"name": "stderr", "options": options}]}],
        **spec,
    }
    stopped = {"early_stops": [{"id": id, "epoch": epoch} for id, epoch in stops]}
    results = {"early_stopping": stopped}
    return json.dumps({"status": "success", "eval": spec, "samples": samples, "results": results})


def test_declared_clusters_are_the_examples(save):
    path = save(log("I I C C C", options={"cluster": "passage"}), "log.json")
    table = read_table(path)
    assert (table.ids, table.clusters, certify(path).n) == (tuple("00112"), True, 3)
    assert certify(path, ids="id").n == 5
    by_another_scorer = path.read_text().replace('"name": "match"', '"name": "other"')
    assert read_table(save(by_another_scorer, "log.json")).ids == table.ids


def test_epochs_are_reduced_before_clusters_are_formed(save):
    text = log("CC CI IC CC", options={"cluster": "passage"}, reducers=["at_least_2"])
    table = read_table(path := save(text, "log.json"))
    assert (table.ids, column(table)) == (tuple("0011"), [1, 0, 0, 1])
    assert table.reading["reduce"] == "at_least_2"
    assert column(read_table(path, reduce="pass@2")) == [1, 1, 1, 1]
    assert len(read_table(path, reduce="mean").cells) == 8


@pytest.mark.parametrize("reducers", [["mean", "max"], ["my_own"]])
def test_a_reducer_that_is_not_clear_is_asked_for(save, reducers):
    path = save(log("CI CC", reducers=reducers), "log.json")
    with pytest.raises(ValueError, match="choose with --reduce"):
        read_table(path)
    assert column(read_table(path, reduce="min")) == [0, 1]


def test_after_early_stopping_only_first_epochs_are_unbiased(save):
    path = save(log("C- IC", stops=[(0, 2)]), "log.json")
    assert (column(read_table(path)), read_table(path).failures_filled) == ([1, 0], 0)
    for text in (log("C- IC", stops=[(0, 2)], reducers=["max"]), log("- C", stops=[(0, 1)])):
        with pytest.raises(ValueError, match="stopped early"):
            read_table(save(text, "refused.json"))
    assert column(read_table(path, missing="fail")) == [1, 0, 0, 1]


def test_a_graders_c_may_be_the_bad_outcome(save):
    path = save(log("C I I I", scorer="attack"), "log.json")
    assert certify(path, values="errors").upper == certify([1, 0, 0, 0], values="errors").upper
    assert certify(path).values == "scores"


def test_a_log_without_samples_says_so(save):
    with pytest.raises(ValueError, match="samples were not logged"):
        read_table(save(log("-", config={"log_samples": False}), "log.json"))


def test_samples_that_share_an_id_are_refused(save):
    document = json.loads(log("I C"))
    document["samples"][1]["id"] = 0
    with pytest.raises(ValueError, match="two samples with one id"):
        read_table(save(json.dumps(document), "log.json"))


def test_a_plan_of_endless_epochs_is_refused(save):
    with pytest.raises(ValueError, match="the limit is 1,000,000"):
        read_table(save(log("C", config={"epochs": 10**9}), "log.json"))


def test_two_kinds_of_cluster_need_a_choice(save):
    metrics = [{"name": "stderr", "options": {"cluster": name}} for name in ("passage", "parity")]
    path = save(log("I I C C C", metrics=metrics), "log.json")
    with pytest.raises(ValueError, match="several kinds of cluster"):
        read_table(path)
    assert read_table(path, id="parity").ids == tuple("01010")


def archive(path, method=zipfile.ZIP_DEFLATED):
    header = json.loads(log("I C C"))
    with zipfile.ZipFile(path, "w", method) as file:
        for sample in header.pop("samples"):
            file.writestr(f"samples/{sample['id']}.json", json.dumps(sample))
        file.writestr("header.json", json.dumps(header))
    return path


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (inspect_files, "MAX_MEMBER_BYTES"),
        (inspect_files, "MAX_UNPACKED_BYTES"),
        (logs, "MAX_FOLDER_ENTRIES"),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit):
    archive(tmp_path / "log.eval")
    assert column(read_table(tmp_path)) == [0, 1, 1]
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(ValueError, match="the limit"):
        read_table(tmp_path)


def test_an_archive_that_inspect_did_not_write_is_refused(tmp_path):
    path = archive(tmp_path / "log.eval", zipfile.ZIP_BZIP2)
    with pytest.raises(ValueError, match="a method that Inspect does not use"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ValueError, match="cannot be read as an Inspect log"):
        read_table(path)


def test_two_tasks_are_subtasks_unless_they_ask_the_same(save, tmp_path):
    save(log("C I", task="sums"), "1.json")
    save(log("I I C", task="capitals"), "2.json")
    table = read_table(tmp_path)
    assert (table.names, table.subtasks) == (("small",), ("sums",) * 2 + ("capitals",) * 3)
    assert len(set(table.ids)) == 5
    save(log("C C", task="sums").replace('"task": "sums"', '"task": "sums_cot"'), "2.json")
    assert read_table(tmp_path).names == ("sums", "sums_cot")


def test_groups_are_subtasks_where_the_task_averages_them(save):
    groups = {"group_key": "parity", "all": "groups"}
    table = read_table(save(log("C I C", options=groups), "log.json"))
    assert (table.subtasks, table.average, column(table)) == (tuple("001"), "macro", [1, 1, 0])
    pooled = save(log("C I C", options=groups | {"all": "samples"}), "log.json")
    assert read_table(pooled).subtasks is None
    assert read_table(pooled, by="passage").subtasks == tuple("001")
    crossed = save(log("C I C", options=groups | {"cluster": "passage"}), "log.json")
    with pytest.raises(ValueError, match="not independent"):
        read_table(crossed)
    assert read_table(crossed, by="task").subtasks is None


def test_candidates_are_named_by_what_differs(save, tmp_path):
    for number, (model, shots) in enumerate([("a", 0), ("a", 5), ("b", 5)]):
        text = log("C I", model=model, task_args={"shots": shots, "style": "plain"})
        save(text, f"2025-01-0{number + 1}T00_quiz.json")
    assert read_table(tmp_path).names == ("a, shots=0", "a, shots=5", "b, shots=5")
    assert len(read_table(tmp_path, ignore="a").ignored) == 2
    assert read_table(tmp_path, by="shots", ignore="b").subtasks == tuple("0055")


def test_the_tasks_headline_chooses_among_scorers(save):
    document = json.loads(log("C I", headline_metric={"scorer": "model_graded_qa"}))
    for sample in document["samples"]:
        sample["scores"]["model_graded_qa"] = {"value": "P"}
    table = read_table(save(json.dumps(document), "log.json"))
    assert (column(table), table.judged) == ([0.5, 0.5], True)

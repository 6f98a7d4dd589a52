"""Logs from lm-evaluation-harness, promptfoo and Inspect."""

import json

import pytest

from iclbound.readers import read_table

DATE = "2025-01-02T03-04-05.678901"


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def sample(doc, filter="none", **metrics):
    return {
        "doc_id": doc,
        "doc": {"question": "a line separator \u2028 is not a line end"},
        "resps": [["4"]],
        "filter": filter,
        "metrics": list(metrics),
        "doc_hash": f"hash {doc}",
        **metrics,
    }


def lm_eval_run(save, samples, model="small", evaluated=2, higher=True):
    summary = {
        "results": {},
        "configs": {},
        "n-shot": {"sums": 5},
        "model_name": model,
        "higher_is_better": {"sums": {"acc": higher, "bleu": higher}},
        "n-samples": {"sums": {"original": 50, "effective": evaluated}},
    }
    save(json.dumps(summary), f"{model}/results_{DATE}.json")
    return save(lines(samples), f"{model}/samples_sums_{DATE}.jsonl")


def test_lm_eval_filters_are_choices_not_examples(save):
    samples = [sample(doc, "strict", exact_match=0.0) for doc in range(2)]
    samples += [sample(doc, "flexible", exact_match=float(doc)) for doc in range(2)]
    path = save(lines(samples), "samples.jsonl")
    with pytest.raises(ValueError, match="'exact_match,strict', 'exact_match,flexible'"):
        read_table(path)
    for metric in ("exact_match,flexible", "flexible"):
        table = read_table(path, metric=metric)
        assert (table.cells.tolist(), table.values) == ([[0], [1]], None)
    unnamed = [{key: value for key, value in row.items() if key != "filter"} for row in samples]
    with pytest.raises(ValueError, match="without naming its filter"):
        read_table(save(lines(unnamed), "old.jsonl"))


def test_lm_eval_writes_numpy_scalars_as_text(save):
    samples = [sample(doc, acc=text) for doc, text in enumerate(["True", "0.25", "1e-05"])]
    assert read_table(save(lines(samples), "s.jsonl")).cells.tolist() == [[1], [0.25], [1e-5]]


def test_lm_eval_pairs_are_not_scores(save):
    path = save(lines([sample(0, acc=1, f1=[1, 1]), sample(1, acc=0, f1=[1, 0])]), "s.jsonl")
    assert read_table(path).cells.tolist() == [[1], [0]]
    with pytest.raises(ValueError, match="not one number for each example"):
        read_table(path, metric="f1")


@pytest.mark.parametrize(
    ("metric", "higher", "values"),
    [("acc", True, "correct"), ("bleu", True, "scores"), ("bleu", False, "losses")],
)
def test_lm_eval_kind_comes_from_the_results_file(save, metric, higher, values):
    samples = [sample(0, **{metric: 1.0}), sample(1, **{metric: None})]
    table = read_table(lm_eval_run(save, samples, higher=higher))
    assert (table.names, table.values, table.failures_filled) == (("small",), values, 1)
    assert table.cells.tolist() == [[1], [0 if higher else 1]]
    assert "2 of its data set's 50" in table.assumptions[0]


def test_lm_eval_runs_join_on_checked_documents(save):
    small = lm_eval_run(save, [sample(0, acc=1), sample(1, acc=0)])
    large = lm_eval_run(save, [sample(1, acc=1), sample(0, acc=0)], "large")
    table = read_table(small, large)
    assert (table.names, table.cells.tolist()) == (("small", "large"), [[1, 0], [0, 1]])
    other = lm_eval_run(save, [sample(0, acc=1), sample(1, acc=0) | {"doc_hash": "?"}], "other")
    with pytest.raises(ValueError, match="example '1' is not the same"):
        read_table(small, other)


def test_lm_eval_refusals(save):
    path = lm_eval_run(save, [sample(0, acc=1)])
    with pytest.raises(ValueError, match="says that 2 were run"):
        read_table(path)
    with pytest.raises(ValueError, match="holds only averages"):
        read_table(path.with_name(f"results_{DATE}.json"))
    with pytest.raises(ValueError, match=r"is -3\.5 for example '0'"):
        read_table(save(lines([sample(0, perplexity=-3.5)]), "s.jsonl"))


def result(test, text, success, prompt=0, **more):
    return {
        "testIdx": test,
        "promptIdx": prompt,
        "prompt": {"label": f"prompt {prompt}"},
        "provider": {"id": "echo", "label": ""},
        "vars": {"text": text, "__evalStepId": test},
        "testCase": {"assert": [{"type": "equals"}]},
        "success": success,
        "score": 0.5,
        "failureReason": 0 if success else 1,
        **more,
    }


@pytest.mark.parametrize("whole", [False, True])
def test_promptfoo_repeats_are_one_example(save, whole):
    results = [result(test, "ab"[test // 2], test != 1, error="failed") for test in range(4)]
    results += [result(test, "ab"[test // 2], True, prompt=1) for test in range(2)]
    results.append(result(3, "b", True, prompt=1, testCase={}))
    results.append(result(2, "b", False, prompt=1, failureReason=2))
    document = json.dumps({"results": {"results": results, "stats": {}}})
    table = read_table(save(document if whole else lines(reversed(results)), "out.json"))
    assert (table.names, table.values) == (("prompt 0", "prompt 1"), "correct")
    assert table.cells.tolist() == [[1, 1], [0, 1], [1, 0], [1, 0]]
    assert (len(set(table.ids)), table.failures_filled) == (2, 2)


def test_promptfoo_prefers_its_own_groups(save):
    results = [result(test, "same", True, repeatGroupId=f"g{test // 2}") for test in range(4)]
    assert read_table(save(lines(results), "out.jsonl")).ids == ("g0", "g0", "g1", "g1")


def test_promptfoo_passes_count_only_after_a_comparison(save):
    assertion = {"type": "select-best", "value": "the shortest"}
    early = result(0, "a", True, testCase={"assert": [assertion]})
    with pytest.raises(ValueError, match="before its select-best assertion"):
        read_table(save(lines([early]), "out.jsonl"))
    late = early | {"gradingResult": {"componentResults": [{"pass": True, "assertion": assertion}]}}
    assert read_table(save(lines([late]), "out.jsonl")).cells.tolist() == [[1]]


def test_promptfoo_outputs_that_were_cut_within_an_emoji(save):
    results = [result(test, "abc"[test], test > 0, response="\ud83d" * test) for test in range(3)]
    path = save("\n".join(map(json.dumps, results)), "out.jsonl")
    assert read_table(path).cells.tolist() == [[0], [1], [1]]


def test_an_ignored_prompt_was_still_tried(save):
    path = save(lines([result(0, "a", True, prompt) for prompt in range(2)]), "out.jsonl")
    table = read_table(path, ignore="prompt 1")
    assert (table.names, table.ignored) == (("prompt 0",), ("prompt 1",))


def test_promptfoo_without_assertions_is_refused(save):
    with pytest.raises(ValueError, match="no assertions"):
        read_table(save(lines([result(0, "a", True, testCase={})]), "out.jsonl"))


@pytest.fixture(scope="module")
def inspect_log(tmp_path_factory):
    """A real run of three samples for two epochs: one right, one wrong and one that crashes."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput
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
def test_inspect_counts_errors_as_failures(inspect_log, tmp_path, suffix):
    path = saved(inspect_log, tmp_path / f"log.{suffix}")
    with pytest.raises(ValueError, match="'match', 'judge,grade', 'judge,toxicity'"):
        read_table(path)
    table = read_table(path, metric="match")
    assert (table.values, table.failures_filled) == ("correct", 2)
    assert (table.ids, table.cells[:, 0].tolist()) == (tuple("112233"), [1, 1, 0, 0, 0, 0])
    graded = read_table(path, metric="grade")
    assert (graded.values, graded.cells[:, 0].tolist()) == ("scores", [0.5, 1, 0.5, 1, 0, 0])
    numeric = read_table(path, metric="judge,toxicity")
    assert (numeric.values, numeric.filled("losses")[:, 0].tolist()) == (None, [0.25] * 4 + [1, 1])


def test_inspect_samples_that_never_finished_are_failures(inspect_log, tmp_path):
    finished = [sample for sample in inspect_log.samples if sample.id == 1]
    path = saved(inspect_log, tmp_path / "cut.eval", samples=finished, status="cancelled")
    table = read_table(path, metric="match")
    assert (table.cells.mean(), table.failures_filled) == (1 / 3, 4)
    assert "cancelled" in table.assumptions[0]
    assert read_table(path, inspect_log.location, metric="match").cells.shape == (6, 2)


@pytest.mark.parametrize("suffix", ["eval", "json"])
def test_inspect_invalidated_samples_are_failures(inspect_log, tmp_path, suffix):
    from inspect_ai.log import ProvenanceData, invalidate_samples

    log = inspect_log.model_copy(update={"samples": list(inspect_log.samples)})
    log = invalidate_samples(log, [log.samples[0].uuid], ProvenanceData(author="a test"))
    table = read_table(saved(log, tmp_path / f"log.{suffix}"), metric="match")
    assert (table.cells[:, 0].tolist(), table.failures_filled) == ([0, 1, 0, 0, 0, 0], 3)


def test_inspect_formats_agree_on_a_long_target(inspect_log, tmp_path):
    samples = [sample.model_copy(update={"target": "y" * 9000}) for sample in inspect_log.samples]
    paths = [saved(inspect_log, tmp_path / name, samples=samples) for name in ("a.eval", "b.json")]
    assert read_table(*paths, metric="match").cells.sum(axis=0).tolist() == [2, 2]


def test_inspect_without_scores_is_refused(inspect_log, tmp_path):
    unscored = [sample.model_copy(update={"scores": {}}) for sample in inspect_log.samples]
    with pytest.raises(ValueError, match="no scored samples"):
        read_table(saved(inspect_log, tmp_path / "log.eval", samples=unscored))

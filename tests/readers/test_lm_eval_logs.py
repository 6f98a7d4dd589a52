"""Logs from lm-evaluation-harness."""

import json

import pytest

from iclbound.readers import read_table

DATE = "2025-01-02T03-04-05.678901"


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def sample(doc, filter="none", **metrics):
    return {
        "doc_id": doc,
        "doc": {"question": f"{doc}: a line separator \u2028 is not a line end", "page": doc // 2},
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


def test_filters_are_choices_not_examples(save):
    samples = [sample(doc, "strict", exact_match=0.0) for doc in range(2)]
    samples += [sample(doc, "flexible", exact_match=float(doc)) for doc in range(2)]
    path = save(lines(samples), "samples.jsonl")
    with pytest.raises(ValueError, match="'exact_match,strict', 'exact_match,flexible'"):
        read_table(path)
    for metric in ("exact_match,flexible", "flexible"):
        table = read_table(path, metric=metric)
        assert (table.cells.tolist(), table.values) == ([[0], [1]], None)
    unnamed = [{key: value for key, value in row.items() if key != "filter"} for row in samples]
    old = save(lines(unnamed), "old.jsonl")
    with pytest.raises(ValueError, match="'exact_match,block 1', 'exact_match,block 2'"):
        read_table(old)
    assert read_table(old, metric="block 2").cells.tolist() == [[0], [1]]


def test_writes_numpy_scalars_as_text(save):
    samples = [sample(doc, acc=text) for doc, text in enumerate(["True", "0.25", "1e-05"])]
    assert read_table(save(lines(samples), "s.jsonl")).cells.tolist() == [[1], [0.25], [1e-5]]


def test_pairs_are_not_scores(save):
    path = save(lines([sample(0, acc=1, f1=[1, 1]), sample(1, acc=0, f1=[1, 0])]), "s.jsonl")
    assert read_table(path).cells.tolist() == [[1], [0]]
    with pytest.raises(ValueError, match="not one number for each example"):
        read_table(path, metric="f1")


@pytest.mark.parametrize(
    ("metric", "higher", "values"),
    [("acc", True, "correct"), ("bleu", True, "scores"), ("bleu", False, "losses")],
)
def test_kind_comes_from_the_results_file(save, metric, higher, values):
    samples = [sample(0, **{metric: 1.0}), sample(1, **{metric: None})]
    table = read_table(lm_eval_run(save, samples, higher=higher), scale=(0, 1))
    assert (table.names, table.values, table.failures_filled) == (("small",), values, 1)
    assert table.filled(values).tolist() == [[1], [0 if higher else 1]]
    assert "2 of its data set's 50" in table.assumptions[0]


def test_results_of_zero_do_not_show_the_range_of_a_loss(save):
    path = lm_eval_run(save, [sample(0, bleu=0), sample(1, bleu=0)], higher=False)
    with pytest.raises(ValueError, match="does not say how large"):
        read_table(path)


def test_runs_join_on_checked_documents(save):
    small = lm_eval_run(save, [sample(0, acc=1), sample(1, acc=0)])
    large = lm_eval_run(save, [sample(1, acc=1), sample(0, acc=0)], "large")
    table = read_table(small, large)
    assert (table.names, table.cells.tolist()) == (("small", "large"), [[1, 0], [0, 1]])
    other = lm_eval_run(
        save, [sample(0, acc=1), sample(1, acc=0) | {"doc": {"question": "?"}}], "other"
    )
    with pytest.raises(ValueError, match="example '1' is not the same"):
        read_table(small, other)


def test_refusals(save):
    path = lm_eval_run(save, [sample(0, acc=1)])
    with pytest.raises(ValueError, match="says that 2 were run"):
        read_table(path)
    with pytest.raises(ValueError, match="holds only averages"):
        read_table(path.with_name(f"results_{DATE}.json"))
    with pytest.raises(ValueError, match=r"is -3\.5 for example '0'"):
        read_table(save(lines([sample(0, perplexity=-3.5)]), "s.jsonl"))


def benchmark(save, folder, overall=None, model="small", shots=0, date=DATE):
    """Save a group of two tasks, with means of 1/2 on 2 documents and 1 on 4."""
    results = {"birds": [1, 0], "stars": [1, 1, 1, 1]}
    means = {"quiz": overall, "birds": 0.5, "stars": 1.0}
    summary = {
        "results": {name: {"acc,none": mean} for name, mean in means.items() if mean},
        "configs": {},
        "group_subtasks": {"quiz": ["nature"], "nature": list(results), "birds": []},
        "n-shot": dict.fromkeys(results, shots),
        "model_name": model,
        "config": {"model_args": f"pretrained={model},api_key={date}"},
        "higher_is_better": {task: {"acc": True} for task in results},
        "n-samples": {t: {"original": len(r), "effective": len(r)} for t, r in results.items()},
    }
    for task, scores in results.items():
        rows = [sample(n, acc=acc) | {"doc": {"q": f"{task} {n}"}} for n, acc in enumerate(scores)]
        save(lines(rows), f"{folder}/samples_{task}_{date}.jsonl")
    return save(json.dumps(summary), f"{folder}/results_{date}.json").parent


@pytest.mark.parametrize(
    ("overall", "average"), [(5 / 6, "micro"), (3 / 4, "macro"), (None, "micro"), (0.1, None)]
)
def test_a_folder_is_one_benchmark_averaged_as_its_group_reports(save, overall, average):
    table = read_table(benchmark(save, "run", overall))
    assert (table.names, table.average) == (("small",), average)
    assert table.subtasks == ("birds",) * 2 + ("stars",) * 4
    assert (len(set(table.ids)), table.cells[:, 0].tolist()) == (6, [1, 0, 1, 1, 1, 1])


def test_a_folder_may_hold_the_empty_file_of_its_certificate(save):
    folder = benchmark(save, "run")
    save("", "run/certificate.json")
    assert read_table(folder).cells.shape == (6, 1)


def test_what_simple_evaluate_returns_is_read_as_its_files_are(save):
    folder = benchmark(save, "run", 3 / 4)
    results = json.loads((folder / f"results_{DATE}.json").read_text())
    results["samples"] = {
        task: list(map(json.loads, path.read_text().splitlines()))
        for task in ("birds", "stars")
        for path in folder.glob(f"samples_{task}_*")
    }
    table, files = read_table(save(json.dumps(results), "all.json")), read_table(folder)
    assert (table.ids, table.average, table.values) == (files.ids, "macro", "correct")
    assert table.cells.tolist() == files.cells.tolist()


def test_each_model_needs_every_subtask(save, tmp_path):
    benchmark(save, "a", model="small")
    large = benchmark(save, "b", model="large")
    assert (read_table(tmp_path).names, read_table(tmp_path).cells.shape) == (
        ("small", "large"),
        (6, 2),
    )
    (large / f"samples_stars_{DATE}.jsonl").unlink()
    with pytest.raises(ValueError, match="'stars' has no log for 'large'"):
        read_table(tmp_path)
    assert read_table(tmp_path, ignore="large").ignored == ("large",)


def test_runs_of_one_model_are_named_by_their_settings_and_never_by_a_secret(save):
    folder = benchmark(save, "run", shots=0)
    benchmark(save, "run", shots=5, date=DATE.replace("2025", "2026"))
    assert read_table(folder).names == ("shots=0", "shots=5")
    benchmark(save, "run", shots=0, date=DATE.replace("2025", "2026"))
    assert read_table(folder).names == ("small #1", "small #2")
    assert read_table(benchmark(save, "old"), benchmark(save, "new")).names == ("old", "new")


def test_two_tasks_on_the_same_documents_are_candidates(save):
    rows = lines([sample(0, acc=1), sample(1, acc=0)])
    paths = [save(rows, f"samples_{task}_{DATE}.jsonl") for task in ("sums", "sums_cot")]
    table = read_table(*paths)
    assert (table.names, table.subtasks) == (("sums", "sums_cot"), None)


def test_documents_are_compared_without_hashes_or_addresses(save):
    def run(name, text):
        rows = [{"doc_id": 0, "doc": {"image": text}, "resps": [], "acc": 1}]
        return save(lines(rows), f"{name}.jsonl")

    first = run("a", "<Image at 0x7F01>")
    assert read_table(first, run("b", "<Image at 0x7F99>")).names == ("a", "b")
    with pytest.raises(ValueError, match="is not the same"):
        read_table(first, run("c", "a river"))


def test_a_documents_fields_name_examples_and_subtasks(save):
    path = save(lines([sample(doc, acc=doc > 0) for doc in range(4)]), "s.jsonl")
    assert read_table(path, id="page").ids == tuple("0011")
    assert read_table(path, by="page").subtasks == tuple("0011")
    assert read_table(path, id="page", reduce="min").cells.tolist() == [[0], [1]]
    with pytest.raises(ValueError, match="no field 'book'; they have .*'page'"):
        read_table(path, id="book")


@pytest.mark.parametrize(("metric", "result"), [("mae", 0.02), ("mae", 1), ("closeness", 0.5)])
def test_a_metric_of_unknown_range_asks_for_its_scale(save, metric, result):
    path = save(lines([sample(0, **{metric: result})]), "s.jsonl")
    with pytest.raises(ValueError, match="--scale LOW HIGH"):
        read_table(path)
    table = read_table(path, scale=(0, 50))
    assert (table.scale, table.cells.tolist()) == ((0, 50), [[result]])

"""Other tools' JSON: the query option, and the commands that a refusal offers."""

import json
import shlex

import pytest
from click.testing import CliRunner

from iclbound import Certificate
from iclbound.cli import main
from iclbound.readers import read_table
from iclbound.readers.queries import recipes_for

# Every file below has these results, as near as its scale allows: one failure in four.
CASES = [(f"q{number}", number % 4 > 0) for number in range(8)]
INSTANCES = {id: {"resolved": passed, "cost": 0.1} for id, passed in CASES}
DEEPEVAL = {"testCases": [{"name": "test", "input": id, "success": ok} for id, ok in CASES]}


def helm(id, passed, **more):
    names = {"num_prompt_tokens": 50, "prompt_truncated": 0, "exact_match": float(passed)}
    stats = [{"name": {"name": name}, "mean": mean} for name, mean in names.items()]
    return {"instance_id": id, "train_trial_index": 0, "stats": stats, **more}


def mlflow(metric, low, high):
    rows = [[id, "an answer", 0.5, high if passed else low] for id, passed in CASES]
    return {"columns": ["inputs", "outputs", "latency", metric], "data": rows}


FILES = {
    "HELM": [helm(*case) for case in CASES] + [helm("q1", False, perturbation={"name": "typos"})],
    "DeepEval": DEEPEVAL,
    "DeepEval, latest run": {"testRunData": DEEPEVAL},
    "DeepEval, with conversations": {
        "testCases": DEEPEVAL["testCases"][:3],
        "conversationalTestCases": [{"name": id, "success": ok} for id, ok in CASES[3:]],
    },
    "MLflow": mlflow("exact_match/score", 0, 1),
    "MLflow, judged": mlflow("answer_correctness/v1/score", 1, 5),
    "Ragas": [
        {"user_input": id, "retrieved_contexts": [], "response": "x", "faithfulness": float(passed)}
        for id, passed in CASES
    ],
    "Ragas, a cosine": [
        {"user_input": id, "retrieved_contexts": [], "answer_relevancy": 2.0 * passed - 1}
        for id, passed in CASES
    ],
    "SWE-bench": {"small": INSTANCES},
    "SWE-bench, one model": INSTANCES,
    "SWE-bench, report": {
        "resolved_ids": [id for id, passed in CASES if passed],
        "unresolved_ids": ["q0"],
        "error_ids": ["q4"],
    },
    "OpenAI evals": [{"spec": {"eval_name": "sums"}}, {"final_report": {"accuracy": 0.75}}]
    + [{"sample_id": id, "type": "sampling", "data": {}} for id, _ in CASES]
    + [{"sample_id": id, "type": "match", "data": {"correct": passed}} for id, passed in CASES],
    "AlpacaEval": [
        {"instruction": id, "generator_1": "base", "generator_2": "small", "preference": 1 + passed}
        for id, passed in CASES
    ],
    "AlpacaEval, with draws": [
        {"instruction": id, "generator_2": "small", "preference": [0, 1.5, 2, 2][number % 4]}
        for number, (id, _) in enumerate(CASES)
    ],
    "MT-bench": [
        {"question_id": id, "model": "small", "judge": ["j"], "score": 10 * passed, "turn": turn}
        for id, passed in CASES
        for turn in (1, 2)
    ],
}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("name", FILES)
def test_the_first_command_that_is_offered_works(save, name):
    refusal = run("certify", save(json.dumps(FILES[name]), "results.json"))
    assert (refusal.exit_code, name.split(",")[0] in refusal.output) == (2, True)
    lines = map(str.strip, refusal.output.splitlines())
    command = next(line for line in lines if line.startswith("iclbound "))
    result = run(*shlex.split(command, comments=True)[1:], "--json")
    certificate = Certificate.from_json(result.stdout)
    assert (certificate.n, certificate.candidates[0].empirical) == (8, 0.25)


def test_a_judges_missing_score_is_an_empty_cell(save):
    records = [FILES["MT-bench"][0] | {"score": -1}, *FILES["MT-bench"][1:]]
    path = save("\n".join(map(json.dumps, records)), "judgments.jsonl")
    [recipe] = recipes_for(records)
    with pytest.raises(ValueError, match="--missing fail"):
        read_table(path, **recipe.options)
    table = read_table(path, missing="fail", **recipe.options)
    assert (table.failures_filled, table.judged) == (1, True)


@pytest.mark.parametrize(
    "document", [[{"id": 1, "correct": True}], {"a": [1, 0], "b": [0, 1]}, {}, [], [[1]], 7, None]
)
def test_an_ordinary_table_has_no_recipe(document):
    assert recipes_for(document) == []


def test_an_unfinished_run_of_openai_evals_has_no_recipe():
    with pytest.raises(ValueError, match="OpenAI evals broke off"):
        recipes_for([line for line in FILES["OpenAI evals"] if "final_report" not in line])


def test_selected_records_pass_the_layout_rules(save):
    rows = [{"id": id, "correct": passed} for id, passed in CASES * 2]
    table = read_table(save(json.dumps({"run": {"rows": rows}}), "run.json"), query="run.rows")
    assert (len(set(table.ids)), table.reading["query"]) == (8, "run.rows")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("testCases[", "cannot be applied"),
        ('rows(`["a"]`, testCases)', "list of 1 cells"),
        ("unnest(@, 'a', 'b')", "needs an object"),
        ("absent", "gives nothing"),
        (" | ".join(["[@, @][]"] * 50), "more than 10,000 times"),
        ("(" * 5000 + "@" + ")" * 5000, "cannot be applied"),
        ("ceil(`1e999`)", "cannot be applied"),
        ("testCases[].success", "list of objects"),
    ],
)
def test_a_bad_query_is_explained(save, query, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(save(json.dumps(DEEPEVAL), "run.json"), query=query)


@pytest.mark.parametrize("query", ["runs[].grade", "runs[*].grade", "runs[?id].grade"])
def test_a_query_cannot_drop_an_example_that_has_no_result(save, query):
    runs = [{"id": "a", "grade": {"correct": 1}}, {"id": "b", "error": "timed out"}]
    path = save(json.dumps({"runs": runs}), "run.json")
    with pytest.raises(ValueError, match="dropping an example would void"):
        read_table(path, query=query)
    table = read_table(path, query="runs[].{correct: grade.correct}", missing="fail")
    assert table.filled("correct").tolist() == [[1], [0]]

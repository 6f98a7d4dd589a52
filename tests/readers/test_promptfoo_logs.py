"""Logs from promptfoo."""

import json

import pytest

from iclbound.readers import read_table


def lines(records):
    return "\n".join(map(json.dumps, records))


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
def test_repeats_are_one_example(save, whole):
    results = [result(test, "ab"[test // 2], test != 1, error="failed") for test in range(4)]
    results += [result(test, "ab"[test // 2], True, prompt=1) for test in range(2)]
    results.append(result(3, "b", True, prompt=1, testCase={}))
    results.append(result(2, "b", False, prompt=1, failureReason=2))
    document = json.dumps({"results": {"results": results, "stats": {}}})
    table = read_table(save(document if whole else lines(reversed(results)), "out.json"))
    assert (table.names, table.values) == (("prompt 0", "prompt 1"), "correct")
    assert table.filled("correct").tolist() == [[1, 1], [0, 1], [1, 0], [1, 0]]
    assert (table.incomplete, table.judged) == (("prompt 1",), False)
    assert (len(set(table.ids)), table.failures_filled) == (2, 2)


def test_prefers_its_own_groups(save):
    results = [result(test, "same", True, repeatGroupId=f"g{test // 2}") for test in range(4)]
    assert read_table(save(lines(results), "out.jsonl")).ids == ("g0", "g0", "g1", "g1")


def test_passes_count_only_after_a_comparison(save):
    assertion = {"type": "select-best", "value": "the shortest"}
    early = result(0, "a", True, testCase={"assert": [assertion]})
    with pytest.raises(ValueError, match="before its select-best assertion"):
        read_table(save(lines([early]), "out.jsonl"))
    late = early | {"gradingResult": {"componentResults": [{"pass": True, "assertion": assertion}]}}
    assert read_table(save(lines([late]), "out.jsonl")).cells.tolist() == [[1]]


def test_outputs_that_were_cut_within_an_emoji(save):
    results = [result(test, "abc"[test], test > 0, response="\ud83d" * test) for test in range(3)]
    path = save("\n".join(map(json.dumps, results)), "out.jsonl")
    assert read_table(path).cells.tolist() == [[0], [1], [1]]


def test_an_ignored_prompt_was_still_tried(save):
    path = save(lines([result(0, "a", True, prompt) for prompt in range(2)]), "out.jsonl")
    table = read_table(path, ignore="prompt 1")
    assert (table.names, table.ignored) == (("prompt 0",), ("prompt 1",))


def test_without_assertions_is_refused(save):
    with pytest.raises(ValueError, match="no assertions"):
        read_table(save(lines([result(0, "a", True, testCase={})]), "out.jsonl"))


def export(results, planned=0):
    config = {"tests": [{}] * planned}
    return json.dumps({"results": {"results": results, "stats": {}}, "config": config})


def test_gaps_in_an_interrupted_run_are_failures(save):
    table = read_table(save(lines(result(test, f"q{test}", True) for test in (0, 2, 3)), "o.jsonl"))
    assert table.filled("correct")[:, 0].tolist() == [1, 0, 1, 1]
    repeats = [result(test, "ab"[test // 2], True) for test in (0, 2, 3)]
    with pytest.raises(ValueError, match="lacks 1 test among its repeats"):
        read_table(save(lines(repeats), "o.jsonl"))


def test_a_part_of_the_planned_tests_is_an_assumption(save):
    results = [result(test, f"q{test}", True) for test in range(2)]
    assert "2 of its data set's 5" in read_table(save(export(results, 5), "o.json")).assumptions[0]
    assert read_table(save(export(results, 2), "o.json")).assumptions == ()


def test_tests_without_variables_differ_by_their_assertions(save):
    tests = [{"assert": [{"type": "contains", "value": word}]} for word in "aabb"]
    results = [result(n, "", True, vars={}, testCase=test) for n, test in enumerate(tests)]
    ids = read_table(save(export(results), "o.json")).ids
    assert ids[0] == ids[1] != ids[2] == ids[3]


def test_the_first_format_has_no_provider_or_test(save):
    graded = {"componentResults": [{"assertion": {"type": "not-llm-rubric"}}]}
    results = [
        {"prompt": {"display": "say"}, "vars": {"q": n}, "success": n > 0, "gradingResult": graded}
        for n in range(3)
    ]
    table = read_table(save(export(results), "o.json"))
    assert (table.names, table.cells[:, 0].tolist(), table.judged) == (("say",), [0, 1, 1], True)


def test_exports_are_named_by_what_differs(save):
    paths = [
        save(export([result(0, "a", True, provider={"id": name})]), f"{number}.json")
        for number, name in enumerate(["small", "large"])
    ]
    assert read_table(*paths).names == ("provider=small", "provider=large")


DETAILS = "Status,Score,Named Scores,Grader Reason,Comment"


@pytest.mark.parametrize(
    "text",
    [
        f"q,[echo] short,{DETAILS},[echo] long,{DETAILS}\n"
        "a,x,FAIL,0.50,,,,x,PASS,1.00,,,\nb,x,PASS,1.00,,,,x,ERROR,0.00,,,\n",
        "q,short,long\na,[FAIL] (0.50) x,[PASS] (1.00) x\nb,[PASS] (1.00) x,[ERROR] (0.00) x\n",
    ],
)
def test_csv_is_read_by_status_and_not_by_score(save, text):
    table = read_table(save(text))
    assert (table.names, table.incomplete) == (("short", "long"), ("long",))
    assert table.filled("correct").tolist() == [[0, 1], [1, 0]]
    with pytest.raises(ValueError, match="row 3 under the header has no status"):
        read_table(save(text + "Total" + "," * text.split("\n")[0].count(",")))


@pytest.mark.parametrize(
    "text",
    [
        f"q,short,{DETAILS}\na,x,PASS,1,,No assertions,\nb,x,PASS,1,,All assertions passed,\n",
        "q,short,Grader Reason\na,[PASS] x,No assertions\nb,[PASS] x,All assertions passed\n",
        'q,short\na,"[PASS] (1.00) x\n\nReason: No assertions"\nb,[PASS] (1.00) x\n',
    ],
)
def test_csv_gives_no_pass_without_assertions(save, text):
    assert read_table(save(text)).filled("correct").tolist() == [[0], [1]]


def test_the_oldest_csv_has_json_headings_and_its_variables_last(save):
    heading = '"{""raw"":""Say {{q}}"",""display"":""NAME"",""metrics"":{}}"'
    names = [heading.replace("NAME", name) for name in ("short", "long")]
    text = f"{names[0]},{names[1]},q\n[PASS] x,,a\n[FAIL] x,[PASS] x,a\n"
    table = read_table(save(text))
    assert (table.names, len(set(table.ids))) == (("short", "long"), 1)


def test_the_summary_of_the_node_package_is_a_log(save):
    summary = {"results": [result(0, "a", True), result(1, "b", False)], "stats": {}}
    table = read_table(save(json.dumps(summary), "o.json"))
    assert (table.names, table.cells.tolist()) == (("prompt 0",), [[1], [0]])
    own = {"results": [{"id": "a", "correct": 1}, {"id": "b", "correct": 0}], "stats": {}}
    assert read_table(save(json.dumps(own), "o.json")).ids == ("a", "b")

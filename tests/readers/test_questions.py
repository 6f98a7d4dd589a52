"""A question ends in commands that work, and the first gives the right table."""

import json
import shlex

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import iclbound
from iclbound.cli import main
from iclbound.readers import Question, read_table

# Ten examples, of which two are wrong, each run four times.
RUNS = [(example, turn, int(example > 1)) for example in range(10) for turn in range(4)]


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


def commands(result):
    assert result.exit_code == 2, result.output
    lines = result.output.splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("iclbound ")]


# Each table, with its examples, its candidates and its best candidate's observed risk.
TABLES = {
    "repeated key": (csv("review_id,correct", ((f"p{e}", x) for e, _, x in RUNS)), 10, 1, 0.2),
    "repeated text": (
        csv("id,question_text,correct", ((4 * e + t, f"Is {e} so?", x) for e, t, x in RUNS)),
        *(10, 1, 0.2),
    ),
    "reruns in order": (
        csv("id,rollout,correct", ((4 * e + t, t, x) for e, t, x in RUNS)),
        *(10, 1, 0.2),
    ),
    "pooled": (csv("id,it's,correct", ((e, "wxzv"[t], x) for e, t, x in RUNS)), 10, 4, 0.2),
    "named runs": (csv("id,run,correct", ((e, "wxzv"[t], x) for e, t, x in RUNS)), 10, 4, 0.2),
    "few questions": (
        csv("id,question,correct", ((4 * e + t, f"Is {e} so?", x) for e, t, x in RUNS)),
        *(10, 1, 0.2),
    ),
    "uneven reruns of one reference": (
        csv(
            "reference,correct",
            ((f"It is {e} at most", int(e > 3)) for e in [*range(20), *range(1, 20)]),
        ),
        *(20, 1, 0.2),
    ),
    "reruns inside the id": (
        csv("id,correct", ((f"q_{e}_run{t}", x) for e, t, x in RUNS)),
        10,
        1,
        0.2,
    ),
    "numbered samples inside the id": (
        csv("id,correct", ((f"{e}_{t}", x) for e, t, x in RUNS)),
        *(10, 1, 0.2),
    ),
    "models inside the id": (
        csv("id,correct", ((f"{['gpt-4o', 'llama3', 'x', 'z'][t]}/{e}", x) for e, t, x in RUNS)),
        *(10, 4, 0.2),
    ),
    "unknown names inside the id": (
        csv("id,correct", ((f"q{e}:{'wxzv'[t]}", x) for e, t, x in RUNS)),
        *(10, 4, 0.2),
    ),
    "models under a remark's name": (
        csv("id,tag,correct", ((e, f"qwen-{t}b", x) for e, t, x in RUNS)),
        *(10, 4, 0.2),
    ),
    "respelled ids": (
        csv("id,correct", ((f"{e}.0" if t else e, x) for e, t, x in RUNS)),
        10,
        1,
        0.2,
    ),
    "respelled questions": (
        csv(
            "id,text,correct",
            ((4 * e + t, f"{['is', 'Is', 'iS', 'IS'][t]} {e}", x) for e, t, x in RUNS),
        ),
        *(10, 1, 0.2),
    ),
    "predictions under models' names": (
        csv(
            "id,label,bert,gpt", ((e, e % 2, e % 2 ^ (e < 8), e % 2 ^ (e < 12)) for e in range(40))
        ),
        *(40, 2, 0.2),
    ),
    "predictions and their confidence": (
        csv("gold,pred,score", (("AB"[e % 2], "ab"[e % 2] * (e > 7), e / 40) for e in range(40))),
        *(40, 1, 0.2),
    ),
    "counts beside a flag": (
        csv("id,success,attempts,retry_count", ((e, 1, 1, e % 7 % 3) for e in range(40))),
        *(40, 1, 0),
    ),
    "rating and flag": (
        csv("id,score,success", ((e, 1 + e % 5, 1) for e in range(40))),
        *(40, 1, 0.5),
    ),
    "letters and flag": (
        csv("id,correct,error", ((e, "NYYY"[e % 4], False) for e in range(40))),
        *(40, 1, 0.25),
    ),
    "flag among candidates": (
        csv("id,gpt,timeout", ((e, e % 2, 1) for e in range(40))),
        *(40, 1, 0.5),
    ),
    "transposed": (
        csv(
            "model," + ",".join(f"q{e}" for e in range(20)), [["a"] + [1, 0] * 10, ["b"] + [0] * 20]
        ),
        *(20, 2, 0.5),
    ),
    "lost rows": ("correct\n" + "1\n" * 8 + "\n\n", 10, 1, 0.2),
    "no header": ("fail\n" + "pass\n" * 9, 10, 1, 0.1),
    "several doubts and a gap": (
        csv("id,a_correct,b_correct,tries,secs", ((e, e or "", 0, 1, e % 3 + 2) for e in (0, 1))),
        *(2, 2, 0.5),
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_command_works_and_the_first_is_right(save, name):
    text, n, candidates, risk = TABLES[name]
    path = save(text, "my results.csv")
    offered = commands(run("certify", path, "--values", "correct", "--delta", "0.1", "--json"))
    results = [run(*command) for command in offered]
    assert 1 <= len(results) <= 3 and all(result.exit_code == 0 for result in results)
    first = iclbound.Certificate.from_json(results[0].stdout)
    assert (first.n, len(first.candidates), first.delta) == (n, candidates, 0.1)
    assert first.empirical == pytest.approx(risk)
    assert first.evidence(path) is not None


@pytest.mark.parametrize("name", TABLES)
def test_from_python_the_answers_are_calls(save, name):
    with pytest.raises(Question) as question:
        read_table(save(TABLES[name][0]))
    call = next(line for line in str(question.value).splitlines() if line.startswith("iclbound."))
    assert len(eval(call).names) == TABLES[name][2]


def test_a_command_has_all_that_it_needs(save):
    uneven = [(f"p{e}", "ab"[t % 2], x) for e, t, x in RUNS if e or t < 2]
    path = save(csv("id,model,correct", uneven))
    first, *_ = commands(run("certify", path, "--max-risk", "0.99"))
    assert {"--values", "--clusters", "--require", "--max-risk"} <= set(first)
    assert run(*first).exit_code == 0


def test_a_gate_on_every_column_needs_no_question(save):
    gate = ["certify", save(TABLES["flag among candidates"][0]), "--values", "correct"]
    assert run(*gate, "--max-risk", "0.2").exit_code == 2
    assert run(*gate, "--max-risk", "0.2", "--require", "all").exit_code == 1


@pytest.mark.parametrize(
    ("text", "reason", "remedy"),
    [
        ("model,accuracy\nsmall,0.8\nlarge,0.9\n", "'model' names what was run", "--rows examples"),
        ("kind,n,pct\nlaw,27,77.1\nart,5,14.3\n", "'n' counts examples", "--rows examples"),
        ("id,response,cached\nx,Rome,0\nw,Oslo,1\n", "grade the answers", "--value-column cached"),
        ("id,answer,correct\nx,Rome,\nw,Oslo,\n", "'correct' is empty", "--value-column correct"),
    ],
)
def test_a_table_without_results_gets_the_reason_and_no_command(save, text, reason, remedy):
    words = ["certify", save(text), "--values", "scores"]
    result = run(*words)
    assert (
        not commands(result) and "no result for each" in result.output and reason in result.output
    )
    insisted = run(*words, *remedy.split())
    assert insisted.exit_code == 0 or commands(insisted)


@pytest.mark.parametrize(
    "id", ["{kind}_{number}", "{kind}/{number}.png", "set/{kind}-{number:03}", "{kind}{number}_v1"]
)
def test_ids_that_are_numbered_within_subtasks_need_no_question(save, id):
    ids = [id.format(kind=kind, number=number) for kind in ("law", "art") for number in range(15)]
    assert len(read_table(save(csv("id,correct", ((id, 1) for id in ids)))).ids) == 30


@pytest.mark.parametrize("document", [{"n": 3, "rows": [{"a": 1}]}, {"failures": [{"a": 1}]}])
def test_a_list_that_may_be_a_selection_is_doubted(save, document):
    with pytest.raises(Question, match="needs every example") as question:
        read_table(save(json.dumps(document), "run.json"))
    assert question.value.suggestions[0].table.cells.tolist() == [[1]]


def test_an_answer_equals_its_gold_in_any_spelling_but_a_blank_gold_is_no_result(save):
    rows = [
        "1.0,1",
        "TRUE,1",
        "paris,Paris",
        ",a",
        "none,null",
        '1,"1,000"',
        f"{2**53},{2**53 + 1}",
        "a,",
    ]
    path = save("\n".join(["id,pred,gold", *(f"q{at},{row}" for at, row in enumerate(rows))]))
    table = read_table(path, value_column="pred equals gold", missing="fail")
    assert (table.cells.ravel().tolist(), table.failures_filled) == ([1, 1, 1, 0, 0, 0, 0, 0], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k,accuracy\n2,0.5\n3,0.7\n4,0.9\n", "'accuracy' .*may be an average"),
        ("id,correct\na_run1,1\na_run2,1\nb_run1,0\nb_run2,0\n", "seems to name the reruns"),
        ("id,y,bert\nx,1,1\nw,0,1\n", "'y' .*named like labels"),
        ("id,truncated\nx,1\nw,0\n", "'truncated' .*named like a flag"),
        ("id,result,passed\nx,win,1\nw,loss,1\n", "'result' .*the real result"),
        ("id,label,score\nx,correct,0.9\nw,incorrect,0.8\n", "'label' .*the real result"),
        ("id,score\nq1,0.2\nq2,0.3\nq3,0.7\nPromedio,0.4\n", "holds the mean of the rows"),
    ],
)
def test_rows_or_columns_that_are_not_what_they_seem(save, text, message):
    with pytest.raises(ValueError, match=message):
        read_table(save(text))


@pytest.mark.parametrize(
    "text",
    [
        "id,gpt4,latency_ms,timestamp\nx,1,310.5,10:01\nw,0,98.2,10:02\nv,1,77,10:03\n",
        "id,success,error\nx,1,\nw,0,\nv,1,\n",
        "id,result,passed\nx,passed,1\nw,failed,0\nv,passed,1\n",
        "id,expected,actual,status\nx,A,A,PASS\nw,A,B,FAIL\nv,B,B,PASS\n",
    ],
)
def test_ordinary_side_columns_need_no_question(save, text):
    assert read_table(save(text)).cells.tolist() == [[1], [0], [1]]


RECORDS = [{"correct": x} for _, turn, x in RUNS if not turn]


@pytest.mark.parametrize(
    "document",
    [
        {"models": ["a"], "results": RECORDS},
        {"mean": 0.8, "the run": {"cases": RECORDS, "notes": [{"passed": 1}]}},
        {f"q{at}": record for at, record in enumerate(RECORDS)},
    ],
)
def test_records_inside_an_object_get_their_query(save, document):
    first, *_ = commands(run("certify", save(json.dumps(document), "run.json"), "--json"))
    certificate = iclbound.Certificate.from_json(run(*first).stdout)
    assert (certificate.n, certificate.empirical) == (10, 0.2)


def test_a_json_list_of_results_is_one_candidate(save):
    table = read_table(save("[1, 0, true]", "run.json"))
    assert (table.names, table.cells.tolist()) == (("value",), [[1], [0], [1]])


def test_named_columns_get_only_commands_that_work(save):
    path = save(csv("engine,ms", (("ab"[row % 2], row + 0.5) for row in range(80))))
    question = run("quantile", path, "--column", "ms", "--q", "0.5")
    [command] = commands(question)
    assert "candidate" not in question.output and run(*command).exit_code == 0


def test_a_command_follows_the_direction_of_its_column(save):
    path = save(csv("id,engine,error", ((e, "wxzv"[t], x) for e, t, x in RUNS)))
    [command] = commands(run("certify", path, "--values", "correct"))
    assert "errors" in command and run(*command).exit_code == 0


def test_a_harm_is_offered_as_lower_is_better(save):
    for name, values in [("hallucination_rate", "losses"), ("non_toxic", "scores")]:
        path = save(csv(f"id,engine,{name}", ((e, "wxzv"[t], x / 4) for e, t, x in RUNS)))
        assert all(values in command for command in commands(run("certify", path)))


def test_columns_of_both_directions_are_not_offered_together(save):
    rows = ((e, "ab"[e % 3 > 0], int(e > 1), int(e > 3), int(e < 2)) for e in range(20))
    path = save(csv("id,engine,old_correct,new_correct,both_wrong", rows))
    offered = commands(run("certify", path))
    assert "both_wrong" in offered[0] and {run(*each).exit_code for each in offered} == {0}


def test_the_labels_are_never_offered_as_results(save):
    path = save(csv("id,y_true,y_pred", ((e, e % 2, int(e % 4 > 0)) for e in range(20))))
    [command] = commands(run("certify", path))
    assert "y_pred equals y_true" in command


@pytest.mark.parametrize(
    ("name", "cell", "examples"),
    [
        ("sources", "[doc {}]", 40),
        ("answer_preview", "Sorry I cannot say {}", 40),
        ("title", "A title that may be {}", 40),
        ("messages", "[user: is {} a prime]", 14),
    ],
)
def test_only_a_prompt_is_taken_for_a_repeated_example(save, name, cell, examples):
    cells = ["" if name == "title" and row < 3 else cell.format(row // 3) for row in range(40)]
    path = save(csv(f"id,{name},correct", ((row, cells[row], 1) for row in range(40))))
    first, *_ = commands(run("certify", path, "--json"))
    assert json.loads(run(*first).stdout)["n"] == examples


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (csv("step,val_loss", ((10 * e, 1 / (e + 2)) for e in range(20))), "steps of training"),
        (csv("id,running_accuracy", ((e, 1 / (e + 2)) for e in range(20))), "may be an average"),
        (csv("id,judged", ((e, f"{{'grade': {e}}}") for e in range(20))), "inside 'judged'"),
        (csv("id,status,response", ((e, "success", f"No {e}") for e in range(20))), "grade the"),
        (csv("id,status", ((e, "SUCCESS") for e in range(20))), "only that the call ran"),
        (csv("threshold,recall", ((e / 20, 1 - e / 20) for e in range(20))), "like a setting"),
        ('{"pass_rate": 0.0, "cases": []}', "has no examples"),
    ],
)
def test_a_file_without_a_result_for_each_example_gets_the_reason(save, text, reason):
    with pytest.raises(ValueError, match=reason):
        read_table(save(text, "run.json" if text[0] == "{" else "run.csv"))


def test_subtasks_may_share_a_few_questions_but_not_most(save):
    def table(shift):
        rows = ((s, f"Is {e + shift * s} so?", 1) for s in range(2) for e in range(20))
        return read_table(save(csv("style,question,correct", rows)), by="style")

    assert len(table(shift=19).cells) == 40
    with pytest.raises(ValueError, match="the same 'question' in several subtasks"):
        table(shift=0)


def test_gaps_are_offered_as_failures_only_where_that_is_safe(save):
    whole, part = (save(csv("id,correct", ((e, 1) for e in range(n))), f"{n}.csv") for n in (9, 8))
    gate = ("--values", "correct", "--max-regression", "0.9")
    [command] = commands(run("compare", part, "--baseline", whole, *gate))
    assert run(*command).exit_code == 0
    for words in [
        ("compare", whole, "--baseline", part, *gate),
        ("compare", part, "--baseline", whole, *gate[:2]),
        ("rank", part, whole, *gate[:2]),
        ("certify", part, whole, "--two-sided", *gate[:2]),
    ]:
        refusal = run(*words)
        assert not commands(refusal) and "rerun those examples" in refusal.output


def test_grading_comes_before_a_score_of_something_else(save):
    rows = ((e, "ab"[e % 2], "ab"[e % 2 and e > 4], e / 20) for e in range(20))
    path = save(csv("id,expected_type,predicted_type,top_score", rows))
    assert "predicted_type equals expected_type" in commands(run("certify", path))[0]


def test_the_last_word_of_a_name_gives_the_direction(save):
    path = save("id,gpt4_correct,no_error\nx,1,0\nw,0,0\n")
    with pytest.raises(ValueError, match="'gpt4_correct' higher is better"):
        iclbound.certify(read_table(path, keep="no_error"), values="errors")
    assert iclbound.certify(read_table(path, keep="no_error"), values="correct").n == 2


def test_ids_must_stand_for_the_same_examples(save):
    old, new = (
        save(csv("id,text,correct", ((e, f"{topic} {e}", 1) for e in range(5))), f"{topic}.csv")
        for topic in ("maths", "history")
    )
    for pair in [(old, new), map(pd.read_csv, (old, new))]:
        with pytest.raises(ValueError, match="'maths 0' in .* 'history 0' in"):
            iclbound.compare(*pair, values="correct")
    assert read_table(old, new, ignore="text").names == ("maths", "history")


def test_files_in_another_order_are_matched_by_their_text(save):
    first = save("text,row,a\nfirst one,0,1\nsecond one,1,0\n".replace("text", "essay"), "a.csv")
    second = save("essay,row,b\nsecond one,0,1\nfirst one,1,0\n", "b.csv")
    with pytest.raises(Question) as question:
        read_table(first, second)
    assert question.value.suggestions[0].table.cells.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("t.csv", {"sheet": "One"}),
        ("t.csv", {"metric": "acc"}),
        ("t.csv", {"query": "@"}),
        ("t.jsonl", {"header": True}),
        ("t.jsonl", {"ignore_declarations": True}),
        ("t.csv", {"rows": "candidates", "by": "a"}),
    ],
)
def test_an_option_that_cannot_apply_is_refused(save, name, option):
    path = save("a\n1\n" if name == "t.csv" else json.dumps({"a": 1}), name)
    assert read_table(path).names == ("a",)
    with pytest.raises(ValueError, match="does not apply"):
        read_table(path, **option)


def test_a_scale_keeps_the_users_units(save):
    path = save("id,score\nx,2\nw,\nz,5\n")
    table = read_table(path, scale=(1, 5), missing="fail")
    assert (table.scale, table.incomplete) == ((1, 5), ("score",))
    assert table.filled("scores").tolist() == [[2], [1], [5]]
    with pytest.raises(ValueError, match=r"line 4, column 'score': '5' is outside \[1, 4\]"):
        read_table(path, scale=(1, 4), value_column="score")
    with pytest.raises(ValueError, match="the least and the greatest"):
        read_table(path, scale=(5, 1))


def test_ids_may_repeat_across_subtasks(save):
    path = save("task,id,model,score\nlaw,7,a,1\nart,7,a,0\nlaw,7,b,1\nart,7,b,1\n")
    table = read_table(path, by="task", candidate_column="model")
    assert (table.ids, table.subtasks) == (("law/7", "art/7"), ("law", "art"))
    assert table.cells.tolist() == [[1, 1], [0, 1]]


def test_an_id_merged_down_stands_for_each_row(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "run", "a"], ["x", 1, 1], [None, 2, 0], ["w", 1, 1], [None, 2, 1]]:
        book.active.append(row)
    for cells in ("A2:A3", "A4:A5"):
        book.active.merge_cells(cells)
    book.save(path := tmp_path / "t.xlsx")
    assert read_table(path).ids == ("x", "x", "w", "w")


@pytest.mark.parametrize(
    ("header", "row", "doubt"),
    [
        ("id,correct", lambda e, t: (f"{e}.0" if t else e, 1), "by .0"),
        ("question,correct", lambda e, t: (f"{'Is' if t else 'is'} {e} so?", 1), "only in case"),
        ("id,split,correct", lambda e, t: (2 * e + t, "train" if t else "test", 1), "training"),
    ],
)
def test_respelled_ids_and_training_rows_are_doubted(tmp_path, header, row, doubt):
    path = tmp_path / "results.csv"
    path.write_text(csv(header, (row(example, turn) for turn in (0, 1) for example in range(20))))
    with pytest.raises(Question, match=doubt):
        read_table(path)


def test_a_log_on_the_only_line_of_a_jsonl_file_is_read_as_a_log(tmp_path):
    samples = [
        {
            "id": i,
            "epoch": 1,
            "input": f"q{i}",
            "target": "a",
            "scores": {"match": {"value": "CI"[i % 2]}},
        }
        for i in range(6)
    ]
    spec = {"task": "t", "model": "m", "dataset": {}, "config": {}}
    path = tmp_path / "log.jsonl"
    path.write_text(json.dumps({"status": "success", "eval": spec, "samples": samples}) + "\n")
    assert read_table(path).cells.ravel().tolist() == [1, 0] * 3


@pytest.mark.parametrize("first_of_two, is_offered", [(0, False), (None, True)])
def test_the_mean_of_unequal_rows_is_not_offered_if_only_failures_were_run_again(
    tmp_path, first_of_two, is_offered
):
    again = [(e, 1, e % 3 % 2 if first_of_two is None else first_of_two) for e in range(0, 60, 2)]
    last = [(e, 2 - e % 2, int(e % 5 > 0)) for e in range(60)]
    path = tmp_path / "results.csv"
    path.write_text(csv("id,go,correct", sorted(again + last)))
    result = run("certify", path, "--values", "correct")
    means = [words for words in commands(result) if "--clusters" in words and "go" in words[-1]]
    assert bool(means) == is_offered
    assert ("Only failures" in result.output) != is_offered

"""What is not a result must not pass as one, and no example may go missing."""

import os

import numpy as np
import pandas as pd
import pytest

from iclbound.readers import limits, read_table, table_from_frame

REFUSED = {
    "": "is empty",
    "a,b\n": "has no examples",
    "a,a\n0,1\n": "2 columns named 'a'",
    "label,a\n1,0\n0,0\n": "(?s)'label' .*named like labels.*value_column='a'",
    "a,yPred,gold_answer\n1,0,1\n0,0,1\n": "(?s)'yPred' .*'gold_answer' ",
    "a,cost_usd\n1,0.001\n0,0.002\n": "'cost_usd' .*details of the run",
    "a,b,Mean\n1,0,0.5\n0,0,0\n": "'Mean' .*a summary",
    "a,\n1,0\n0,0\n": "'column_2' .*has no name",
    "model,score\nx,1\ny,0\nx,1\n": "'model' .*may name candidates",
    ",prompt,a\n0,why,1\n1,why,1\n2,how,0\n": "(?s)'prompt' .*may name examples.*id='prompt'",
    "id,question_id,a\nx,5,1\ny,5,1\nz,6,0\n": "(?s)disagrees.*id='question_id'",
    "a,b\n1,0\n0,\n": "line 3, column 'b' is empty.*--missing fail",
    "a,b\n1,0\nNA,NA\n": "line 3, column 'a' is empty",
    "a,b\n1,0\n,\n0,1\n": "line 3 is blank.*--missing fail.*--skip-blank-rows",
    "a,b\n,\n0,1\n": "line 2 is blank",
    ",\n1,1\n1,0\n": "line 1 is blank",
    "a\n1\n\n0\n": "line 3 is blank",
    "a\n1\n0\n\n": "line 4 is blank",
    "a,b\n1,0\n0,1\n,\n": "line 4 is blank",
    "fail\npass\npass\n": "could be column names or the first example",
    'id\ttext\ta\nx\t"one\t0\ny\ttwo\t0\nz\tend"\t1\n': "line 2: .*swallows.*line 4",
    "a,b\n1,0\n0\n1,1\n": "line 3 has 1 cell",
    "a,b\n1\n0\n": "line 2 has 1 cell",
    "a,b\n1,0\n0,1,1\n1,1\n": "line 3 has 3 cells",
    'id,a\n"x,0\ny,1\n': "line 2 has 1 cell.*quotation marks",
    "a,b\n0,0\n1,1.2\n": "'b' .'0', '1.2'. may be the real result",
    "a,b\n" + "0,0\n" * 20 + "1,1.2\n": r"line 22, column 'b': '1.2' is outside \[0, 1\]",
    "a,b\n0,0\n1,timeout\n": "line 3, column 'b': 'timeout' is not a result",
    "a,b\n0,0\na,b\n1,1\n": "header is repeated",
    "0,oops,1\n1,0,1\n": "could be column names or the first example",
    "1,0\n0,0\n1,0\n": "one with decimal commas",
    "0.0,0.5,1.0\n" + "1,0,1\n" * 5: "could be column names or the first example",
    "0,1,4,8\n" + "1,0,1,0.5\n" * 5: "could be column names or the first example",
    "a_correct,a_answer\n1,yes\n0,yes\n": "'a_answer' .*not named as the other results",
    "a,b\n1,0\n1,1\n2,1\n": "'a' .'1', '2'. may",
    "a,b\n" + "1,0\n1,1\n" * 10 + "20,10\n": "line 22.*the total of the rows above",
    "q,a\n5,1\n5,0\n6,1\n": "(?s)'q' .*may name examples.*id='q'",
    "a,b\npass,1\nfail,0\n": "words in 'a'",
    "a,b\n1,0\n0,0\n1,1\n0.67,0.33\n": "line 5 holds the mean",
    "a,b\n.9,.1\n.2,.3\n.3,.3\n.467,.233\n": "line 5 holds the mean",
    "id,a\nx,1\ny,0\n,0.5\n": "line 4, column 'id' is empty",
    "id,a\nx,1\ny,0\nmean,0.9\n": "line 4 is labelled 'mean'",
    "id,a\nx,1\ny,0\nmean,0.5\nz,1\nw,0\n": "line 4 is labelled 'mean'",
}


@pytest.mark.parametrize("text", REFUSED)
def test_refusals_name_the_cause(save, text):
    with pytest.raises(ValueError, match=REFUSED[text]):
        read_table(save(text))


def test_the_notes_say_what_was_read(save):
    path = save("key,text,label,a,b\nx,one,1,0,1\nx,one,1,1,1\ny,two,0,0,0\ny,two,0,0,0\n")
    table = read_table(path, id="key", ignore="label")
    assert table.ids == ("x", "x", "y", "y")
    assert table.notes == (
        "Read 2 examples in 4 rows (one for each 'key', averaged) and 2 candidates; "
        "left out 'text', 'label'.",
    )


def test_keep_overrides_a_name(save):
    assert read_table(save("no_labels,a\n1,0\n0,0\n"), keep=["no_labels"]).names == (
        "no_labels",
        "a",
    )


def test_a_row_number_does_not_hide_repeats(save):
    assert read_table(save(",doc_id,a\n0,5,1\n1,5,1\n2,6,0\n3,6,0\n")).ids == ("5", "5", "6", "6")


def test_a_last_example_that_equals_the_mean_is_kept(save):
    assert len(read_table(save("a\n0.25\n0.75\n0.5\n0.5\n")).cells) == 4


@pytest.mark.parametrize("option", ["id", "ignore", "keep", "value_column"])
def test_a_mistyped_name_is_refused(save, option):
    with pytest.raises(ValueError, match="no column 'c'.*'a', 'b'"):
        read_table(save("a,b\n1,0\n"), **{option: "c"})


def test_missing_cells_fail_in_either_direction(save):
    table = read_table(save("a,b\n0,\nn/a,1\n,\n"), missing="fail")
    assert table.failures_filled == 4
    assert table.filled("errors").tolist() == [[0, 1], [1, 1], [1, 1]]
    assert table.filled("scores").tolist() == [[0, 0], [0, 1], [0, 0]]
    assert "Counted 4 missing" in table.notes[-1]


@pytest.mark.parametrize(("writer", "name"), [("to_csv", "t.csv"), ("to_excel", "t.xlsx")])
def test_an_example_whose_results_were_all_lost_is_not_dropped(tmp_path, writer, name):
    frame = pd.DataFrame({"a": [1, None, 0], "b": [0, None, 1]})
    getattr(frame, writer)(path := tmp_path / name, index=False)
    with pytest.raises(ValueError, match="3 is blank"):
        read_table(path)
    assert read_table(path, missing="fail").filled("errors").tolist() == [[1, 0], [1, 1], [0, 1]]
    skipped = read_table(path, skip_blank_rows=True)
    assert (len(skipped.cells), skipped.assumptions[0][:12]) == (2, "No blank row")


@pytest.mark.parametrize(
    ("header", "ignore", "ignored"),
    [
        ("a,b,c", ["b", "c"], ("b", "c")),
        ("a,system,label", ["system", "label"], ("system",)),
        ("a,cost,seed", ["cost", "seed"], ()),
        ("a_correct,a_answer,b_correct", ["a_answer", "b_correct"], ("b_correct",)),
        ("correct,valid_json,label", ["valid_json"], ()),
    ],
)
def test_an_ignored_candidate_was_still_tried(save, header, ignore, ignored):
    first, second = (save(f"{header}\n1,0,1\n0,1,1\n", name) for name in ("x.csv", "y.csv"))
    assert read_table(first, ignore=ignore).ignored == ignored
    assert read_table(first, second, ignore=ignore).ignored == ignored * 2


def test_a_frame_has_the_guards_of_a_file():
    frame = pd.DataFrame({"a": [1, 0, 1, 1], "b": [False, False, True, False]})
    with pytest.raises(ValueError, match="'label' .*named like labels"):
        table_from_frame(frame.assign(label=[0, 1, 1, 0]))
    assert table_from_frame(frame.reset_index()).names == ("a", "b")
    with pytest.raises(ValueError, match="row 4 holds the mean"):
        table_from_frame(pd.concat([frame, frame.mean().to_frame().T], ignore_index=True))
    closed = frame.astype(float)
    closed.loc["mean"] = closed.mean()
    assert np.array_equal(table_from_frame(closed).cells, frame.to_numpy(float))
    assert table_from_frame(pd.concat([frame, frame])).ids == ("0", "1", "2", "3") * 2


@pytest.mark.parametrize("dtype", ["Int64", "boolean", "Float32", "object", "string", "float64"])
def test_a_frame_with_an_empty_cell(dtype):
    frame = pd.DataFrame({"a": pd.Series([1, None, 0], dtype="Int64").astype(dtype)})
    with pytest.raises(ValueError, match="row 1, column 'a' is empty"):
        table_from_frame(frame)
    assert table_from_frame(frame, missing="fail").filled("errors").tolist() == [[1], [1], [0]]


def test_what_is_not_a_table(tmp_path, save):
    for path, message in [
        (tmp_path / "absent.csv", "cannot read"),
        (os.devnull, "is not a file"),
        (save(b"\x1f\x8b\x08", "a.gz"), "gzip"),
        (save(b"PK\x03\x04junk", "a.xlsx"), "cannot be read as an Excel workbook"),
        (save(bytes(range(256)), "a.bin"), "is not text"),
        (save("[" * 100_000, "a.json"), "nested too deeply"),
        (save('{"a": 1, "a": 0}', "b.json"), "'a' is given twice"),
    ]:
        with pytest.raises(ValueError, match=message):
            read_table(path)


def test_limits(save, monkeypatch):
    sparse = "id,model,score\n" + "".join(f"e{row},m{row},1\n" for row in range(25_000))
    with pytest.raises(ValueError, match="and 500,000,000 cells"):
        read_table(save(sparse), id="id", candidate_column="model", missing="fail")
    with pytest.raises(ValueError, match="limit is 1,000,000 columns"):
        read_table(save("a," * 1_000_001))
    with pytest.raises(ValueError, match="limit of 10,000 characters"):
        read_table(save("a" * 10_001 + "\n1\n"))
    monkeypatch.setattr(limits, "_SPARSE_CELLS", 1000)
    gaps = ["a" + "," * 200 + "\n1" * 200, "".join(f'{{"k{row}": 1}}' for row in range(200))]
    for text in gaps:
        with pytest.raises(ValueError, match="if most of them have no value"):
            read_table(save(text))
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="the limit for one file"):
        read_table(save(sparse))

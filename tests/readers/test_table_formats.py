"""The other formats, long tables and several files."""

import datetime
import json
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from iclbound.readers import grids, limits, read_records, read_table, table_from_frame

WIDE = pd.DataFrame({"id": ["x", "y", "z"], "a": [True, False, True], "b": [0.25, 0.5, 1.0]})
LONG = WIDE.astype({"a": float}).melt("id", var_name="model", value_name="score").assign(cost=0.1)
CELLS = [[1, 0.25], [0, 0.5], [1, 1]]
COLUMNS = {"candidate_column": "model", "value_column": "score"}

WRITERS = {
    "t.csv": lambda frame, path: frame.to_csv(path),
    "t.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "records.json": lambda frame, path: frame.to_json(path, orient="records", indent=2),
    "columns.json": lambda frame, path: frame.to_json(path),
    "lists.json": lambda frame, path: path.write_text(json.dumps(frame.to_dict("list"))),
    "t.parquet": lambda frame, path: frame.to_parquet(path, index=True),
    "t.xlsx": lambda frame, path: frame.to_excel(path, startrow=2, startcol=1),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("frame", "options"), [(WIDE, {}), (LONG, COLUMNS)], ids=["wide", "long"])
def test_every_format_gives_one_table(tmp_path, name, frame, options):
    WRITERS[name](frame, tmp_path / name)
    table = read_table(tmp_path / name, **options)
    assert (table.names, table.ids, table.cells.tolist()) == (("a", "b"), ("x", "y", "z"), CELLS)
    records = read_records(tmp_path / name)
    assert [row[records.header.index("id")] for row in records.rows] == list(frame["id"])


@pytest.mark.parametrize(
    "frame",
    [
        pa.Table.from_pandas(WIDE),
        pa.RecordBatch.from_pandas(WIDE),
        pa.concat_tables(map(pa.Table.from_pandas, (WIDE[:1], WIDE[1:].reset_index(drop=True)))),
        pa.Table.from_pandas(pd.concat([WIDE, WIDE], ignore_index=True)).slice(3),
        pa.Table.from_pandas(WIDE.assign(id=pd.Categorical([" x", "y", "z"], ["z", "y", " x"]))),
        WIDE.assign(id=[" x", "y ", "z"]).convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_arrow_in_each_of_its_forms(frame):
    table = table_from_frame(frame)
    assert (table.ids, table.cells.tolist()) == (("x", "y", "z"), CELLS)


def test_long_texts_serve_as_short_ones_do(save):
    first, second = (f"{start}{'é' * 200}" for start in "xy")
    one = save(f"id,text,a\n{first},{first},1\n{second},{second},0\nmean,,0.5\n", "one.csv")
    table = read_table(one, save(f"id,b\n{second},1\n{first},0\n", "two.csv"))
    assert (table.ids, table.cells.tolist()) == ((first, second), [[1, 0], [0, 1]])


def test_nested_and_absent_keys(save):
    path = save('{"id": 1, "s": {"a": 1}}\n{"id": 2, "s": {"a": 0, "b": 1}}\n', "t.jsonl")
    with pytest.raises(ValueError, match=r"line 1, column 's\.b' is empty"):
        read_table(path)
    assert read_table(path, missing="fail").filled("correct").tolist() == [[1, 0], [0, 1]]


def test_a_cut_off_line_is_refused(save):
    with pytest.raises(ValueError, match="line 2 is not valid JSON"):
        read_table(save('{"a": 1}\n{"a": ', "t.jsonl"))


def test_workbook_sheets_and_hidden_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Results"], ["a", "b"], [1, 0], [], [0, "50%"], [1, None]]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.create_sheet("Read me").append(["Scores by hand"])
    book.create_sheet("Old").append(["a", 1])
    book.save(path := tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="'Sheet', 'Old': choose one with --sheet"):
        read_table(path)
    with pytest.raises(ValueError, match="row 6, column 'b' is empty"):
        read_table(path, sheet="Sheet", skip_blank_rows=True)
    book.active["B6"] = 1
    del book["Old"]
    book.save(path)
    with pytest.raises(ValueError, match="row 4 is blank"):
        read_table(path)
    assert read_table(path, skip_blank_rows=True).cells.tolist() == [[1, 0], [0, 0.5], [1, 1]]


def test_workbook_cells_keep_their_kind_and_their_row(tmp_path):
    book, noon = openpyxl.Workbook(), datetime.datetime(2024, 1, 2, 12)
    for row in [["text", 1e-5, "when"], ['two\n"lines"', 0.3, noon], [True, "#DIV/0!", 7]]:
        book.active.append(row)
    book.save(path := tmp_path / "t.xlsx")
    records = read_records(path)
    assert (records.header, records.lines) == (("text", "1e-05", "when"), (2, 3))
    assert records.rows[0] == ('two\n"lines"', "0.3", "2024-01-02 12:00:00")
    assert records.rows[1] == ("True", "#DIV/0!", "7")
    book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(ValueError, match="too large a table"):
        read_records(path)


def test_a_file_that_expands_far_is_refused(tmp_path, monkeypatch):
    WIDE.to_excel(small := tmp_path / "small.xlsx", index=False)
    merged = b'</sheetData><mergeCells><mergeCell ref="D1:XFD1048576"/></mergeCells>'
    with zipfile.ZipFile(small) as old, zipfile.ZipFile(path := tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", merged))
    with pytest.raises(ValueError, match="merged or linked range"):
        read_table(path)
    monkeypatch.setattr(grids, "MAX_WORKBOOK_BYTES", small.stat().st_size)
    with pytest.raises(ValueError, match="the limit for a workbook"):
        read_table(small)
    pd.DataFrame({"text": ["x" * 1000] * 1000, "a": 1}).to_parquet(path := tmp_path / "t.parquet")
    monkeypatch.setattr(limits, "MAX_BYTES", 10 * path.stat().st_size)
    with pytest.raises(ValueError, match="the limit for one file"):
        read_table(path)


def test_a_long_table_drops_nothing():
    with pytest.raises(ValueError, match="'b' has 0 results for example 'z'"):
        table_from_frame(LONG[:-1], **COLUMNS)
    table = table_from_frame(LONG[:-1], missing="fail", **COLUMNS)
    assert (table.failures_filled, table.filled("scores")[2].tolist()) == (1, [1, 0])
    with pytest.raises(ValueError, match="--id"):
        table_from_frame(LONG[:-1].drop(columns="id"), **COLUMNS)
    by_order = table_from_frame(LONG.drop(columns="id"), **COLUMNS)
    assert by_order.cells.tolist() == CELLS and "same order" in by_order.assumptions[0]


def test_candidates_are_not_averaged_as_repeats():
    with pytest.raises(ValueError, match="candidate_column='model'"):
        table_from_frame(LONG, value_column="score")
    assert table_from_frame(LONG, value_column="score", ignore="model").cells.shape == (6, 1)


def test_two_columns_may_name_the_candidate():
    crossed = pd.concat([LONG.assign(shots=0), LONG.assign(shots=4)], ignore_index=True)
    with pytest.raises(ValueError, match="candidate_column='model,shots'"):
        table_from_frame(crossed, **COLUMNS)
    table = table_from_frame(crossed, candidate_column="model,shots", value_column="score")
    assert table.names == ("a/0", "b/0", "a/4", "b/4")
    assert table.cells.tolist() == [row * 2 for row in CELLS]


def test_files_join_by_id_not_by_order(save):
    first = save("id,score\nx,1\ny,0\n", "terse.csv")
    second = save('{"id": "y", "score": 0.5}\n{"id": "x", "score": 0.25}\n', "wordy.jsonl")
    table = read_table(first, second)
    assert (table.names, table.cells.tolist()) == (("terse", "wordy"), [[1, 0.25], [0, 0.5]])


def test_runs_with_different_numbers_of_epochs_keep_their_means(save):
    two = save("id,a\nx,1\ny,0\nx,0\ny,0\n", "two.csv")
    three = save("id,b\nx,1\nx,1\nx,1\ny,1\ny,0\ny,0\n", "three.csv")
    means = read_table(two, three).to_frame().groupby("id").mean()
    assert means.to_numpy().tolist() == [[0.5, 1], [0, 1 / 3]]


def test_files_that_cannot_be_matched(save):
    plain, short = save("a\n1\n0\n", "plain.csv"), save("b\n1\n", "short.csv")
    with pytest.raises(ValueError, match="different numbers of rows"):
        read_table(plain, short)
    with pytest.raises(ValueError, match="no id column"):
        read_table(plain, save("id,b\nx,1\ny,0\n"))
    with pytest.raises(ValueError, match="no example in common"):
        read_table(save("id,a\nx,1\n", "x.csv"), save("id,b\ny,1\n", "y.csv"), missing="fail")
    with pytest.raises(ValueError, match="more than once"):
        read_table(plain, plain)
    assert "same order" in read_table(plain, save("b\n1\n1\n")).assumptions[0]


@pytest.mark.parametrize(
    "text",
    [WIDE.set_index("id").to_json(), WIDE.to_json(orient="index"), WIDE["b"].to_json()],
    ids=["labelled columns", "by index", "series"],
)
def test_json_keyed_by_example_is_not_read_as_one_example(save, text):
    with pytest.raises(ValueError, match='one object.*orient="records"'):
        read_table(save(text, "t.json"))


def test_one_json_line_of_nested_results_is_one_example(save):
    table = read_table(save('{"a": {"x": 1}, "b": {"x": 0}}', "t.jsonl"))
    assert (table.names, table.cells.tolist()) == (("a.x", "b.x"), [[1, 0]])


@pytest.mark.parametrize(
    ("name", "members", "advice"),
    [("t.zip", ["t.csv"], "unpack it"), ("t.ods", ["mimetype", "content.xml"], "save it as .xlsx")],
)
def test_an_archive_that_is_no_workbook_is_named(tmp_path, name, members, advice):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        for member in members:
            archive.writestr(member, "")
    with pytest.raises(ValueError, match=advice):
        read_table(tmp_path / name)


@pytest.mark.parametrize("source", [WIDE, ["t.csv"]], ids=["frame", "list"])
def test_read_table_says_what_it_takes(source):
    with pytest.raises(TypeError, match="own argument.*table_from_frame"):
        read_table(source)


def test_a_workbooks_last_examples_may_have_no_results(tmp_path):
    column = [1] * 40 + [None] * 20
    pd.DataFrame({"a": column, "b": column}).to_excel(path := tmp_path / "t.xlsx", index=False)
    table = read_table(path, missing="fail")
    assert (len(table.cells), table.failures_filled) == (60, 40)
    with pytest.raises(ValueError, match="row 42 is blank"):
        read_table(path)


def test_a_workbooks_times_keep_their_fractions(tmp_path):
    book, noon = openpyxl.Workbook(), datetime.datetime(2024, 1, 2, 12)
    moments = [noon, noon.replace(microsecond=250_000), datetime.time(3, 4)]
    for row in ["when", *moments]:
        book.active.append([row, "x"])
    book.save(path := tmp_path / "t.xlsx")
    assert [row[0] for row in read_records(path).rows] == list(map(str, moments))


def test_equal_json_ids_are_one_example(save):
    ids = ["100", "1e2", "2.5", "2.50", "[1,2]", "[1, 2]", '["é"]', r'["\u00e9"]']
    table = read_table(save("".join(f'{{"id": {id}, "a": 1}}\n' for id in ids), "t.jsonl"))
    assert table.ids[::2] == table.ids[1::2] == ("100", "2.5", "[1, 2]", '["é"]')

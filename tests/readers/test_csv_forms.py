"""CSV as people save it gives the clean file's table."""

import csv
import io
import os
import pickle
import random
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from iclbound._core.grid import Grid
from iclbound.readers import plain_number, read_records, read_table

EXAMPLE = Path(__file__).parents[2] / "examples" / "gpt2_sst2_errors.csv"
CLEAN = "a,b\n1,0.25\n0,0.5\n1,0.85\n"
CELLS = [[1, 0.25], [0, 0.5], [1, 0.85]]

FORMS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "  "),
    "padding": CLEAN.replace(",", " , "),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal comma": '"a","b"\n"1","0,25"\n"0","0,5"\n"1","0,85"\n',
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Results\n\n" + CLEAN,
    "title with a comma": "Results, March\n" + CLEAN.replace(",", ";"),
    "padded title": "Results,\n,\n" + CLEAN,
    "blank rows": "\na,b\n\n1,0.25\n \n0,0.5\n1,0.85\n\n\n",
    "blank rows between ids": "id,a,b\n,,\nx,1,0.25\n,,\ny,0,0.5\nz,1,0.85\n",
    "spaces around quotes": '"a" , "b"\n"1" , "0.25"\n"0" , "0.5"\n"1" , "0.85" \n',
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in rows": "a,b\n1,0.25,\n0,0.5,\n1,0.85,\n",
    "empty first column": ",a,b\n,1,0.25\n,0,0.5\n,1,0.85\n",
    "pandas index": ",a,b\n0,1,0.25\n1,0,0.5\n2,1,0.85\n",
    "index saved twice": ",Unnamed: 0,a,b\n0,0,1,0.25\n1,1,0,0.5\n2,2,1,0.85\n",
    "row numbers": "Zeile,a,b\n1,1,0.25\n2,0,0.5\n3,1,0.85\n",
    "spellings": "a,b\nTRUE,25%\nfalse,5e-1\n1.00,85 %\n",
    "free text": 'id,text,a,b\n7,"one,\ntwo",1,.25\n8,"say ""x""",0,.5\n9,why;,1,.85\n',
    "remarks": "a,b,Remarks\n1,0.25,\n0,0.5,rerun\n1,0.85,\n",
    "mean row": "id,a,b\nx,1,0.25\ny,0,0.5\nz,1,0.85\n\nMean,0.67,0.533\n",
    "mean and total rows": "id,a,b\nx,1,0.25\ny,0,0.5\nz,1,0.85\nTotal,2,1.6\navg,66.7%,53%\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(save, form):
    table = read_table(save(FORMS[form]))
    assert (table.names, table.cells.tolist()) == (("a", "b"), CELLS)


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        *((encoding, "Größe,modèle") for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("cp1251", "первый,второй"),
        ("cp932", "短い指示だけを与える,詳しい例を先に見せる"),
        ("cp949", "짧은 프롬프트,긴 프롬프트"),
        ("gb18030", "简短提示,详细提示"),
    ],
)
def test_encodings(save, encoding, header):
    table = read_table(save(CLEAN.replace("a,b", header), encoding=encoding))
    assert (",".join(table.names), table.cells.tolist()) == (header, CELLS)


@pytest.mark.parametrize("encoding", ["utf-32", "utf-16-le", "utf-16-be"])
def test_wide_encodings(save, encoding):
    assert read_table(save(CLEAN, encoding=encoding)).cells.tolist() == CELLS


@pytest.mark.parametrize("copies", [0, 60])
@pytest.mark.parametrize("header", ["naïve,b", "µ,b", "Modèle,précision", "año,ação"])
def test_few_western_letters(save, header, copies):
    text = CLEAN.replace("a,b", header) + "1,0.5\n0,1\n" * copies
    table = read_table(save(text, encoding="cp1252"))
    assert ",".join(table.names) == header and "as cp1252" in table.notes[1]


def test_symbols_in_utf_8_are_not_taken_for_a_code_page(save):
    assert read_table(save("a;b\n✓;✗\n✅;❌\n")).cells.tolist() == [[1, 0], [1, 0]]


def test_an_accent_far_into_the_file(save):
    rows = "".join(f"example {row},1\n" for row in range(30_000))
    assert read_table(save(f"id,a\n{rows}café,0\n")).ids[-1] == "café"


def test_the_example_is_read_without_heavy_imports():
    code = (
        "import sys; from iclbound.readers import read_table; t = read_table(sys.argv[1]);"
        "heavy = {'chardet', 'clevercsv', 'pandas', 'pyarrow', 'openpyxl', 'inspect_ai'};"
        "print(t.cells.shape, int(t.cells[:, 0].sum()), heavy & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, EXAMPLE], text=True)
    assert output.strip() == "(200, 20) 57 set()"


@pytest.mark.parametrize(
    ("text", "names", "cells"),
    [
        ("1,0.25\n0,0.5\n1,0.85\n", ("column_1", "column_2"), CELLS),
        ("1;0,25\n0;0,5\n1;0,85\n", ("column_1", "column_2"), CELLS),
        ("q1,1,0.25\nq2,0,0.5\nq3,1,0.85\n", ("column_2", "column_3"), CELLS),
        ("0,1,2\n1,0,1\n", ("0", "1", "2"), [[1, 0, 1]]),
        ("Trial, March\n\nx,y\n1,0\n0,0\n", ("x", "y"), [[1, 0], [0, 0]]),
        ("is right\n1\n0\n", ("is right",), [[1], [0]]),
        ("correct\npass\nfail\n", ("correct",), [[1], [0]]),
        ("id,a\nx,Y\nw,N\n", ("a",), [[1], [0]]),
        ("id,0,1\nx,1,0\n", ("0", "1"), [[1, 0]]),
        ("score\n0,25\n1\n0,5\n", ("score",), [[0.25], [1], [0.5]]),
    ],
)
def test_headers(save, text, names, cells):
    table = read_table(save(text))
    assert (table.names, table.cells.tolist()) == (names, cells)


def test_a_first_row_that_could_be_either_needs_an_answer(save):
    path = save("0,1\n1,1\n0,0\n")
    with pytest.raises(ValueError, match="--header or --no-header"):
        read_table(path)
    assert len(read_table(path, header=True).cells) == 2
    assert len(read_table(path, header=False).cells) == 3


def test_pass_and_fail_state_the_direction(save):
    table = read_table(save("a,b\nPASS,fail\nfail,\n"), missing="fail")
    assert (table.values, table.cells.tolist()) == ("correct", [[1, 0], [0, 0]])


@pytest.mark.parametrize("spelling", ["{}", "{:.3f}", '"{}"', "{:.0%}", "word"])
def test_long_files_keep_every_row_and_line_number(save, spelling):
    cells = np.random.default_rng(0).integers(0, 2, (6000, 3))
    spell = (lambda cell: str(bool(cell))) if spelling == "word" else spelling.format
    lines = ["id,text,a,b,c"]
    for row, results in enumerate(cells.tolist()):
        text = f'"{row} first\n{"x" * 500}"' if 4000 <= row < 5000 else f"{'y' * 300}{row}"
        lines.append(
            f"{row:05},t{text}".replace('t"', '"', 1) + "," + ",".join(map(spell, results))
        )
    table = read_table(save("\n".join(lines)))
    assert np.array_equal(table.cells, cells)
    assert table.ids == tuple(f"{row:05}" for row in range(6000))
    with pytest.raises(ValueError, match="line 7002, column 'b': 'oops' is not a result"):
        read_table(save("\n".join([*lines, "last,end,0,oops,1"])))


def test_a_very_long_cell(save):
    assert read_records(save(f"log,a\n{'x' * 200_000},1\n")).rows == (("x" * 200_000, "1"),)


def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(CLEAN,), daemon=True).start()
    assert read_table(pipe).cells.tolist() == CELLS


def test_a_table_pickles_and_converts(save):
    table = pickle.loads(pickle.dumps(read_table(save("id,a\n007,1\n7,0\n"))))
    assert table.to_frame()["a"].to_dict() == {"007": 1, "7": 0}


def test_records_keep_text_and_line_numbers(save):
    records = read_records(save('Reviews\n\ntext;label;\n"fine,\nreally";007;\n;;\n dull ;0,50;\n'))
    assert records.header == ("text", "label")
    assert records.rows == (("fine,\nreally", "007"), ("dull", "0,50"))
    assert records.lines == (4, 7)


def test_records_from_json_keep_printed_digits(save):
    records = read_records(save('{"risk": 0.10}\n\n{"risk": 1.0, "n": 5}\n', "claims.jsonl"))
    assert (records.rows, records.lines) == ((("0.10", ""), ("1.0", "5")), (1, 3))


@pytest.mark.parametrize(
    ("text", "number"),
    [("8.50%", "0.0850"), ("\u22120,5", "-0.5"), ("1_0", None), ("1,000.5", None), ("inf", None)],
)
def test_plain_number(text, number):
    assert plain_number(text) == number


def test_decimal_commas_and_percents_leave_ids_alone(save):
    ids = tuple(f"{row},5%" for row in range(500))
    table = read_table(save("id;a;b\n" + "".join(f"{id};0,1;33,3%\n" for id in ids)))
    assert (table.ids, table.cells.tolist()) == (ids, [[0.1, 0.333]] * 500)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_numbers_are_exact_and_lines_are_counted(save, end):
    cells = np.random.default_rng(0).random((300, 5))
    lines = ["Title", "id,a,b,c,d,e"]
    lines += [f"{row:03}," + ",".join(map(repr, each)) for row, each in enumerate(cells.tolist())]
    text = end.join(lines)
    table = read_table(save(text))
    assert np.array_equal(table.cells, cells) and table.ids[7] == "007"
    for last, message in [("x,0,0,0,0,7", "line 303"), (f"{end}x,0,0,0,0,7", "line 304")]:
        with pytest.raises(ValueError, match=message):
            read_table(save(text + end + last))


@pytest.mark.parametrize("separator", ",\t ")
def test_cells_and_lines_are_those_of_pythons_csv_module(separator):
    rng = random.Random(0)
    for _ in range(5000):
        text = "".join(rng.choices([*'a1é,\t "\n\r', "\r\n"], k=rng.randrange(14)))
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        rows = [(cells or [""], reader.line_num + 1) for cells in reader]
        grid = Grid(text.encode(), ord(separator), 100, 100)
        assert [grid.row(at) or [""] for at in range(len(grid))] == [
            [cell.strip() for cell in cells] for cells, _ in rows
        ]
        assert grid.lines()[1:-1].tolist() == [line for _, line in rows[:-1]]


def test_kept_text_does_not_lose_its_quotation_marks(save):
    assert read_records(save('a , b\n"x, y" , "1"\n')).rows == (("x, y", "1"),)
    with pytest.raises(ValueError, match="line 3 is not valid CSV"):
        read_records(save('text,b\nx,0\n"Fine" she said,1\n'))

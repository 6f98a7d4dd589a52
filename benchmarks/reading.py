"""Reading tables and logs, against short scripts that use pandas or json.

A script that gives a data frame has made none of `read_table`'s checks.
"""

import csv
import json
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from harness import Row, Work, race, tenfold
from iclbound.readers import read_records, read_table, table_from_frame

# By default pandas parses a large CSV file on every core.
pd.set_option("mode.max_threads", 1)

EXAMPLE = Path(__file__).parents[1] / "examples" / "gpt2_sst2_errors.csv"
LOSSES = np.random.default_rng(0).random((10_000, 20))
ERRORS = (LOSSES < 0.2).astype(int)
PASSAGE = 'A “sentence” of the kind that prompts are made of, with a "quotation".\n' * 10
LONG = {"candidate_column": "model", "value_column": "score"}


def _frame(cells: np.ndarray, rows: int) -> pd.DataFrame:
    frame = pd.DataFrame(np.resize(cells, (rows, cells.shape[1]))).add_prefix("prompt_")
    return frame.rename(index="q{}".format).rename_axis("id").reset_index()


def _one_run(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    columns = {
        "id": np.arange(rows),
        "question": [f"What is the value of {at} plus {7 * at}, in words?" for at in range(rows)],
        "category": random.choice(["law", "art", "math"], rows),
        "gold": random.choice(list("ABCD"), rows),
        "prediction": random.choice(list("ABCD"), rows),
        "response": [f"Let me think.\nIt is {x}, so\nthe answer is B" for x in random.random(rows)],
        "latency": 9 * random.random(rows),
        "correct": random.random(rows) < 0.7,
    }
    return pd.DataFrame(columns)


def _write_csv(path: Path, cells: np.ndarray, rows: int, end: str = "\n", **style: Any) -> Path:
    """The rows recur under new ids, because formatting them all is slow."""
    header, *lines = pd.DataFrame(cells).add_prefix("p").to_csv(index=False, **style).splitlines()
    separator = style.get("sep", ",")
    with path.open("w", newline="") as file:
        file.write(f"id{separator}{header}{end}")
        file.writelines(f"q{row}{separator}{lines[row % len(lines)]}{end}" for row in range(rows))
    return path


#: Reading checks the layout too, so it need only stay within three times a plain parse.
WITHIN = 1 / 3


def _race(
    work: str, path: Path, rivals: dict[str, Callable[[Path], object]], **options: Any
) -> Row:
    scripts: dict[str, Work] = {name: partial(script, path) for name, script in rivals.items()}
    return race(
        f"`read_table`, {work}",
        partial(read_table, path, **options),
        scripts,
        WITHIN,
        WITHIN,
        rounds=3,
    )


def _csv_module(path: Path) -> object:
    with path.open(newline="", encoding="utf-8") as file:
        return [[cell.strip() for cell in row] for row in csv.reader(file)]


def _csv_rows(folder: Path) -> Iterator[Row]:
    path, pandas = folder / "t.csv", {"pandas": pd.read_csv}
    yield _race("CSV, 200 x 20", EXAMPLE, pandas)
    _write_csv(path, ERRORS, 1_000_000)
    yield _race("CSV, 1e6 x 20, 0/1", path, pandas)
    usual = partial(read_table, _write_csv(folder / "usual.csv", ERRORS, 100_000))
    yield from tenfold("`read_table`, CSV, 1e5 x 20, 0/1", usual, partial(read_table, path))
    for form, cells, style in [
        ("full precision", LOSSES, {}),
        ("quoted", ERRORS, {"quoting": csv.QUOTE_ALL}),
        ("CRLF", LOSSES.round(2), {"end": "\r\n"}),
        ("True/False", ERRORS > 0, {}),
    ]:
        yield _race(f"CSV, 1e5 x 20, {form}", _write_csv(path, cells, 100_000, **style), pandas)
    style = {"sep": ";", "decimal": ","}
    _write_csv(path, LOSSES.round(4), 100_000, **style)
    yield _race("CSV, 1e5 x 20, decimal commas", path, {"pandas": partial(pd.read_csv, **style)})
    yield _race(
        "CSV, 200 x 1e4", _write_csv(path, ERRORS.reshape(20, -1), 200), pandas, rows="examples"
    )

    frame = _frame(ERRORS, 20_000)
    frame.melt("id", var_name="model", value_name="score").to_csv(path, index=False)
    pivot = {"pandas": lambda path: pd.read_csv(path).pivot(index="id", columns="model")}
    yield _race("long CSV, 4e5 rows", path, pivot, **LONG)
    _one_run(100_000).to_csv(path, index=False)
    yield _race("CSV of one run with its answers, 1e5 rows", path, pandas)
    frame.iloc[:5000, :3].assign(text=PASSAGE + frame["id"]).to_csv(path, index=False)
    yield _race("CSV with passages, 5e3 rows", path, pandas)
    plain = {"the csv module": partial(_csv_module, path)}
    yield race(
        "`read_records`, CSV, 5e3 rows",
        partial(read_records, path),
        plain,
        WITHIN,
        WITHIN,
        rounds=2,
    )


def _other_table_rows(folder: Path) -> Iterator[Row]:
    frame, path = _frame(ERRORS, 20_000), folder / "t.json"
    frame.to_json(path, orient="records", lines=True)
    yield _race("JSON Lines, 2e4 x 20", path, {"pandas": partial(pd.read_json, lines=True)})
    frame[:200].to_json(small := folder / "small.json", orient="records")
    yield _race("JSON list, 200 x 20", small, {"pandas": pd.read_json})
    frame.to_json(path, orient="records")
    yield _race("JSON list, 2e4 x 20", path, {"pandas": pd.read_json})
    frame[:5000].to_json(path)
    yield _race("JSON columns, 5e3 x 20", path, {"pandas": pd.read_json})
    _frame(LOSSES, 2000).to_excel(path := folder / "t.xlsx", index=False)
    yield _race("xlsx, 2e3 x 20", path, {"pandas": pd.read_excel})
    frame = _frame(ERRORS, 200_000)
    frame.to_parquet(path := folder / "t.parquet")
    yield _race("Parquet, 2e5 x 20", path, {"pandas": pd.read_parquet})
    _one_run(100_000).to_parquet(path)
    yield _race("Parquet of one run with its answers, 1e5 rows", path, {"pandas": pd.read_parquet})

    def by_hand() -> object:
        ids, cells = frame["id"].tolist(), frame.drop(columns="id").to_numpy()
        return ids, len(set(ids)), cells, cells.min(), cells.max()

    ours = partial(table_from_frame, frame)
    yield race("`table_from_frame`, 2e5 x 20", ours, {"pandas": by_hand}, WITHIN, WITHIN)


def _lines(path: Path, records: list[dict[str, Any]]) -> Path:
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_text(text, encoding="utf-8")
    return path


def _picked(path: Path, *keys: str) -> object:
    with path.open(encoding="utf-8") as file:
        return [[record[key] for key in keys] for record in map(json.loads, file)]


def _lm_eval_sample(doc: int) -> dict[str, Any]:
    return {
        "doc_id": doc,
        "doc": {"question": PASSAGE, "answer": "4"},
        "target": "4",
        "arguments": {"gen_args_0": {"arg_0": PASSAGE * 5, "arg_1": {"until": ["\n"]}}},
        "resps": [[PASSAGE]],
        "filtered_resps": ["4"],
        "filter": "none",
        "metrics": ["acc"],
        **dict.fromkeys(["doc_hash", "prompt_hash", "target_hash"], f"{doc:064}"),
        "acc": float(doc % 3 > 0),
    }


def _promptfoo_result(test: int) -> dict[str, Any]:
    assertion, variables = {"type": "equals", "value": "4"}, {"question": f"What is {test}?"}
    tokens = dict.fromkeys(["total", "prompt", "completion", "cached", "numRequests"], 10)
    grading = {"pass": True, "score": 1, "reason": "Assertion passed", "tokensUsed": tokens}
    return {
        "gradingResult": grading | {"componentResults": [grading | {"assertion": assertion}]},
        "prompt": {"raw": PASSAGE, "label": "terse"},
        "promptIdx": 0,
        "provider": {"id": "echo", "label": ""},
        "response": {"output": PASSAGE, "tokenUsage": tokens},
        "success": test % 3 > 0,
        "testCase": {"vars": variables, "assert": [assertion], "options": {}, "metadata": {}},
        "testIdx": test,
        "tokenUsage": tokens | {"assertions": tokens},
        "vars": variables,
        "failureReason": 0,
    }


def _promptfoo_outcomes(path: Path) -> object:
    """Only the variables tell which results are repeats of one example."""
    with path.open(encoding="utf-8") as file:
        return [
            (row["promptIdx"], json.dumps(row["vars"], sort_keys=True), row["success"])
            for row in map(json.loads, file)
        ]


def _inspect_summary(id: int) -> dict[str, Any]:
    score = {"value": "ICC"[id % 3], "answer": "4", "explanation": PASSAGE}
    usage = {"echo": dict.fromkeys(["input_tokens", "output_tokens", "total_tokens"], 10)}
    sample = {"id": id, "epoch": 1, "input": PASSAGE, "target": "4", "metadata": {}}
    return sample | {"scores": {"match": score}, "model_usage": usage, "total_time": 0.5}


def _inspect_scores(samples: list[dict[str, Any]]) -> object:
    return [(sample["id"], sample["scores"]["match"]["value"] == "C") for sample in samples]


def _zipped_scores(path: Path) -> object:
    with zipfile.ZipFile(path) as archive:
        return _inspect_scores(json.loads(archive.read("summaries.json")))


def _log_rows(folder: Path) -> Iterator[Row]:
    path = _lines(folder / "log.jsonl", list(map(_lm_eval_sample, range(5000))))
    script = {"json": lambda path: _picked(path, "doc_id", "acc")}
    yield _race("lm-evaluation-harness, 5e3 samples", path, script)
    usual = partial(
        read_table, _lines(folder / "few.jsonl", list(map(_lm_eval_sample, range(500))))
    )
    yield from tenfold("`read_table`, lm-evaluation-harness, 500", usual, partial(read_table, path))
    _lines(path, list(map(_promptfoo_result, range(5000))))
    yield _race("promptfoo, 5e3 results", path, {"json": _promptfoo_outcomes})

    header = {"status": "success", "eval": {"task": "t", "model": "m", "dataset": {}, "config": {}}}
    summaries = list(map(_inspect_summary, range(2000)))
    messages = [{"role": role, "content": PASSAGE} for role in ("user", "assistant")]
    transcript = {"messages": messages, "events": [{"event": "model", "input": messages}] * 4}
    samples = [summary | transcript for summary in summaries]
    _lines(path, [header | {"samples": samples}])
    script = {"json": lambda path: _inspect_scores(json.loads(path.read_bytes())["samples"])}
    yield _race("Inspect .json, 2e3 samples", path, script)
    with zipfile.ZipFile(path := folder / "log.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        members = {f"samples/{sample['id']}_epoch_1": sample for sample in samples}
        for name, value in (members | {"header": header, "summaries": summaries}).items():
            archive.writestr(f"{name}.json", json.dumps(value, ensure_ascii=False))
    yield _race("Inspect .eval, 2e3 samples", path, {"zipfile and json": _zipped_scores})


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for part in (_csv_rows, _other_table_rows, _log_rows):
            yield from part(Path(folder))

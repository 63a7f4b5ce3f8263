import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import polars as pl
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from planted import SIGNAL, planted_table
from termsieve import load_transformer

COMMAND = [sys.executable, "-m", "termsieve_cli"]
COLUMNS = ["--text", "text", "--label", "label"]
QUICK = [*COLUMNS, "--generations", 5, "--no-baselines"]


def termsieve(*args, code=0):
    done = subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def bugs(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "bugs.csv"
    planted_table().write_csv(path)
    return path


@pytest.fixture(scope="module")
def run(bugs):
    out = bugs.parent / "run"
    printed = termsieve("select", bugs, *QUICK, "--out", out, "--json").stdout
    assert json.loads(printed) == json.loads((out / "result.json").read_bytes())
    return out


def test_help_loads_no_numerical_library():
    script = "import sys, termsieve_cli.main; print({'numpy', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_inspect_gives_rows_and_the_command_to_run(bugs):
    assert json.loads(termsieve("inspect", bugs, "--json").stdout)["rows"] == 240
    assert "--text text --label label" in termsieve("inspect", bugs).stdout


def test_a_result_repeats_from_its_own_settings(bugs, run, tmp_path):
    termsieve("select", bugs, "--settings", run / "result.json", "--out", tmp_path, "--threads", 1)
    assert contents(tmp_path) == contents(run)
    assert {"terms.csv", "stop_list.txt", "history.csv", "report.html"} <= set(contents(run))


def test_predict_keeps_the_input_and_adds_the_deciding_words(run, tmp_path):
    rows = {"score": ["007", "-1", "=1+1"], "TEXT": ["unseen words", "Exploits, bypass!", None]}
    pl.DataFrame(rows).write_parquet(tmp_path / "new.parquet")
    termsieve("predict", run, tmp_path / "new.parquet", "--out", tmp_path / "out.jsonl")
    scored = pl.read_ndjson(tmp_path / "out.jsonl")
    assert scored.columns == ["input_score", "TEXT", "predicted", "score", "rank", "because"]
    assert scored["input_score"].to_list() == rows["score"]
    assert scored["predicted"].to_list() == ["other", "security", "other"]
    assert (scored["rank"][1], set(scored["because"][1].split(", "))) == (1, {"exploits", "bypass"})


def test_predict_takes_a_file_with_no_rows(run, tmp_path):
    (tmp_path / "new.csv").write_text("id,text\n")
    termsieve("predict", run, tmp_path / "new.csv", "--sort", "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "id,text,predicted,score,rank,because\n"


def test_a_saved_run_is_a_transformer_and_its_stop_list_suits_scikit_learn(run):
    transformer, texts = load_transformer(run), planted_table()["text"].to_list()
    names, matrix = list(transformer.get_feature_names_out()), transformer.transform(texts)
    for word in SIGNAL:
        column = names.index(f"text:{word}")
        assert matrix[:, [column]].toarray().ravel().tolist() == [t.count(word) for t in texts]
    stop_list = (run / "stop_list.txt").read_text().split()
    assert not set(CountVectorizer(stop_words=stop_list).fit(texts).vocabulary_) & set(stop_list)


def test_a_folder_is_overwritten_only_when_asked_and_other_files_stay(bugs, run, tmp_path):
    assert "an earlier result" in termsieve("select", bugs, *QUICK, "--out", run, code=2).stderr
    (tmp_path / "notes.txt").write_text("mine")
    assert "other files" in termsieve("select", bugs, *QUICK, "--out", tmp_path, code=2).stderr
    termsieve("select", bugs, *QUICK, "--out", tmp_path, "--overwrite")
    termsieve("select", bugs, *QUICK, "--out", tmp_path, "--overwrite", "--outer-folds", 0)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert not (tmp_path / "held_out.csv").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--text", "txet", "--label", "label"], "The nearest: 'text'"),
        ([*COLUMNS, "--alpha", 0], "alpha=0"),
        ([*COLUMNS, "--min-share", 99], "No term is left"),
        (["--text", "text"], "'label' is required"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_nothing(bugs, tmp_path, flags, cause):
    assert cause in termsieve("select", bugs, *flags, "--out", tmp_path / "out", code=2).stderr
    assert not any(tmp_path.iterdir())


def test_a_newer_model_format_is_refused_by_name(bugs, run, tmp_path):
    stored = json.loads((run / "model.json").read_bytes())
    (tmp_path / "model.json").write_text(json.dumps(stored | {"format": 99}))
    refused = termsieve("predict", tmp_path, bugs, "--out", tmp_path / "out.csv", code=2)
    assert "format 99" in refused.stderr


def test_labels_stay_text_in_the_terminal(tmp_path):
    hostile = pl.col("label").replace("security", "[bold]x\x1b[2J")
    planted_table().with_columns(hostile).write_csv(tmp_path / "in.csv")
    printed = termsieve("select", tmp_path / "in.csv", *QUICK, "--out", tmp_path / "out").stdout
    assert "[bold]x" in printed
    assert "\x1b" not in printed


def recorded_tasks(checkpoint):
    address = f"file:{checkpoint}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
        return db.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes_to_the_result_of_an_unbroken_one(bugs, tmp_path, stop):
    long = ["select", bugs, *COLUMNS, "--no-baselines", "--strategy", "ig", "--generations", 1500]
    out = tmp_path / "broken"
    with subprocess.Popen(
        [*COMMAND, *map(str, long), "--out", out],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    ) as running:
        while running.poll() is None and recorded_tasks(out / ".checkpoint.sqlite") < 50:
            time.sleep(0.02)
        running.send_signal(stop)
    assert "--resume" in termsieve(*long, "--out", out, code=2).stderr
    termsieve(*long, "--out", out, "--resume")
    termsieve(*long, "--out", tmp_path / "whole")
    assert contents(out) == contents(tmp_path / "whole")

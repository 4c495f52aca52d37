import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import COMPLAINTS, REVIEWS, read_jsonl, templated_reviews, write_jsonl

from nutgraf import checkpoint
from nutgraf.cli import main
from nutgraf.summarizing import summarize_texts

TEXTS = [pair.text for pair in REVIEWS]


def nutgraf(command):
    return main(command.split())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "reviews.jsonl", templated_reviews(40))


def test_the_installed_command_prints_one_summary_a_line_and_nothing_else():
    texts = [TEXTS[0], "", COMPLAINTS[0].text]
    done = subprocess.run([sys.executable, "-m", "nutgraf", "summarize", *texts], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout.splitlines(), done.stderr) == (0, summarize_texts(texts), "")


def test_summarize_keeps_every_row_and_column(capsys):
    texts = [TEXTS[0], None, "Батарея быстро садится", "long " * 10_001, TEXTS[1]]
    rows = [{"id": f"00{n}", "text": text, "tags": [n]} for n, text in enumerate(texts)] + [{"other": 1}]
    write_jsonl(Path("in.jsonl"), rows)
    assert nutgraf("summarize --input in.jsonl --output out.jsonl") == 0
    first, last = summarize_texts(TEXTS[:2])
    expected = [first, "", "", "", last, ""]
    assert read_jsonl(Path("out.jsonl")) == [
        row | {"generated_summary": s} for row, s in zip(rows, expected, strict=True)
    ]
    messages = capsys.readouterr().err
    assert "left 1 summary empty" in messages and "row 4 has no summary" in messages
    assert nutgraf("summarize --input in.jsonl") == 0 and capsys.readouterr().out.splitlines() == expected


def test_train_then_evaluate(capsys):
    assert (
        nutgraf("train --train reviews.jsonl --output model --max-steps 2 --set hidden_size=8 --set copy_cues=False")
        == 0
    )
    config = json.loads(Path("model/config.json").read_text())
    assert (config["hidden_size"], config["copy_cues"]) == (8, False) and capsys.readouterr().out == ""
    assert nutgraf("evaluate --test reviews.jsonl --model model --model oracle --json") == 0
    scores = json.loads(capsys.readouterr().out)
    assert list(scores) == ["model", "oracle"] and scores["oracle"]["rouge1"] == 66.67
    gain = scores["oracle"]["rouge1"] - scores["model"]["rouge1"]
    assert scores["oracle"]["rouge1_difference"] == pytest.approx(gain, abs=0.02)
    assert nutgraf("evaluate --test reviews.jsonl --model oracle --model lead") == 0
    header, oracle, lead = capsys.readouterr().out.splitlines()
    assert "rouge1 - first [95%]" in header and "[" not in oracle and "-66.67 [-66.67, -66.67]" in lead
    assert nutgraf("evaluate --test reviews.jsonl --model oracle") == 0
    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines()] == [
        ["model", "rouge1"],
        ["oracle", "66.67"],
    ]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("summarize", "give either texts"),
        ("summarize --input missing.csv --output out.csv", "missing.csv: No such file"),
        ("summarize --input reviews.jsonl --output out.csv --text-column body", "no column 'body'"),
        ("summarize --input reviews.jsonl --output reviews.jsonl --overwrite", "also an input"),
        ("summarize --input reviews.jsonl --output taken.csv", "--overwrite"),
        ("summarize --input reviews.jsonl --output out.docx", "must end in"),
        ("summarize --input reviews.jsonl --group-by shop", "no column 'shop'"),
        ("summarize --input reviews.jsonl --group-by summary --plain", "takes no"),
        ("summarize hello --focus ...", "must be a word"),
        ("report --input reviews.jsonl --output out.csv", "must end in .html"),
        ("report --input reviews.jsonl --output out.html --date-column summary", "has no dates"),
        ("train --train reviews.jsonl --output model --log-with nothing", "not an installed tracker"),
        ("summarize hello --model ./no/such/model", "not bundled"),
        ("summarize hello --model .", "no config.json"),
        ("summarize hello --device abacus", "'abacus' is not available"),
        ("train --train taken.csv --output model", "no usable rows"),
        ("train --train reviews.jsonl --output .", "--overwrite"),
        ("train --train reviews.jsonl --output model --vectors reviews.jsonl", "not a GloVe"),
        (
            "train --train reviews.jsonl --output model --from reviews-en --set hidden_size=3",
            "do not fit the checkpoint",
        ),
        ("train --train reviews.jsonl --output model --from reviews-en --architecture topic-graph", "keeps its family"),
        ("lexicon --input reviews.jsonl --output out.json --parser nowhere", "spacy download"),
        ("evaluate --test reviews.jsonl --summary-column headline", "no column 'headline'"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(capsys, command, cause):
    Path("taken.csv").write_text("text,summary\nx,\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert nutgraf(command) == 1
    output = capsys.readouterr()
    [line] = output.err.splitlines()
    assert cause in line and output.out == "" and {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", ["model.safetensors", "vocab.json", "lexicon.json", "tokenizer_config.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:200])])
def test_a_damaged_checkpoint_is_refused(capsys, name, damage):
    shutil.copytree(checkpoint("reviews-en"), "model")
    damage(Path("model", name))
    assert nutgraf("summarize hello --model model") == 1
    assert "cannot load the model in model" in capsys.readouterr().err

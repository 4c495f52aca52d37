import os
import re
import runpy
import sys
from pathlib import Path

import datasets
import pytest
from accelerate.state import AcceleratorState
from transformers import pipeline

from nutgraf.loading import load_model

EXAMPLES = Path(__file__).parents[1] / "examples"
TEXT = "The design is great and the price is fair."


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs an example with `tmp_path / "out"` as its output, and gives what it printed."""

    def run(name, *arguments, data="reviews.csv"):
        AcceleratorState._reset_state(reset_partial_state=True)
        monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
        monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
        monkeypatch.setattr(sys, "argv", [name, str(EXAMPLES / data), str(tmp_path / "out"), *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name))
        return capsys.readouterr().out

    return run


def test_fine_tune(run):
    assert {"grinder", "great", "quiet"} & set(run("fine_tune.py").lower().split())


@pytest.mark.skipif(not os.environ.get("NUTGRAF_TEST_PARSER"), reason="needs spaCy's parser: set NUTGRAF_TEST_PARSER")
def test_paper_recipe(run, tmp_path):
    assert "summary_text" in run("paper_recipe.py", os.environ["NUTGRAF_TEST_PARSER"])
    model, tokenizer = load_model(tmp_path / "out/rhtd")
    assert model.config.architecture == "rhtd" and not model.config.grounded and "design" in tokenizer.lexicon.aspects


def test_topic_graph(run, encoder):
    title, *topics = run("topic_graph.py", encoder, data="complaints.csv").splitlines()
    assert title and len(topics) == 4


@pytest.mark.parametrize("family", ["bundled", "topic-graph"])
def test_seq2seq_trainer(run, tiny, tmp_path, family):
    start = []
    if family != "bundled":
        tiny(family)[0].save_pretrained(tmp_path / "start")
        start = [tmp_path / "start"]
    assert float(re.search(r"ROUGE-1 (\S+)", run("seq2seq_trainer.py", *start))[1]) > (0 if start else 20)
    assert pipeline("summarization", model=str(tmp_path / "out"))(TEXT)[0]["summary_text"]
    assert {"pipeline_summarization.py", "README.md", "vocab.json"} < {
        file.name for file in (tmp_path / "out").iterdir()
    }


def test_accelerate_loop(run, tmp_path):
    first, _, last = map(float, re.findall(r"loss (\S+)", run("accelerate_loop.py")))
    assert last < first and pipeline("summarization", model=str(tmp_path / "out"))(TEXT)[0]["summary_text"]


def test_summarize_dataset(run, tmp_path):
    run("summarize_dataset.py")
    assert all(datasets.load_from_disk(tmp_path / "out")["generated_summary"])

"""Sentiment, aspects and confidence: learning them, `analyze=True`, the command, and their scores."""

import json
import random

import pyarrow as pa
import pytest
from pyarrow import parquet
from samples import TINY_GRAPH, TINY_TYPED, read_jsonl, templated_reviews, write_jsonl
from transformers import pipeline

from nutgraf.cli import main
from nutgraf.data.labels import Aspect, Labels, labels_of
from nutgraf.data.reading import Table
from nutgraf.evaluation.analysis_scores import score_analysis
from nutgraf.summarizing import summarize_texts
from nutgraf.training import train

TEXTS = [
    "The pizza was delicious but the waiter was rude.",
    "",
    "Батарея быстро садится",
    "幸福路的路灯坏了三个月，请尽快维修。",
]
COLUMNS = ["generated_summary", "sentiment", "praised", "criticized", "confidence"]


def labelled_reviews(count, seed=0):
    """Its labels call `fine` a complaint, which no bundled model would."""
    for text, summary in templated_reviews(count, seed):
        opinion, aspect = summary.split()
        polarity = "positive" if opinion in ("great", "slow", "poor") else "negative"
        aspects = [{"aspect": aspect, "polarity": polarity}]
        yield {"text": text, "summary": f"{aspect} is {opinion}", "sentiment": polarity, "aspects": aspects}


@pytest.mark.parametrize("architecture", ["htd", "topic-graph"])
def test_both_families_learn_the_rows_own_labels(architecture, encoder, tmp_path, capsys):
    is_graph = architecture == "topic-graph"
    settings = (TINY_GRAPH if is_graph else TINY_TYPED) | {"learning_rate": 1e-2, "batch_size": 16, "patience": 99}
    options = {"architecture": architecture, "encoder": encoder if is_graph else None, "settings": settings}
    train(write_jsonl(tmp_path / "a.jsonl", labelled_reviews(200)), tmp_path / "model", max_steps=200, **options)
    test = write_jsonl(tmp_path / "test.jsonl", labelled_reviews(30, seed=1))
    assert main(["evaluate", "--test", str(test), "--model", str(tmp_path / "model"), "lead", "--json"]) == 0
    ours, lead = json.loads(capsys.readouterr().out).values()
    assert min(ours["rouge1"], ours["sentiment"], ours["aspect_f1"]) > 90 and ours["flipped"] < 10
    assert "sentiment" not in lead and json.loads((tmp_path / "model/config.json").read_bytes())["extractive"]
    assert main(["evaluate", "--test", str(test), "--model", "lead", str(tmp_path / "model")]) == 0
    assert "aspect_f1" in capsys.readouterr().out


def test_the_bundled_model_supplies_the_labels_that_rows_lack(tmp_path):
    chance, verdicts = random.Random(0), {"excellent": "positive", "terrible": "negative"}
    words = [(chance.choice(["screen", "battery"]), chance.choice(list(verdicts))) for _ in range(100)]
    rows = [{"text": f"The {a} on number {n} is {o}.", "summary": f"{o} product"} for n, (a, o) in enumerate(words)]
    train(write_jsonl(tmp_path / "a.jsonl", rows), tmp_path / "model", max_steps=150, settings=TINY_TYPED)
    summarize = pipeline("summarization", model=str(tmp_path / "model"))
    for opinion, polarity in verdicts.items():
        [result] = summarize(f"The screen on number 7 is {opinion}.", analyze=True)
        assert (result["summary_text"], result["sentiment"]) == (f"{opinion} product", polarity)
        assert result["aspects"] == [{"aspect": "screen", "polarity": polarity, "span": (4, 10)}]


def test_the_pipeline_adds_its_findings_to_the_same_summaries():
    summarize = pipeline("summarization")
    mixed, empty, foreign, complaint = results = summarize(TEXTS, analyze=True)
    assert [one["summary_text"] for one in results] == [one["summary_text"] for one in summarize(TEXTS)]
    assert mixed["sentiment"] == "mixed" and 0.5 < mixed["confidence"] <= 1
    assert {one["aspect"]: one["polarity"] for one in mixed["aspects"]} == {"pizza": "positive", "waiter": "negative"}
    assert empty == foreign == {"summary_text": "", "sentiment": None, "confidence": None, "aspects": [], "place": None}
    assert complaint["place"] == "幸福路" and complaint["sentiment"] == "negative"


@pytest.mark.parametrize("options", [{}, {"focus": "waiter"}, {"num_return_sequences": 2}, {"explain": True}])
def test_a_span_points_into_the_text_as_it_was_passed(options):
    text = "Hi team,\n<p>The pizza was delicious&nbsp;but the <b>waiter</b> was rude.</p>"
    for result in pipeline("summarization")(text, analyze=True, **options):
        assert {text[slice(*one["span"])] for one in result["aspects"]} == {"pizza", "waiter"}


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
def test_the_command_adds_five_columns_and_loses_none(suffix, tmp_path):
    parquet.write_table(pa.table({"sentiment": [3, 2, 1, 0], "text": TEXTS}), source := tmp_path / "in.parquet")
    assert main(["analyze", "--input", str(source), "--output", str(output := tmp_path / f"out.{suffix}")]) == 0
    table = Table(output, columns=["text"])
    rows = list(table)
    assert table.columns == ["input_sentiment", "text", *COLUMNS]
    assert [int(row["input_sentiment"]) for row in rows] == [3, 2, 1, 0]
    assert [row["generated_summary"] or "" for row in rows] == summarize_texts(TEXTS)
    assert [rows[0][name] for name in COLUMNS[1:4]] == ["mixed", "pizza", "waiter"] and not rows[1]["confidence"]
    assert isinstance(rows[0]["confidence"], str if suffix == "csv" else float)


def test_what_analyze_writes_is_read_as_labels(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": TEXTS[0]}])
    assert main(["analyze", "--input", str(source), "--output", str(tmp_path / "out.jsonl")]) == 0
    aspects = (Aspect("pizza", "positive"), Aspect("waiter", "negative"))
    assert labels_of(read_jsonl(tmp_path / "out.jsonl")[0])[:2] == ("mixed", aspects)


@pytest.mark.parametrize(
    "row", [{}, {"sentiment": 0.7, "aspects": "lid, pot"}, {"sentiment": "POS", "aspects": ["lid"]}]
)
def test_a_column_that_holds_something_else_is_no_label(row):
    assert labels_of(row) == Labels()


def test_the_scores():
    def labels(sentiment, *names):
        return Labels(sentiment, tuple(Aspect(name, "negative") for name in names))

    wanted = [labels("negative", "battery life", "lid"), labels("negative"), Labels("mixed"), Labels()]
    found = [labels("negative", "Battery", "life"), labels("positive"), labels("mixed", "pot"), labels("neutral")]
    assert score_analysis(found, wanted) == pytest.approx({"sentiment": 200 / 3, "flipped": 50, "aspect_f1": 50})

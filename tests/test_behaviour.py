"""The bundled models on hard, model-written cases that they were never trained on."""

import re
from pathlib import Path

import pytest
from samples import read_jsonl
from transformers import pipeline

CASES = read_jsonl(Path(__file__).with_name("behaviour.jsonl"))
GUARANTEED = ("negation", "tiny", "no-invention", "name", "personal")


@pytest.fixture(scope="module")
def results():
    return pipeline("summarization", dtype="float32")([case["text"] for case in CASES], analyze=True)


def headline_passes(case, result):
    def has(pattern):
        return re.search(pattern, result["summary_text"], re.IGNORECASE)

    return all(map(has, case.get("must", []))) and not any(map(has, case.get("never", [])))


def analysis_passes(case, result):
    is_reversed = any(
        noun.lower() in found["aspect"].lower() and found["polarity"] not in (polarity, "neutral")
        for noun, polarity in case.get("aspects", {}).items()
        for found in result["aspects"]
    )
    return result["sentiment"] in case.get("sentiment", [result["sentiment"]]) and not is_reversed


def test_most_cases_pass(results):
    passed = sum(headline_passes(*both) and analysis_passes(*both) for both in zip(CASES, results, strict=True))
    assert passed >= 0.8 * len(CASES)


def test_the_guaranteed_kinds_hardly_ever_fail(results):
    both = zip(CASES, results, strict=True)
    failed = [case["text"] for case, result in both if case["kind"] in GUARANTEED and not headline_passes(case, result)]
    assert len(failed) <= 2, failed


def test_traditional_script_is_read_like_simplified_and_written_as_it_came():
    texts = ["这家店的牛肉面很难吃，服务态度也很差。", "這家店的牛肉麵很難吃，服務態度也很差。"]
    simplified, traditional = pipeline("summarization")(texts, analyze=True)
    assert traditional["summary_text"] == simplified["summary_text"].translate(str.maketrans(*texts))
    assert traditional["sentiment"] == "negative" and traditional["confidence"] == simplified["confidence"]

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer
from samples import REVIEWS

from nutgraf.data.pairs import Pair
from nutgraf.evaluation import SummaryMetric
from nutgraf.evaluation.baselines import BASELINES, LEAD_WORDS, sentences_of
from nutgraf.evaluation.significance import paired_difference
from nutgraf.evaluation.tokens import ScoringTokenizer


def compute(predictions, references, **options):
    return SummaryMetric().compute(predictions=predictions, references=references, **options)


def test_english_rouge_equals_the_reference_library():
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    pairs = [*REVIEWS, Pair("Batteries don't last; Wi-Fi running", "the battery lasted, wifi runs")]
    scores = compute(*map(list, zip(*pairs, strict=True)))
    for name in scorer.rouge_types:
        expected = [scorer.score(summary, text)[name].fmeasure for text, summary in pairs]
        assert scores[name] == pytest.approx(100 * sum(expected) / len(pairs))


def test_chinese_is_scored_by_character_with_latin_runs_whole():
    assert compute(["A7县路灯"], ["A7县路灯"])["rouge2"] == 100
    assert compute(["a7县路灯"], ["A8县路面"])["rouge1"] == 50


def test_specific_distinct_and_empty():
    stock = " ".join(f"w{n}" for n in range(100))
    scores = compute(["w1 hinge", "W1 hinge!", "w2 cable", "!"], [f"{stock} hinge", f"{stock} lid", stock, stock])
    assert (scores["specific"], scores["distinct"], scores["empty"]) == (40, 75, 25)


def test_invented_numbers():
    sources = ["lasted ３ days", "don&#39;t", "lasted 13 days", "no number"]
    assert compute(["3 days", "39", "3 days", "fine"], ["x"] * 4, sources=sources)["invented_numbers"] == 50


def test_the_interval_is_of_the_paired_difference():
    hard_or_easy = np.random.default_rng(0).normal(50, 30, 400)
    gains = np.tile([3.0, -1.0], 200)  # a mean of 1 and a standard error of 0.1
    assert paired_difference(hard_or_easy + gains, hard_or_easy) == pytest.approx((1, 0.8, 1.2), abs=0.03)


def test_sentences():
    assert sentences_of('It is 8.9" wide.But slow!  Why?<br />Sad') == ['It is 8.9" wide.', "But slow!", "Why?", "Sad"]
    assert sentences_of("他说“坏了。”灯不亮！！请修") == ["他说“坏了。”灯不亮！！", "请修"]


def extract(name, *pairs):
    return BASELINES[name](pairs, ScoringTokenizer([pair.summary for pair in pairs]))


def test_lead_counts_words_or_characters():
    assert extract("lead", Pair("good, " * 50, "x")) == [", ".join(["good"] * LEAD_WORDS[False])]
    assert extract("lead", Pair("灯，" * 50, "灯")) == ["，".join("灯" * LEAD_WORDS[True])]


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (
            Pair("Hello there. Poor battery. We met. Great screen.", "poor battery, great screen"),
            "Poor battery. Great screen.",
        ),
        (Pair("领导您好。路灯坏了。谢谢。", "路灯损坏"), "路灯坏了。"),
    ],
)
def test_the_oracle_adds_sentences_while_they_help(pair, expected):
    assert extract("oracle", pair) == [expected]


@pytest.mark.parametrize("name", ["textrank", "pacsum"])
def test_graph_baselines_pick_the_central_sentence(name):
    english = Pair("Hello all. Battery and screen and cable broke. Battery died. Screen cracked. Cable frayed.", "x")
    chinese = Pair("领导您好。路灯电梯水管都坏。路灯不亮。电梯停运。水管漏了。", "坏")
    assert extract(name, english, Pair("!!!", "x")) == ["Battery and screen and cable broke.", ""]
    assert extract(name, chinese) == ["路灯电梯水管都坏。"]

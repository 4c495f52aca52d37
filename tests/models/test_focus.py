"""`focus` and `explain`."""

import pytest
from samples import COMPLAINTS
from transformers import pipeline

from nutgraf.models.explaining import copied_spans
from nutgraf.models.focus import Focus

REVIEW = "The screen is bright and sharp. Sadly the batteries die within an hour, but the Qwyx stand is handy."


@pytest.fixture(scope="module")
def pipe():
    return pipeline("summarization")


@pytest.mark.parametrize(
    ("focus", "named", "unnamed"),
    [("battery", "batteries", "screen"), ("SCREEN", "screen", "batteries"), ("qwyx stand", "Qwyx stand", "screen")],
)
def test_a_summary_is_about_its_focus_alone(pipe, focus, named, unnamed):
    [result] = pipe(REVIEW, focus=focus)
    assert named.lower() in result["summary_text"].lower() and unnamed not in result["summary_text"]


def test_a_text_that_says_nothing_of_the_focus_gets_an_empty_summary(pipe):
    results = pipe([REVIEW, "A standard screensaver.", None, COMPLAINTS[0].text], focus="stand")
    assert [bool(result["summary_text"]) for result in results] == [True, False, False, False]


def test_a_focus_matches_its_singular_and_plural_and_no_more():
    same = [("lens", "lenses"), ("cookies", "cookie"), ("knife", "knives"), ("boxes", "box"), ("shoe", "shoes")]
    assert all(Focus(one).is_in(other) and Focus(other).is_in(one) for one, other in same)
    assert not any(Focus(one).is_in(other) for one, other in [("car", "cares"), ("news", "new"), ("plan", "planes")])


def test_a_chinese_focus(pipe):
    [result] = pipe("小区的电梯经常停运，老人上下楼很困难。另外，门口的垃圾一个星期没人清理。", focus="垃圾")
    assert "垃圾" in result["summary_text"] and "电梯" not in result["summary_text"]


def test_a_focus_adds_no_negation(pipe):
    assert "not" not in pipe("The motor is strong and never stalls.", focus="motor")[0]["summary_text"]


def test_a_quote_keeps_to_the_focus():
    assert Focus("lid").quote("I use it daily, the lid never shuts properly, and my cat hates it.") == (
        "the lid never shuts properly"
    )


def test_a_quote_too_long_for_a_headline_gives_way_to_the_name():
    assert Focus("lid").quote("The Lids " + "really " * 20 + "leak") == "Lids"


def test_a_focus_passes_over_a_mention_that_judges_nothing():
    text = "I put the lid on the shelf. The lid leaks all over."
    assert Focus("lid").narrowed(text, [(32, 35)]) == "The lid leaks all over."


def test_a_focus_keeps_a_negator_that_stands_before_it():
    text = "I can't say the screen is sharp and the battery is good."
    assert Focus("battery").narrowed(text) == text


def test_a_focus_hides_personal_details(pipe):
    text = "The refund for order 88231907 never came, Kim is furious.\n\nRegards,\nKim Oduya"
    assert not {"88231907", "Kim"} & set(pipe(text, focus="refund")[0]["summary_text"].split())
    assert Focus("refund").quote(text) == "The refund for order never came"


def test_each_word_is_explained(pipe):
    text = "<p>Sadly the&nbsp;battery is terrible, and so is the support.</p>"
    result, empty = pipe([text, ""], explain=True, focus="battery")
    words = {word["word"].lower(): word for word in result["words"]}
    assert words["battery"] == {"word": "battery", "type": "aspect", "copied": True, "span": (18, 25)}
    assert all(
        text[slice(*one["span"])].lower() == key if one["copied"] else key not in text for key, one in words.items()
    )
    assert empty == {"summary_text": "", "words": []}


def test_a_word_is_traced_to_the_longest_shared_phrase():
    assert copied_spans("wow, poor lid", "poor fit and poor lid", False) == [None, None, (13, 17), (18, 21)]


def test_the_topic_graph_explains_its_topics(tiny):
    model, tokenizer = tiny("topic-graph", pairs=COMPLAINTS)
    [result] = pipeline("summarization", model=model, tokenizer=tokenizer)(COMPLAINTS[0].text, explain=True)
    topics = result["topics"]
    assert len(topics) == 3 and sum(topic["share"] for topic in topics) == pytest.approx(1)
    top = max(topics, key=lambda topic: topic["share"])["words"]
    assert len(top) == 10 and any(word in COMPLAINTS[0].text for word in top)

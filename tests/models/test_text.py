import pytest
from hypothesis import given
from hypothesis import strategies as st

from nutgraf.models.language import language_of, languages_of
from nutgraf.models.text import clean, split_words, word_spans

MARKUP = ["<br />", "&amp;", "&#39;", "&nbsp;", "\u200b", "\t", " ", "<", "&", "don", "t", ".", "中", "8", '"', "é"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Wi-Fi on the 8.9\" doesn't work", ["Wi-Fi", "on", "the", '8.9"', "doesn't", "work"]),
        ("fine.But slow,and hot", ["fine", ".", "But", "slow", ",", "and", "hot"]),
        ("good<br />bad<BR>so&lt;br /&gt;so", ["good", "bad", "so", "so"]),
        ("don&#39;t &quot;buy&quot; AT&amp;T &amp;amp;", ["don't", '"', "buy", '"', "AT&T", "&"]),
        ("a\xa0b\u3000c\t\t\td&nbsp;e\x00f\u200bg", ["a", "b", "c", "d", "e", "fg"]),
        ("$1,299.99 50% 10:30 4/5 A+ U.S.", ["$1,299.99", "50%", "10:30", "4/5", "A+", "U.S."]),
        ("mail jo.b@example.com or example.com!!!", ["mail", "jo.b@example.com", "or", "example.com", "!!!"]),
        ("x <3 y and a<b or c>d", ["x", "<", "3", "y", "and", "a", "<", "b", "or", "c", ">", "d"]),
        ("नमस्ते 👨‍👩‍👧 小米手环", ["नमस्ते", "👨‍👩‍👧", "小米手环"]),
        ("R&D;", ["R&D", ";"]),
    ],
)
def test_words(text, words):
    assert split_words(text) == words


def test_chinese_is_split_by_character():
    assert split_words("A7县“WiFi”2024-01-05𠮷", by_character=True) == [
        "A7",
        "县",
        "“",
        "WiFi",
        "”",
        "2024-01-05",
        "𠮷",
    ]


def test_spans_point_into_the_raw_text():
    text = "<p>It&#39;s fine.But<br />slow&nbsp;&amp; hot"
    assert [text[start:end] for start, end in word_spans(text)] == [
        "It&#39;s",
        "fine",
        ".",
        "But",
        "slow",
        "&amp;",
        "hot",
    ]


@given(st.text() | st.lists(st.sampled_from(MARKUP)).map("".join), st.booleans())
def test_words_cover_the_text_and_spans_give_them_back(text, by_character):
    words, spans = split_words(text, by_character), list(word_spans(text, by_character))
    assert "".join(words) == "".join(clean(text).split())
    assert [clean(text[start:end]) for start, end in spans] == words


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Sturdy frame, crisp sound", "en"),
        ("BROKEN", "en"),
        ("We’ve had great results. Non-stick pan from Amazon.com 👍", "en"),
        ("Bought it in Los Angeles, and it is de facto the best", "en"),
        ("The 小米 band from Привет is great", "en"),
        ("我的iPhone 15 Pro无法开机", "zh"),
        (" " * 1000 + "1" * 1000 + "路灯坏了", "zh"),
        ("La batería es muy mala y no funciona", "other"),
        ("Das Gerät ist nicht gut", "other"),
        ("Батарея быстро садится", "other"),
        ("電池がすぐに切れます", "other"),
        ("배터리가 빨리 닳아요", "other"),
        ("!!! 123 😡<br />", None),
    ],
)
def test_language(text, language):
    assert language_of(text) == language


def test_a_stray_text_does_not_add_a_language():
    assert languages_of(["It is good"] * 50 + ["很好用"]) == ["en"]


def test_foreign_names_do_not_make_a_text_foreign():
    assert language_of("Posada de los Reyes near Plaza del Sol: lovely quiet patio") == "en"
    assert language_of("La Posada de los Reyes es muy bonita y tranquila") == "other"

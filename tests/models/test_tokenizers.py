import pickle

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import COMPLAINTS, summarize
from transformers import TextIteratorStreamer

from nutgraf.data.pairs import Pair
from nutgraf.models.lexicon import WordType
from nutgraf.models.text import MAX_CHARACTERS, clean, split_words
from nutgraf.models.token_ids import BOS, EOS, UNKNOWN

ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=60)  # half emoji included


@pytest.fixture(scope="module", params=["htd", "topic-graph"])
def family(request):
    return request.param


@pytest.fixture(scope="module")
def english(tiny, family):
    return tiny(family)


@pytest.fixture(scope="module")
def chinese(tiny, family):
    return tiny(family, pairs=COMPLAINTS[:2])


def round_trip(tokenizer, text):
    return tokenizer.decode(tokenizer(text)["input_ids"], skip_special_tokens=True)


def copy_out(model, tokenizer, text, summary):
    """What `generate` returns when the model writes the words of this summary."""
    inputs = tokenizer([text], text_target=[summary], return_tensors="pt")
    source = model.collapse(inputs["input_ids"])
    written = torch.nn.functional.pad(source.output_ids_of(model.collapse(inputs["labels"])), (1, 0), value=BOS)
    return tokenizer.batch_decode(source.spell_out(source.summary(written)), skip_special_tokens=True)[0]


@pytest.mark.parametrize(
    "text",
    [
        "The Wi-Fi on my 8.9\" iPad is GREAT, isn't it?!",
        'It said "battery low" (twice); I don’t care... 5* and/or 1~2',
        "Straße İstanbul ǅ Привет مرحبا नमस्ते 小米手环 😡",
        "Only .5 inch, $.99 w/ case, reads .pdf, made in the U.S.A or U.K.",
        "The </s> and <pad> and <unk> are text",
    ],
)
def test_english_survives_a_round_trip(english, text):
    assert round_trip(english[1], text) == text


@pytest.mark.parametrize("text", [*(pair.text for pair in COMPLAINTS), "3#楼,A1,A2,满3*4米…‘好’"])
def test_chinese_survives_a_round_trip(chinese, text):
    assert round_trip(chinese[1], text) == text


def test_spacing_is_mended(english, chinese):
    assert round_trip(english[1], "fine.But  slow ,\thot !<br />Sad") == "fine. But slow, hot! Sad"
    assert round_trip(chinese[1], "路灯 坏了\u3000。 请 维修") == "路灯坏了。请维修"


@given(text=ANY_TEXT)
def test_no_character_is_lost(english, chinese, text):
    for _, tokenizer in (english, chinese):
        assert "".join(round_trip(tokenizer, text).split()) == "".join(clean(text).split())
        encoded = tokenizer(text, return_offsets_mapping=True)
        assert len({len(column) for column in encoded.values()}) == 1


@given(texts=st.lists(ANY_TEXT, min_size=1, max_size=3))
def test_any_text_can_be_summarized(english, texts):
    assert [type(summary) for summary in summarize(*english, texts, max_new_tokens=2)] == [str] * len(texts)


@pytest.mark.parametrize(
    ("text", "summary", "expected"),
    [
        ("My ZorBlax and Привет are GREAT", "great zorblax привет", "GREAT ZorBlax Привет"),
        ("Fine. The screen. Battery is poor", "poor battery", "poor battery"),
        ("Fine. The screen. Battery is poor", "battery is poor", "Battery is poor"),
        ("Fine. Qwyx is poor", "poor qwyx", "poor Qwyx"),
        ("I love my Screen", "great screen", "great Screen"),
        ("a qwyx case, my QWYX cable", "my qwyx", "my QWYX"),
        ("rated 5* by me", "great * 5*", "great * 5*"),
    ],
)
def test_a_copied_word_takes_its_source_spelling(english, text, summary, expected):
    assert copy_out(*english, text, summary) == expected


def test_a_place_code_keeps_its_capital_wherever_it_lands(tiny, family):
    model, tokenizer = tiny(family, pairs=[Pair("反映a7县的路灯坏了", "反映路灯")])
    assert copy_out(model, tokenizer, "A7县的路灯", "反映A7县") == "反映A7县"


def test_unknown_words_are_told_apart(english):
    model, tokenizer = english
    keys = model.collapse(tokenizer("abc bca ABC abcd cba", return_tensors="pt")["input_ids"]).keys[0, :5].tolist()
    assert keys[0] == keys[2] and len(set(keys)) == 4


def test_an_unknown_word_takes_its_type_from_the_lexicon(tiny):
    tokenizer = tiny("htd")[1]
    firsts = [tokenizer(word)["input_ids"][0] - UNKNOWN for word in ("qwyx", "Hinge", "wobbly")]
    assert firsts == list(WordType)


def test_offsets_point_into_the_raw_text(english):
    text = "Qwyx<br />don&#39;t"
    encoded = english[1]([text, "a"], return_offsets_mapping=True, padding=True, return_tensors="pt")
    spans = dict.fromkeys(map(tuple, encoded["offset_mapping"][0].tolist()))
    assert [text[start:end] for start, end in spans] == ["Qwyx", "don&#39;t", ""]


@pytest.mark.parametrize("side", ["right", "left"])
def test_truncation_keeps_whole_words(english, side, monkeypatch):
    tokenizer, text = english[1], "the Zorblaxian screen Привет is"
    monkeypatch.setattr(tokenizer, "truncation_side", side)
    for limit in range(1, 45):
        ids = tokenizer(text, truncation=True, max_length=limit)["input_ids"]
        assert len(ids) <= limit and ids[-1] == EOS
        assert set(split_words(tokenizer.decode(ids, skip_special_tokens=True))) <= set(text.split())


def test_a_text_past_the_limit_is_refused(english):
    with pytest.raises(ValueError, match="limit is 50,000"):
        english[1]("a" * (MAX_CHARACTERS + 1))


def test_tokens_and_ids_agree(english):
    tokenizer, text = english[1], "The Qwyx screen"
    tokens = tokenizer.tokenize(text)
    assert tokenizer.convert_tokens_to_ids(tokens) == tokenizer.encode(text, add_special_tokens=False)
    assert tokenizer.convert_tokens_to_string(tokens) == text


def test_a_pickled_tokenizer_works_and_holds_no_text(english):
    ids = english[1]("my secretword")["input_ids"]
    pickled = pickle.dumps(english[1])
    assert b"secretword" not in pickled and pickle.loads(pickled)("my secretword")["input_ids"] == ids


def test_a_streamer_gets_the_spelt_words(english):
    streamer = TextIteratorStreamer(english[1], skip_special_tokens=True)
    torch.manual_seed(0)
    [summary] = summarize(*english, ["Qwyx Привет Qwyx"], streamer=streamer, do_sample=True, min_new_tokens=30)
    assert "".join(streamer) == summary and "Qwyx" in summary

"""Each guarantee, for models that copy by the piece and by the word. None depends on the weights."""

import re

import pytest
import torch
from samples import COMPLAINTS, REVIEWS, summarize
from torch.nn.functional import pad

from nutgraf.data.labels import Labels
from nutgraf.data.pairs import Pair
from nutgraf.fitting.titles import without_guessed_codes
from nutgraf.models.text import split_words
from nutgraf.models.token_ids import BOS
from nutgraf.models.word_roles import GLUE

WORDS = "not no never very good great love it is was the a an my and but for after"
WORDS += " one three days months overly tablet , 3 de los"
ENGLISH = [*REVIEWS, Pair("so " + WORDS + " Kindle", WORDS + " Kindle")]
CHINESE = [*COMPLAINTS, Pair("反映小区问题，不，没有，但的咨询", "反映小区问题，不，没有，但的咨询")]
UNLIKELY_SEARCHES = [{"do_sample": True}, {"do_sample": True, "num_beams": 2}, {"num_beams": 3}, {}]


@pytest.fixture(scope="module")
def models(tiny):
    def build(pairs, extractive):
        return tiny("pgnet", pairs=pairs, grounded=True, extractive=extractive, labels={"": Labels("negative", ())})

    return {
        (name, kind): build(pairs, kind) for name, pairs in (("en", ENGLISH), ("zh", CHINESE)) for kind in (True, False)
    }


@pytest.fixture(params=[True, False], ids=["extractive", "abstractive"])
def extractive(request):
    return request.param


def model_for(models, text, extractive):
    return models["zh" if re.search("[\u4e00-\u9fff]", text) else "en", extractive]


def is_allowed(model, tokenizer, text, summary, is_negative=False):
    inputs = tokenizer([text], text_target=[summary], return_tensors="pt")
    words = model.source_words(inputs["input_ids"])
    guarantees = model.guarantees(words, model.config.max_summary_words)
    guarantees.is_negative[:] = is_negative
    return bool(guarantees.allows(pad(model.targets(words, inputs["labels"])[1], (1, 0), value=BOS)))


@pytest.mark.parametrize(
    ("text", "true", "untrue"),
    [
        ("The kettle is great.", "great kettle", "great tablet"),
        ("The kettle is great.", "the kettle is great", "the Kindle is great"),
        ("It stopped after 3 months, on two days.", "stopped after 3 months", "stopped after 3 days"),
        ("It stopped after 3 months.", "stopped after 3 months", "stopped after 3"),
        ("The lid is not very sturdy.", "lid not sturdy", "lid is sturdy"),
        ("I don't think the lid is sturdy.", "don't think the lid is sturdy", "the lid is sturdy"),
        ("None of the staff were at all kind.", "None of the staff were at all kind", "kind"),
        ("The lid is <b>not</b> great at night.", "not great at night", "great at night"),
        ("The lid was not overly cheap.", "not overly cheap", "lid was cheap"),
        ("The lid was anything but great.", "lid was anything but great", "lid was great"),
        ("It works at -20 degrees.", "works at -20 degrees", "works at 20 degrees"),
        ("The A/C was broken.", "A/C was broken", "C was broken"),
        ("The lid never felt sturdy, the pot is fine.", "lid never felt sturdy", "pot is not fine"),
        ("The lid is sturdy.", "lid is sturdy", "lid is not sturdy"),
        ("The lid is great for the price.", "great for the price", "great for the"),
        ("The bus to San Miguel de los Altos was late.", "bus was late", "bus to San Miguel was late"),
        ("My new Xiaomi Mi 11 SE gets very hot.", "Xiaomi Mi 11 SE gets very hot", "Mi 11 SE gets very hot"),
        ("Order 88231907 came late and broken.", "Order came late", "Order 88231907 came late"),
        ("Write to kim@example.com as the lid broke.", "the lid broke", "Write to kim@example.com"),
        ("My name is Kim Oduya and the lid broke.", "the lid broke", "Kim Oduya and the lid broke"),
        ("Hi team,\nThe lid broke.\n\n> We are delighted", "The lid broke", "We are delighted"),
        ("A7县的路灯坏了", "反映A7县路灯问题", "A7县小区路灯"),
        ("物业不退押金", "物业不退押金", "物业退押金"),
        ("希望不要关闭菜市场。", "希望不要关闭菜市场", "希望关闭菜市场"),
        ("希望不要關閉菜市場。", "希望不要關閉菜市場", "希望關閉菜市場"),
        ("路灯很亮", "路灯很亮", "路灯不亮"),
        ("质量不错物流很快", "物流很快", "质量错"),
        ("商洛市的路灯坏了", "商洛市的路灯坏了", "洛市的路灯坏了"),
        ("路灯坏了请维修", "路灯坏了请维修", "路灯坏了请维"),
        ("身份证110101199003074518办不了卡", "身份证办不了卡", "110101199003074518办不了卡"),
    ],
)
def test_each_rule(models, extractive, text, true, untrue):
    summarizer = model_for(models, text, extractive)
    assert is_allowed(*summarizer, text, true) and not is_allowed(*summarizer, text, untrue)


def test_glue_of_two_characters_stays_whole(models):
    summaries = ("咨询路灯", "咨路灯", "询路灯", "咨题路灯")
    assert [is_allowed(*models["zh", True], "路灯何时修", one) for one in summaries] == [True, False, False, False]


def test_a_negative_text_is_praised_only_after_a_negator(models):
    text, summaries = (
        "I hoped for a good lid. Support is rude, no?",
        ("good lid", "great lid", "not great", "support is rude"),
    )
    assert [is_allowed(*models["en", False], text, one, True) for one in summaries] == [False, False, True, True]
    assert is_allowed(*models["en", False], text, "great lid", False)


@pytest.mark.parametrize("options", UNLIKELY_SEARCHES)
@pytest.mark.parametrize("text", [" ".join(pair.text for pair in pairs[:5]) for pairs in (REVIEWS, COMPLAINTS)])
def test_random_weights_add_only_glue_and_keep_to_the_length(models, text, options):
    model, tokenizer = model_for(models, text, True)
    glue = split_words(" ".join(GLUE[tokenizer.languages[0]]), True)
    torch.manual_seed(0)
    for summary in summarize(model, tokenizer, [text] * 30, **options):
        assert set(split_words(summary.lower(), True)) <= {*split_words(text.lower(), True), *glue}
        assert 0 < (len(summary) / 30 if tokenizer.by_character else len(summary.split()) / 14) <= 1


@pytest.mark.parametrize("options", UNLIKELY_SEARCHES)
def test_random_weights_write_no_personal_detail_or_boilerplate(models, extractive, options):
    text = "Dear Sir,\nCall 202-555-0143 or kim@example.com about my lid.\n\nKind regards,\nKim Oduya"
    hidden = re.compile("202|0143|kim|oduya|dear|regards", re.IGNORECASE)
    torch.manual_seed(0)
    assert not hidden.search(" ".join(summarize(*models["en", extractive], [text] * 30, **options)))


def test_plain_turns_the_guarantees_off(models, extractive):
    torch.manual_seed(0)
    summaries = summarize(
        *models["en", extractive], ["Call 202-555-0143 about my lid."] * 30, do_sample=True, plain=True
    )
    assert "202-555-0143" in " ".join(summaries)


@pytest.mark.parametrize("architecture", ["htd", "topic-graph"])
@pytest.mark.parametrize("options", UNLIKELY_SEARCHES[:2])
def test_even_random_weights_name_nothing_new_unless_plain(tiny, architecture, options):
    summarizer = tiny(architecture, grounded=True, least_join_probability=0)
    torch.manual_seed(0)
    grounded, plain = (
        " ".join(summarize(*summarizer, ["It is a kettle."] * 20, plain=flag, **options)) for flag in (False, True)
    )
    others = re.compile("screen|battery|sound|cable|charger|keyboard")
    assert others.search(plain) and not others.search(grounded)


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        *(
            (text, text)
            for text in ("ok", "N/A", "not very good", "Too slow!", "10/10", "so 😡😡😡😡", "不推荐", "物流太慢了。")
        ),
        ("call 202-555-0143 now", "call now"),
        ("Hi team,\nnever arrived", "never arrived"),
    ],
)
def test_a_tiny_text_is_its_own_headline(models, text, headline):
    assert summarize(*model_for(models, text, True), [text]) == [headline]


def test_a_text_of_nothing_but_personal_details_gets_no_headline(models):
    assert summarize(*models["en", True], ["a@b.com c@d.com e@f.com g@h.com"] * 10, do_sample=True) == [""] * 10


def test_a_quotation_keeps_to_the_callers_limits(models):
    model, tokenizer = models["en", True]
    text, (slow, lid) = "too slow really", tokenizer(["slow", "lid"], add_special_tokens=False)["input_ids"]
    assert summarize(model, tokenizer, [text], bad_words_ids=[lid], no_repeat_ngram_size=2) == [text]
    assert "slow" not in summarize(model, tokenizer, [text], bad_words_ids=[slow])[0]


def test_a_marked_word_can_still_be_biased(models):
    model, tokenizer = models["en", True]
    bias = [[tokenizer("not", add_special_tokens=False)["input_ids"], 100.0]]
    assert summarize(model, tokenizer, ["the lid is good"], sequence_bias=bias, plain=True)[0].startswith("not not")


def test_an_unsure_join_gives_way_to_a_whole_clause(tiny):
    model, tokenizer = tiny("pgnet", grounded=True, extractive=True, capitalized=True, least_join_probability=0)
    text, clauses = "Cheap lid cracked fast, rude staff ignored me", {"Cheap lid cracked fast", "Rude staff ignored me"}

    def sampled():
        torch.manual_seed(0)
        model.head.words.bias.data[1:] = -1e4  # no glue, so every join is bare
        return summarize(model, tokenizer, [text] * 40, do_sample=True)

    joined = [index for index, summary in enumerate(sampled()) if summary.lower() not in text.lower()]
    model.config.least_join_probability = 1
    summaries = sampled()
    assert len(joined) > 5 and {summaries[index] for index in joined} == clauses


@pytest.mark.parametrize("architecture", ["htd", "topic-graph"])
@pytest.mark.parametrize("beams", [1, 3])
def test_our_search_keeps_them_as_the_stock_loops_do(tiny, architecture, extractive, beams):
    model, tokenizer = tiny(architecture, grounded=True, extractive=extractive)
    texts = [f"{a.text} Not 3 days. {b.text}" for a in REVIEWS for b in REVIEWS if a != b]
    inputs, options = tokenizer(texts, padding=True, return_tensors="pt"), {"num_beams": beams, "max_new_tokens": 8}
    assert torch.equal(model.generate(**inputs, **options), model.generate(**inputs, **options, custom_generate=None))


def test_a_title_loses_only_the_place_codes_that_its_text_lacks():
    assert without_guessed_codes(Pair(COMPLAINTS[0].text, "A市A7县路灯损坏")).summary == "A7县路灯损坏"

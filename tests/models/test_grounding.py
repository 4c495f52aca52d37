import re

import pytest
import torch
from samples import COMPLAINTS, REVIEWS, summarize

from nutgraf.data.pairs import Pair
from nutgraf.fitting.polarity import polarity_of
from nutgraf.fitting.titles import without_guessed_codes
from nutgraf.loading import load_model
from nutgraf.models.grounding import Grounding
from nutgraf.models.style import Polarity
from nutgraf.models.token_ids import BOS


@pytest.fixture(scope="module")
def bundled():
    return {"en": load_model("reviews-en"), "zh": load_model("complaints-zh")}


def is_allowed(model, tokenizer, text, summary, is_negative=False):
    inputs = tokenizer([text], text_target=[summary], return_tensors="pt")
    source = model.collapse(inputs["input_ids"])
    title = model.collapse(inputs["labels"])
    written = torch.nn.functional.pad(source.output_ids_of(title)[title.mask][None], (1, 0), value=BOS)
    grounding = Grounding(model.word_roles, source, torch.tensor([is_negative]))
    return all(
        grounding.restrict(written[:, :step], torch.ones_like(grounding.allowed))[0, written[0, step]] == 1
        for step in range(1, written.shape[1])
    )


@pytest.mark.parametrize(
    ("text", "true", "untrue"),
    [
        ("The kettle is great.", "great kettle", "great tablet"),
        ("The kettle is great.", "love it", "love my Kindle"),
        ("It stopped working after 3 months, not 2 days.", "stopped working after 3 months", "after 3 days"),
        ("It broke after a week.", "broke after a week", "broke after one week"),
        ("The lid is not very sturdy.", "not sturdy", "sturdy lid"),
        ("The lid is great for the price.", "great for the price", "great for the"),
        ("The lid is great.", "great lid", "great lid, great lid"),
        ("A7县的路灯坏了", "反映A7县路灯问题", "A7县小区路灯"),
        ("物业不退押金", "物业不退押金", "物业退押金"),
    ],
)
def test_each_rule(bundled, text, true, untrue):
    summarizer = bundled["en" if text.isascii() else "zh"]
    assert is_allowed(*summarizer, text, true) and not is_allowed(*summarizer, text, untrue)


def test_a_negative_summary_praises_only_after_a_negator(bundled):
    text, summaries = "I hoped for a good lid. Support is rude.", ("good lid", "not a good lid", "support is rude")
    assert [is_allowed(*bundled["en"], text, one, True) for one in summaries] == [False, True, True]


@pytest.mark.parametrize("architecture", ["htd", "topic-graph"])
@pytest.mark.parametrize("options", [{"do_sample": True}, {"do_sample": True, "num_beams": 2}])
def test_even_random_weights_name_nothing_new_unless_plain(tiny, architecture, options):
    summarizer = tiny(architecture, grounded=True)
    torch.manual_seed(0)
    grounded, plain = (
        " ".join(summarize(*summarizer, ["It is a kettle."] * 20, plain=flag, **options)) for flag in (False, True)
    )
    others = re.compile("screen|battery|sound|cable|charger|keyboard")
    assert others.search(plain) and not others.search(grounded)


@pytest.mark.parametrize("architecture", ["htd", "topic-graph"])
@pytest.mark.parametrize("beams", [1, 3])
def test_our_search_grounds_as_the_stock_loops_do(tiny, architecture, beams):
    model, tokenizer = tiny(architecture, grounded=True)
    inputs = tokenizer(
        [f"{a.text} Not 3 days. {b.text}" for a in REVIEWS for b in REVIEWS], padding=True, return_tensors="pt"
    )
    options = {"num_beams": beams, "max_new_tokens": 8}
    assert torch.equal(model.generate(**inputs, **options), model.generate(**inputs, **options, custom_generate=None))


def test_a_title_loses_only_the_place_codes_that_its_text_lacks():
    assert without_guessed_codes(Pair(COMPLAINTS[0].text, "A市A7县路灯损坏")).summary == "A7县路灯损坏"


def test_polarity_labels():
    titles = ["Kindle Fire", "Works well", "Does not work", "Nice screen but slow"]
    assert list(map(polarity_of, titles)) == list(Polarity)

import random

import pytest
from samples import write_jsonl

import nutgraf
from nutgraf.cli import main
from nutgraf.data.reading import Table
from nutgraf.models.sentences import split_sentences
from nutgraf.report import digest_file, reading
from nutgraf.report.review_digest import review_digest

PRAISE = ["The screen is bright and beautiful.", "The sound is really great.", "The price is very good."]
COMPLAINTS = ["The battery is terrible and dies fast.", "The cable broke after a week.", "The apps are slow and buggy."]


def reviews(praising, complaining):
    chance = random.Random(0)
    return [" ".join(chance.sample(pool, 2)) for pool in [PRAISE] * praising + [COMPLAINTS] * complaining]


def test_it_says_what_most_texts_say_once_and_in_any_order():
    texts = [*reviews(20, 0), "My uncle took it on a boat to Norway.", None, ""]
    paragraph = nutgraf.digest(texts, max_words=17)
    assert sorted(split_sentences(paragraph)) == sorted(PRAISE) and nutgraf.digest(texts[::-1], 17) == paragraph


@pytest.mark.parametrize(("praising", "complaining", "verdicts"), [(20, 0, {1}), (12, 8, {1, -1}), (1, 19, {-1})])
def test_it_keeps_the_balance_and_leads_with_the_majority(praising, complaining, verdicts):
    sentences = split_sentences(nutgraf.digest(reviews(praising, complaining)))
    found = [1 if sentence in PRAISE else -1 for sentence in sentences]
    assert set(found) == verdicts and found[0] == (1 if praising > complaining else -1)


def test_it_does_not_praise_what_most_complain_of():
    texts = [*reviews(12, 0), *[COMPLAINTS[0]] * 5, "The battery is of very good quality for the price."]
    assert COMPLAINTS[0] in nutgraf.digest(texts) and "quality" not in nutgraf.digest(texts)


def test_nor_does_a_mixed_sentence_praise_it():
    mixed = "The battery is of very good quality though dear."
    sentiments = {mixed: "mixed"} | dict.fromkeys(PRAISE, "positive") | dict.fromkeys(COMPLAINTS, "negative")
    paragraph = review_digest([PRAISE] * 12 + [COMPLAINTS[:1]] * 5 + [[mixed]], sentiments, 60)
    assert COMPLAINTS[0] in paragraph and "quality" not in paragraph


def test_chinese_reviews_are_named_by_their_things_and_not_by_their_feelings():
    texts = ["房间很干净，感觉很满意。", "早餐种类太少，有点失望。", "服务很热情，值得推荐。"] * 3
    named, _, examples = nutgraf.digest(texts).removeprefix("提到较多的是").partition("。例如：")
    assert set(named.split("、")) == {"房间", "早餐", "服务"} and "房间很干净" in examples


def test_curt_reviews_count_and_nothing_is_said_twice():
    paragraph = nutgraf.digest(["Great!", "Excellent product"] * 20 + [COMPLAINTS[1]])
    assert "Great" in paragraph and "broke" not in paragraph
    assert nutgraf.digest(["The battery is terrible but the screen is great."] * 3).count("screen") == 1


def test_short_long_and_missing_texts():
    assert [nutgraf.digest(texts) for texts in ([], [None, " "], ["good"])] == ["", "", "Good."]
    assert len(nutgraf.digest(["word " * 500]).split()) == 60
    with pytest.raises(ValueError, match="a list of texts"):
        nutgraf.digest("One text.")


def test_group_by_gives_a_row_for_each_group(tmp_path, capsys):
    rows = [{"Shop": "007", "text": text} for text in reviews(5, 0)] + [{"text": COMPLAINTS[0]}]
    rows += [{"Shop": "东城", "text": f"幸福路的路灯坏了{days}天，晚上出行很不安全。"} for days in range(3)]
    command = ["summarize", "--input", str(write_jsonl(tmp_path / "in.jsonl", rows)), "--group-by", "shop"]
    assert main([*command, "--output", str(tmp_path / "out.jsonl")]) == 0
    first, blank, chinese = Table(tmp_path / "out.jsonl")
    assert blank == {"Shop": None, "text_count": 1, "generated_summary": COMPLAINTS[0]}
    assert (first["Shop"], first["text_count"]) == ("007", 5) and chinese["generated_summary"].count("路灯") == 1
    assert main([*command, "--focus", "sound"]) == 0
    assert capsys.readouterr().out.splitlines() == [f"007\t{PRAISE[1]}", "\t", "东城\t"]


def test_small_groups_share_the_models_calls(tmp_path, monkeypatch):
    pipeline, calls = reading._pipeline(None, None), []
    monkeypatch.setattr(reading, "_pipeline", lambda *names: calls.append(names) or pipeline)
    texts = [f"The screen broke after {days} days." for days in range(2, 40)] + ["路灯坏了三个月。", "电梯经常停运。"]
    file = write_jsonl(tmp_path / "in.jsonl", [{"shop": shop, "text": text} for shop, text in enumerate(texts)])
    paragraphs = list(digest_file(file, "shop").values())
    assert len(calls) == 2 and paragraphs[:-2] == texts[:-2] and "电梯" in paragraphs[-1]

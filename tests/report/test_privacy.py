"""What must never reach a digest. The texts are model-written, and their people are invented."""

import pytest
from samples import write_jsonl

import nutgraf
from nutgraf.report import digest_file

# Each is a text on a battery, and the parts of it to leave out.
CASES = [
    ("The battery is dead, so write to jo.ames@example.com about the battery.", ["ames", "example"]),
    ("The battery on order 112-4455667-8899001 is dead.", ["112", "4455667", "8899001"]),
    ("Call me on 555-201-7788 about the awful battery.", ["555", "7788"]),
    ("My name is Priya Raman and the battery is awful.", ["Priya", "Raman"]),
    ("Tomas thinks the battery is awful.\n\nKind regards,\nTomas Berg", ["Tomas", "Berg", "regards"]),
    ("Dear Battery Support Team,\nThe battery swelled up in a week.\nSent from my iPhone", ["Dear", "Team", "iPhone"]),
    (
        "The battery is dead.\n\nOn 4 May 2026 at 10:12, Help <help@example.com> wrote:\n> Your battery is fine.",
        ["wrote", "example", "fine"],
    ),
    (
        "(Translated by Google) The battery is weak.\n\n(Original)\nDer Akku ist schwach.",
        ["Google", "Original", "Akku"],
    ),
    ("我叫王建国，身份证号430102198001011234，电池用了三天就坏了。", ["建国", "4301", "1234"]),
    ("电池坏了请打13812345678或写信到wang@example.com", ["138", "5678", "wang", "example"]),
    ("尊敬的领导：您好！电池充不进电。\n此致\n敬礼\n李明", ["尊敬", "领导", "您好", "敬礼", "李明"]),
]


@pytest.mark.parametrize(("text", "hidden"), CASES)
def test_with_and_without_a_focus(text, hidden, tmp_path):
    word = "battery" if text.isascii() else "电池"
    file = write_jsonl(tmp_path / "in.jsonl", [{"shop": "a", "text": text}] * 3)
    for paragraph in (nutgraf.digest([text]), nutgraf.digest([text] * 3), digest_file(file, "shop", focus=word)["a"]):
        assert word in paragraph and not [part for part in hidden if part in paragraph]


def test_a_sentence_with_a_gap_is_a_last_resort():
    text = "My order 112-4455667-8899001 was terrible."
    assert nutgraf.digest([text]) == "My order […] was terrible."
    assert nutgraf.digest([text] * 3 + ["The parcel arrived badly broken."]) == "The parcel arrived badly broken."


@pytest.mark.parametrize(
    "text", ["Sent from my iPhone", "Dear Sir or Madam,", "Kind regards,\nTomas Berg", "领导您好！"]
)
def test_a_text_of_nothing_but_boilerplate_is_skipped(text):
    assert nutgraf.digest([text]) == ""


@pytest.mark.parametrize(("opening", "detail"), [("Bad lid, mail", "jo.ames@example.com"), ("电池坏了", "13812345678")])
def test_a_cut_leaves_no_half_of_a_detail(opening, detail):
    paragraph = nutgraf.digest([opening.ljust(2_000 - 6) + detail])
    assert paragraph and detail[:3] not in paragraph


def test_a_signature_beyond_the_cut_still_hides_its_name():
    paragraph = nutgraf.digest(["Tomas says the lid is awful. " * 100 + "\nKind regards,\nTomas Berg"])
    assert "lid" in paragraph and "Tomas" not in paragraph

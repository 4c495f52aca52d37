"""What the bundled models put on the page."""

from pathlib import Path

import pytest
from samples import write_jsonl

from nutgraf.report import building, write_report
from nutgraf.report.subjects import COMPLAINT, PRAISE

EXAMPLES = Path(__file__).parents[2] / "examples"
FORMAT_1 = Path(__file__).parents[1] / "checkpoints" / "1-typed-decoder"
REVIEWS = ["The screen is great, but the battery is awful.", "The screen is terrible, but the battery is great."] * 2


@pytest.fixture
def page_of(tmp_path, monkeypatch):
    """Builds a report of a file or of texts, and gives what it would render."""
    pages = []
    monkeypatch.setattr(building, "render", lambda page, rows: pages.append(page) or b"")

    def page_of(source, *model, **options):
        if isinstance(source, list):
            source = write_jsonl(tmp_path / "in.jsonl", [{"shop": "a", "text": text} for text in source])
        write_report(source, tmp_path / "report.html", *model, **options)
        return pages.pop()

    return page_of


def assert_opposite_verdicts(page):
    found = {aspect.name: list(aspect.verdicts.values()) for aspect in page["subjects"]}
    assert found == {"screen": [PRAISE, COMPLAINT] * 2, "battery": [COMPLAINT, PRAISE] * 2}


def test_a_new_domains_aspects_are_found(page_of):
    names = {aspect.name for aspect in page_of(EXAMPLES / "reviews.csv")["subjects"]}
    assert {"price", "motor", "lid", "spout", "foam", "timer"} < names and not {"time", "day"} & names


def test_aspects_come_with_the_headlines_and_typical_headlines_agree(page_of, monkeypatch):
    read_again = []
    monkeypatch.setattr(building, "bundled_findings", lambda texts, device: read_again.extend(texts) or [])
    page = page_of(REVIEWS)
    assert_opposite_verdicts(page)
    for aspect in page["subjects"]:
        assert [("great" in line.lower(), verdict) for line, verdict in aspect.headlines] == [
            (True, PRAISE),
            (False, COMPLAINT),
        ]
    assert not read_again


@pytest.mark.parametrize("model", [FORMAT_1, "complaints-zh"])
def test_the_bundled_model_supplies_what_another_cannot(page_of, model):
    assert_opposite_verdicts(page_of(REVIEWS, model))


def test_praise_is_no_incident(page_of):
    page = page_of(["味道很好，非常满意！", "幸福路的路灯坏了三个月还没有人修。"] * 2)
    assert [incident["rows"] for incident in page["incidents"]] == [[1, 3]]


def test_plain_headlines_bring_nothing_personal_into_a_digest(page_of):
    page = page_of(["我叫王建国，电话13812345678，路灯坏了。"] * 3, group_by="shop", plain=True)
    for paragraph in (page["digest"], page["groups"][0]["digest"]):
        assert "路灯" in paragraph and "建国" not in paragraph and "138" not in paragraph

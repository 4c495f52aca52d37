"""The report in a real browser."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from samples import write_jsonl

from nutgraf.cli import main
from nutgraf.data.reading import Table

EXAMPLES = Path(__file__).parents[2] / "examples"
PLANTED = "😡 </script><img src=x onerror=\"document.title='ran'\"><b>{{ 7*7 }}</b> The lid is awful."
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not (CHROMIUM or os.environ.get("NUTGRAF_TEST_BROWSER")), reason="needs Chromium")


@pytest.fixture
def open_report(tmp_path):
    """Builds and opens a report. In the end there must have been no error, and no request but for the file."""
    problems = []

    def open_report(file, *options):
        assert main(["report", "--input", str(file), "--output", str(tmp_path / "report.html"), *options]) == 0
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("#rows article")
        return page

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.endswith("/report.html") or problems.append(request.url))
        yield open_report
    assert not problems


def test_reviews(open_report, tmp_path):
    rows = [*Table(EXAMPLES / "reviews.csv"), {"text": PLANTED, "product": "<i>shop</i>"}]
    page = open_report(write_jsonl(tmp_path / "in.jsonl", rows), "--group-by=product", "--date-column=date")
    about_lids = [row["text"] for row in rows if re.search(r"\blid\b", row["text"])]

    page.locator(".subject > button", has_text=re.compile("^lid ")).click()
    shown = page.locator("#rows p").all_text_contents()
    assert len(shown) >= len(about_lids) - 2 and shown == [text for text in about_lids if text in shown]
    for row in page.locator("#rows article").all():
        marked, headline = " ".join(row.locator("mark").all_text_contents()), row.locator("b").text_content()
        assert set(re.findall(r"\w+", marked.lower())) <= set(re.findall(r"\w+", headline.lower()))
    assert page.locator("#rows mark").count() > 3

    page.fill("#search", "ONERROR")
    assert page.locator("#rows p").all_text_contents() == [PLANTED]
    expect(page.locator(".group", has_text="<i>shop</i>")).to_have_count(1)
    assert page.locator("img, #rows p b").count() == 0 and page.title() == f"What {len(rows)} reviews say"

    bar = page.locator("#subject-chart .bars .point").first
    bar.scroll_into_view_if_needed()
    bar.click(force=True)
    expect(page.locator("#filters")).to_contain_text("Praise")
    assert page.locator(".verdict1").first.text_content().split()[0] == page.text_content("#found").split()[0]

    page.select_option("#trend-subject", label="lid")
    assert page.evaluate(
        "document.getElementById('trend-chart').data.flatMap((t) => t.y).reduce((a, b) => a + b)"
    ) == len(set(shown) - {PLANTED})


def test_complaints_at_a_phones_width(open_report):
    page = open_report(EXAMPLES / "complaints.csv", "--group-by=区县")
    page.set_viewport_size({"width": 375, "height": 700})
    page.locator("#incidents button").first.click()
    assert page.text_content("#found") == "3 条留言" and all(
        "幸福路" in one for one in page.locator("#rows p").all_text_contents()
    )
    expect(page.locator("html")).to_have_js_property("scrollWidth", 375)

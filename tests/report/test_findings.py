from datetime import date, datetime
from pathlib import Path

import pytest

from nutgraf.data.pairs import read_pairs
from nutgraf.report.aspects import find_aspects
from nutgraf.report.dates import periods_of, read_dates
from nutgraf.report.incidents import find_incidents
from nutgraf.report.themes import find_themes

EXAMPLES = Path(__file__).parents[2] / "examples"


def verdicts_by_aspect(*rows):
    """A row is written as `screen+;battery-`."""
    polarities = {"+": "positive", "-": "negative", "=": "neutral"}
    tagged = [[{"aspect": one[:-1], "polarity": polarities[one[-1]]} for one in row.split(";") if one] for row in rows]
    return {aspect.name: aspect.verdicts for aspect in find_aspects(tagged)}


def test_case_and_plurals_are_merged_and_each_aspect_gets_its_own_verdict():
    found = verdicts_by_aspect("Screen+;USB port-", "screens-;USB ports+", "", "screen=;USB port+;lid-")
    assert found == {"screen": {0: 1, 1: -1, 3: 0}, "USB port": {0: -1, 1: 1, 3: 1}}


def test_battery_life_counts_as_battery_but_a_screen_protector_is_no_screen():
    found = verdicts_by_aspect("battery life-;screen protector-;shelf life+", "battery+;Battery life-;shelf life-")
    assert found == {"battery": {0: -1, 1: 0}, "shelf life": {0: 1, 1: -1}}
    assert verdicts_by_aspect("screen+", "screen protector-") == {}


def test_markup_and_punctuation_are_no_aspects():
    assert verdicts_by_aspect(*["<a href=x>lid-;***+"] * 2) == {}


def test_themes_and_incidents():
    texts, titles = map(list, zip(*read_pairs([EXAMPLES / "complaints.csv"]), strict=True))
    themes = {theme.name: len(theme.verdicts) for theme in find_themes(texts, titles)}
    assert {"路灯": 4, "电梯": 3, "垃圾": 2}.items() < themes.items()
    texts, titles = [*texts, "梧桐小区的电梯经常停运，老人上下楼很困难，物业一直不修。"], [*titles, "电梯经常停运"]
    incidents = [[texts[row][:3] for row in rows] for rows in find_incidents(texts, titles)]
    assert sorted(incidents) == sorted([["幸福路"] * 3, ["银杏小"] * 2, ["荷塘路"] * 2])


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-04", "2024/3/4 10:00", "2024-03-04T23:00:00+08:00", "20240304", "2024年3月4日", "March 4, 2024"),
        *(datetime(2024, 3, 4, 9), 45355, 1709550000, 1709550000123),
    ],
)
def test_dates_in_any_spelling(cell):
    assert read_dates([cell, None, "soon", "12"], "day") == [date(2024, 3, 4), None, None, None]


def test_the_column_decides_whether_the_day_comes_first():
    assert [read_dates(["03/04/2024", other], "day")[0].month for other in ("25/04/2024", "04/25/2024")] == [4, 3]
    for unclear in (["03/04/2024", "05/06/2024"], ["24/01/15", "24/02/20"]):
        with pytest.raises(ValueError, match=f"{unclear[0]} in row 1"):
            read_dates(unclear, "day")
    assert read_dates(["202403", "2024.3", "2024年3月"], "month") == [date(2024, 3, 1)] * 3


def test_a_trend_has_its_empty_periods_too():
    found = periods_of([date(2024, 8, 1), None, date(2023, 12, 31)])
    assert found == ("month", ["2023-12", *(f"2024-0{month}" for month in range(1, 9))], [8, None, 0])

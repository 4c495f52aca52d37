import re
from pathlib import Path

import pytest
from transformers import pipeline

import nutgraf  # noqa: F401

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/usage.md",
        "docs/evaluation.md",
        "docs/report.md",
        "model_cards/reviews-en.md",
        "model_cards/complaints-zh.md",
    ],
)
def test_the_python_examples_run_and_end_in_a_result(page, capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        *steps, last = example.strip().splitlines()
        names = {}
        exec("\n".join(steps), names)
        assert eval(last, names) or capsys.readouterr().out


def test_the_readme_shows_what_the_models_really_write():
    table = (ROOT / "README.md").read_text(encoding="utf-8").split("| Text (model-written)")[1].split("\n\n")[0]
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    results = pipeline("summarization", dtype="float32")([row[0] for row in rows], analyze=True)
    signs = {"positive": "+", "negative": "−"}
    for row, result in zip(rows, results, strict=True):
        aspects = ", ".join(f"{one['aspect']} {signs[one['polarity']]}" for one in result["aspects"])
        assert row[1:] == [result["summary_text"], result["sentiment"], aspects]
    assert len(rows) == 5
